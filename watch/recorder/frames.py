"""Walks the stack, and on across greenlets, awaiting tasks and the threads that serve them."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, wraps
from types import CodeType, FrameType
from typing import Any

from . import settings

# A frame's kind of file, path, code and line, and whether it is an ORM model's save().
# It keeps no local alive.
Step = tuple[str, str, CodeType, int, bool]

EXITS = ("__exit__", "__aexit__")
_RUNNERS = ("/_pytest/", "/unittest/case.py", "/unittest/suite.py", "/django/test/runner.py")
_MIGRATIONS = ("django/db/migrations/", "alembic/runtime/", "alembic/operations/")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_SENDS = ("execute", "executemany", "executescript", "commit", "flush", "save", "update")
_SAVES = ("save", "asave", "save_base")
_kinds: dict[str, str] = {}  # by file
_paths: dict[str, str] = {}  # by file under `source`: its path in reports


def steps() -> Iterator[Step]:
    """The innermost first. Of libraries' frames and Python's own, only those that may matter."""
    greenlets: Any = sys.modules.get("greenlet")
    greenlet = greenlets.getcurrent() if hasattr(greenlets, "getcurrent") else None
    task = _current_task()
    top_of_task = task and getattr(task.get_coro(), "cr_frame", None)
    frame: FrameType | None = sys._getframe(2)
    is_among_others = False
    while frame is not None:
        code = frame.f_code
        kind = _kinds.get(code.co_filename) or _kind(code.co_filename)
        if kind == "python":
            if code is _run_carried.__code__:
                yield from frame.f_locals["carried"]
            elif task and not top_of_task and code.co_name == "_run":
                # The task's coroutine is an object with no frame, as aiosqlite's results are.
                yield from _awaiting(task, set())
            elif code.co_name in EXITS:
                yield kind, "", code, 0, False
        elif kind == "library":
            if not is_among_others:
                yield kind, "", code, 0, False
            is_among_others = True
        elif kind == "runner":  # what started the tests, such as manage.py, sent nothing
            return
        else:
            yield _step(frame)
            is_among_others = False
        if frame is top_of_task:
            yield from _awaiting(task, set())
        frame = frame.f_back
        while frame is None and greenlet is not None and (greenlet := greenlet.parent) is not None:
            frame = greenlet.gr_frame


def carrying(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, for another thread to run as if it had been called from here."""
    return partial(_run_carried, list(steps()), function)


def hook_event_loop(module: Any) -> None:
    loop = getattr(module, "BaseEventLoop", None) or module.Loop
    original = loop.run_in_executor

    @wraps(original)
    def run_in_executor(self: Any, executor: Any, func: Any, *args: Any) -> Any:
        is_thread = executor is None or "Thread" in type(executor).__name__
        return original(self, executor, carrying(func) if is_thread else func, *args)

    loop.run_in_executor = run_in_executor


def hook_thread_pool(thread: Any) -> None:
    """Only for a driver's or an ORM's own method: other work does not belong to who queued it."""
    original = thread.ThreadPoolExecutor.submit

    @wraps(original)
    def submit(self: Any, fn: Any, /, *args: Any, **keywords: Any) -> Any:
        sends = getattr(fn, "__name__", "") in _SENDS and not _is_of_source(fn)
        return original(self, carrying(fn) if sends else fn, *args, **keywords)

    thread.ThreadPoolExecutor.submit = submit


def _is_of_source(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and _kind(code.co_filename) == "source"


def hook_anyio(to_thread: Any) -> None:
    original = to_thread.run_sync

    @wraps(original)
    async def run_sync(func: Any, *args: Any, **keywords: Any) -> Any:
        return await original(carrying(func), *args, **keywords)

    to_thread.run_sync = run_sync


def _run_carried(
    carried: list[Step], function: Callable[..., Any], /, *args: Any, **kw: Any
) -> Any:
    return function(*args, **kw)


def _kind(name: str) -> str:
    spelt = name.replace(os.sep, "/")
    if path := settings.source.get(os.path.realpath(name)):
        kind, _paths[name] = "source", path
    elif any(each in spelt for each in _MIGRATIONS):
        kind = "migration"
    elif any(each in spelt for each in _RUNNERS):
        kind = "runner"
    elif "-packages" in name:
        kind = "library"
    elif name.startswith((_STANDARD_LIBRARY, "<")):
        kind = "python"
    else:
        kind = "test" if "test" in os.path.relpath(name, settings.root) else "script"
    return _kinds.setdefault(name, kind)


def _step(frame: FrameType) -> Step:
    code = frame.f_code
    kind = _kinds.get(code.co_filename) or _kind(code.co_filename)
    is_model = False
    if code.co_name in _SAVES:
        owner = type(frame.f_locals.get("self"))
        is_model = hasattr(owner, "_meta") or hasattr(owner, "__mapper__")
    path = _paths.get(code.co_filename, code.co_filename)
    return kind, path, code, frame.f_lineno or code.co_firstlineno, is_model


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
