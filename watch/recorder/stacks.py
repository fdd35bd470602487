"""Who sent a statement: the frames under `source`, across greenlets, tasks and threads."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial, wraps
from types import CodeType, FrameType
from typing import Any, NamedTuple

from . import settings

# A frame's code and line, and whether its `self` is an ORM's model. It keeps no local alive.
Step = tuple[CodeType, int, bool]

_MIGRATION = ("django/db/migrations/", "alembic/runtime/", "alembic/operations/")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_ORM_WRITES = frozenset({"save", "asave", "update", "aupdate"})
_TAKES_ANY_ARGUMENTS = 0x04 | 0x08  # CO_VARARGS and CO_VARKEYWORDS
_SAVES = ("save", "asave", "save_base")
_EXITS = ("__exit__", "__aexit__")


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
    steps = list(_steps())
    frames: list[Frame] = []
    outside: list[tuple[str, str, int]] = []  # what called the outermost frame under `source`
    is_tests_own = False
    for index, (code, line, is_model) in enumerate(steps):
        kind, path = _file(code.co_filename)
        if kind == "migration":
            return Sender((), is_migration=True)
        if kind == "source" and not is_tests_own:
            passes_on = is_model or (_commits_on_exit(steps, index) and not names_state(code))
            frames.append(Frame(path, line, getattr(code, "co_qualname", code.co_name), passes_on))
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
    return any(_file(code.co_filename)[0] == "source" for code, _, _ in _steps())


def carrying(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, for another thread to run as if it had been called from here."""
    return partial(_run_carried, list(_steps()), function)


def hook_event_loop(module: Any) -> None:
    loop = getattr(module, "BaseEventLoop", None) or module.Loop
    original = loop.run_in_executor

    @wraps(original)
    def run_in_executor(self: Any, executor: Any, func: Any, *args: Any) -> Any:
        is_thread = executor is None or "Thread" in type(executor).__name__
        return original(self, executor, carrying(func) if is_thread else func, *args)

    loop.run_in_executor = run_in_executor


def hook_anyio(to_thread: Any) -> None:
    original = to_thread.run_sync

    @wraps(original)
    async def run_sync(func: Any, *args: Any, **keywords: Any) -> Any:
        return await original(carrying(func), *args, **keywords)

    to_thread.run_sync = run_sync


def _run_carried(steps: list[Step], function: Callable[..., Any], /, *args: Any, **kw: Any) -> Any:
    return function(*args, **kw)


@cache
def _file(name: str) -> tuple[str, str]:
    if path := settings.source.get(os.path.realpath(name)):
        return "source", path
    if any(folder in name.replace(os.sep, "/") for folder in _MIGRATION):
        return "migration", name
    if "-packages" in name:
        return "library", name
    if name.startswith((_STANDARD_LIBRARY, "<")):
        return "python", name
    return "test" if "test" in os.path.relpath(name, settings.root) else "script", name


def _writes_itself(code: CodeType) -> bool:
    is_stand_in = code.co_name in _ORM_WRITES or code.co_name.startswith("execute")
    if is_stand_in or code.co_flags & _TAKES_ANY_ARGUMENTS:
        return False
    texts = (each.lstrip()[:7].upper() for each in code.co_consts if isinstance(each, str))
    return "UPDATE " in texts or not _ORM_WRITES.isdisjoint(code.co_names)


def _commits_on_exit(steps: list[Step], index: int) -> bool:
    name = steps[index][0].co_name
    if name in _EXITS or index + 1 == len(steps):
        return name in _EXITS
    above = steps[index + 1][0]
    if above.co_name in _EXITS and above.co_filename.endswith("contextlib.py"):
        return True
    return name.strip("_") in ("commit", "flush") and _commits_on_exit(steps, index + 1)


def _steps() -> Iterator[Step]:
    greenlets = sys.modules.get("greenlet")
    greenlet = greenlets.getcurrent() if hasattr(greenlets, "getcurrent") else None  # type: ignore[union-attr]
    task = _current_task()
    top_of_task = task and getattr(task.get_coro(), "cr_frame", None)
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        if frame.f_code is _run_carried.__code__:
            yield from frame.f_locals["steps"]
        else:
            yield _step(frame)
        if frame is top_of_task:
            yield from _awaiting(task, set())
        frame = frame.f_back
        while frame is None and greenlet is not None and (greenlet := greenlet.parent) is not None:
            frame = greenlet.gr_frame


def _step(frame: FrameType) -> Step:
    code = frame.f_code
    is_model = False
    if code.co_name in _SAVES and _file(code.co_filename)[0] == "source":
        owner = type(frame.f_locals.get("self"))
        is_model = hasattr(owner, "_meta") or hasattr(owner, "__mapper__")
    return code, frame.f_lineno or code.co_firstlineno, is_model


def _current_task() -> Any:
    asyncio = sys.modules.get("asyncio")
    loop = asyncio and hasattr(asyncio, "current_task") and asyncio._get_running_loop()
    return asyncio.current_task(loop) if asyncio and loop else None


def _awaiting(future: Any, seen: set[int]) -> Iterator[Step]:
    """The frames of the task that waits for this future, through shield, wait_for or gather."""
    seen.add(id(future))
    for callback, _ in getattr(future, "_callbacks", None) or ():
        for waiter in _futures_woken_by(callback):
            if id(waiter) not in seen:
                if hasattr(waiter, "get_coro"):
                    yield from reversed(list(_suspended(waiter.get_coro())))
                yield from _awaiting(waiter, seen)


def _futures_woken_by(callback: Any) -> list[Any]:
    owner = getattr(callback, "__self__", None)
    held = [getattr(owner, "_parent_task", owner)]  # a TaskGroup's, or the task itself
    if isinstance(callback, partial):
        held += callback.args
    for cell in getattr(callback, "__closure__", None) or ():
        with suppress(ValueError):  # an empty cell
            held.append(cell.cell_contents)
    return [each for each in held if isinstance(each, sys.modules["asyncio"].Future)]


def _suspended(awaitable: Any) -> Iterator[Step]:
    """The outermost frame first."""
    while awaitable is not None:
        if type(awaitable).__name__.startswith("async_generator_"):  # it has no public way in
            awaitable = gc.get_referents(awaitable)[0]
        if frame := getattr(awaitable, "cr_frame", None) or getattr(awaitable, "ag_frame", None):
            yield _step(frame)
        awaitable = getattr(awaitable, "cr_await", None) or getattr(awaitable, "ag_await", None)
