"""Imports the tools that a user registers for `plangate run`."""

import os
import pkgutil
import sys
from collections.abc import Collection, Sequence
from typing import Any

from ..db.urls import redact
from ..spec.errors import CannotCheck
from ..spec.steps import SQL_TOOL
from .config import Config


def load_tools(config: Config, given: Sequence[str], wanted: Collection[str]) -> dict[str, Any]:
    targets = dict(config.options.run.tools)
    for each in given:
        name, _, targets[name] = each.partition("=")
    for name, target in targets.items():
        if name == SQL_TOOL:
            raise CannotCheck(f"{SQL_TOOL} is built in, and cannot be replaced")
        if ":" not in target:
            raise CannotCheck(
                f"the tool {name!r}: write NAME=MODULE:FUNCTION, such as load=tools:load"
            )
    sys.path[:0] = dict.fromkeys([os.getcwd(), str(config.root)] if given else [str(config.root)])
    tools = {}
    for name, target in targets.items():
        try:
            tools[name] = pkgutil.resolve_name(target) if name in wanted else None
        except (Exception, SystemExit) as error:  # noqa: BLE001 -- importing runs the user's code
            why = redact(f"{type(error).__name__}: {error}")
            raise CannotCheck(f"the tool {name!r}: cannot load {target}: {why}") from None
    return tools
