"""`[tool.plangate.watch]`."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator

from .table import Table

_WORDS = BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value)


class WatchOptions(Table):
    command: Annotated[tuple[str, ...], _WORDS] = ()  # run from the project's root, with no shell
