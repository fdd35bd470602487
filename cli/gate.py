"""Which checks a project configures."""

import json
from collections.abc import Callable

from ..core.options.root import Options
from ..spec.errors import CannotCheck
from .config import Config

NOTHING_CONFIGURED = "nothing is configured in [tool.plangate]; run `plangate init`"

# What switches each on.
CHECKS: dict[str, Callable[[Options], object]] = {
    "lint": lambda options: options.asks_for_lint,
    "check": lambda options: options.check.plans,
    "watch": lambda options: options.watch.command,
    "explore": lambda options: options.explore.harness,
    "conform": lambda options: options.conform.engine or options.conform.command,
    "audit": lambda options: options.audit.is_configured,
}


def configured_checks(config: Config) -> list[str]:
    return [name for name, is_on in CHECKS.items() if is_on(config.options)]


def pre_push_checks(config: Config) -> list[str]:
    configured = configured_checks(config)
    names: list[str] = [name for name in configured if name in config.options.pre_push]
    if not names:
        raise CannotCheck(
            "none of the checks for a push is configured; name them in [tool.plangate], as"
            f" pre-push = {json.dumps(configured or ['lint'])}"
        )
    return names
