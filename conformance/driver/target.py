"""The engine that a user named: how to start it, and how to name it again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...spec.replies import Hello
from .contract import Contract
from .link import Link


@dataclass(frozen=True, slots=True)
class Target:
    start: Callable[[], Link]
    contract_for: Callable[[Hello], Contract]  # raises EngineBroke
    flag: str  # names it on a command line
    folder: Path  # where that command line works
