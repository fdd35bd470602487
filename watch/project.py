"""What `watch` is told of a project before the run."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..machine.declared import WriteSite
from ..machine.model import Machine
from .records import Frame

_TEST_FILE = re.compile(r"test_\w*|\w+_tests?|tests?")
_TEST_CODE = re.compile(
    rb"^\s*(?:async )?def test|\b(?:pytest|unittest|django\.test)\b", re.MULTILINE
)
_MIGRATION_CODE = re.compile(rb"migrations\.Migration\b|\balembic\b")


@dataclass(frozen=True, slots=True)
class Watched:
    machine: Machine
    writers: Sequence[str] | None = None
    reopens: Sequence[str] = ()
    done_writes: Sequence[WriteSite] = ()  # as lint knows them


@dataclass(frozen=True, slots=True)
class WatchedProject:
    root: Path
    modules: Mapping[str, Sequence[str]]  # the source's files, with the names that import them
    machines: Sequence[Watched]

    def function_at(self, frame: Frame) -> str:
        return self._names(frame)[0]

    def is_under(self, frames: Iterable[Frame], dotted: Sequence[str]) -> bool:
        """Whether some frame is in one of these functions, classes or modules."""
        names = (f"{name}." for frame in frames for name in self._names(frame))
        return any(name.startswith(f"{each}.") for name in names for each in dotted)

    def _names(self, frame: Frame) -> list[str]:
        function = frame.function or _function_round(self.root / frame.path, frame.line)
        inner = [part for part in function.split(".") if not part.startswith("<")]
        return [".".join([module, *inner]) for module in self.modules[frame.path] or [frame.path]]


@cache
def _function_round(file: Path, line: int) -> str:
    scopes = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = (each for each in ast.walk(ast.parse(file.read_bytes())) if isinstance(each, scopes))
    return ".".join(e.name for e in nodes if e.lineno <= line <= (e.end_lineno or 0)) or "<module>"


def table_and_column(machine: Machine) -> tuple[str, str]:
    *_, table, column = (machine.column or ".").lower().split(".")
    return table, column


def is_application(file: Path, module: str) -> bool:
    """Tests and migrations may lie under `source`, as a Django app's do. They are not judged."""
    *packages, name = module.split(".")
    if "tests" in packages or name == "conftest":
        return False
    if "testing" in packages[-1:] and _serves_tests(file.parent):
        return False
    if "test" in packages or _TEST_FILE.fullmatch(name):
        return not _TEST_CODE.search(file.read_bytes())
    is_among_migrations = file.parent.name in ("migrations", "versions")
    return not (is_among_migrations and _MIGRATION_CODE.search(file.read_bytes()))


@cache
def _serves_tests(folder: Path) -> bool:
    """It holds fixtures and factories, and is not an app of that name with tests of its own."""
    helpers = (each for each in folder.glob("*.py") if not _TEST_FILE.fullmatch(each.stem))
    return any(e.stem != "conftest" and _TEST_CODE.search(e.read_bytes()) for e in helpers)
