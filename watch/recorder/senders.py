"""Who sent a statement: which lines of the source, or only the test itself."""

from __future__ import annotations

from collections.abc import Callable
from types import CodeType
from typing import NamedTuple

from .frames import EXITS, Step
from .frames import steps as walk

_IS_GENERATOR = 0x20 | 0x200  # CO_GENERATOR and CO_ASYNC_GENERATOR
_ORM_WRITES = frozenset({"save", "asave", "update", "aupdate"})
_TAKES_ANY_ARGUMENTS = 0x04 | 0x08  # CO_VARARGS and CO_VARKEYWORDS


class Frame(NamedTuple):
    path: str
    line: int
    function: str
    only_passes_on: bool  # a model's save(), or a context manager that commits


class Sender(NamedTuple):
    frames: tuple[Frame, ...]  # the innermost first; none if the statement is the test's own
    caller: tuple[object, ...] = ()  # the lines of the test that called into `source`
    is_migration: bool = False
    is_left_to_framework: bool = False  # it leaves the source's context manager, as FastAPI does


def sender(names_state: Callable[[CodeType], bool] = lambda code: False) -> Sender:
    """`names_state` says whether some code spells a state that the statement holds."""
    steps = list(walk())
    frames: list[Frame] = []
    outside: list[tuple[str, str, int]] = []  # what called the outermost frame under `source`
    is_tests_own = False
    for index, (kind, path, code, line, is_model) in enumerate(steps):
        if kind == "migration":
            return Sender((), is_migration=True)
        if kind == "source" and not is_tests_own:
            passes_on = is_model or (_commits_on_exit(steps, index) and not names_state(code))
            frames.append(Frame(path, line, getattr(code, "co_qualname", ""), passes_on))
            outside.clear()
        elif kind == "test" and all(each.only_passes_on for each in frames):
            outside.append((kind, path, line))
            # It is a callback with a write of its own, or only a spy.
            is_tests_own = is_tests_own or names_state(code) or _writes_itself(code)
        elif kind != "python":
            outside.append((kind, path, line))
    only_passes_on = bool(frames) and all(each.only_passes_on for each in frames)
    return Sender(
        tuple(frames),
        caller=tuple(each for each in outside if each[0] != "library"),
        is_left_to_framework=only_passes_on and bool(outside) and outside[0][0] == "library",
    )


def is_in_source() -> bool:
    return any(kind == "source" for kind, *_ in walk())


def _writes_itself(code: CodeType) -> bool:
    is_stand_in = code.co_name in _ORM_WRITES or code.co_name.startswith("execute")
    if is_stand_in or code.co_flags & _TAKES_ANY_ARGUMENTS:
        return False
    texts = (each.lstrip()[:7].upper() for each in code.co_consts if isinstance(each, str))
    return "UPDATE " in texts or not _ORM_WRITES.isdisjoint(code.co_names)


def _commits_on_exit(steps: list[Step], index: int) -> bool:
    name = steps[index][2].co_name
    if name in EXITS or index + 1 == len(steps):
        return name in EXITS
    above = steps[index + 1][2]
    is_generator = steps[index][2].co_flags & _IS_GENERATOR
    if is_generator and above.co_name in EXITS and above.co_filename.endswith("contextlib.py"):
        return True
    return name.strip("_") in ("commit", "flush") and _commits_on_exit(steps, index + 1)
