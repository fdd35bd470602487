"""Makes points of sleeps and locks, and names what cannot work under the scheduler."""

import asyncio
import os
import selectors
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from . import clocks, waits
from .points import Current, Passage, hook, hooked, passage
from .sites import is_users
from .strands import StoreCall, always, here, never

_TAKING = ("acquire", "__enter__", "__aenter__", "_flock_in_turn")
_signal, _fork, _init_loop = signal.signal, os.fork, asyncio.SelectorEventLoop.__init__


def _sleep(seconds: float) -> None:
    if here.strand is None:
        waits.park(always, clocks.real_sleep, seconds)
    else:
        here.strand.wait(never, seconds)


def _describe_sleep(*_: object, **__: object) -> StoreCall | None:
    """A driver's own sleeps are no points."""
    return StoreCall("sleep", "sleep") if is_users(sys._getframe(3)) else None


def _lock_passage() -> Passage | None:
    """A pause under a lock only blocks the rival, so there has to be a point before it is taken."""
    if (strand := here.strand) is None or not strand.actor.minds_locks:
        return None
    frame = sys._getframe(2)
    while frame.f_code.co_name in _TAKING and frame.f_back and not is_users(frame):
        frame = frame.f_back
    is_own_task = frame.f_code is asyncio.Handle._run.__code__  # as under wait_for()
    return passage(StoreCall, "a lock", "lock") if is_users(frame) or is_own_task else None


def _before_lock() -> None:
    if through := _lock_passage():
        through.arrive()


def _with_point(original: Callable[[Any], Awaitable[bool]]) -> Any:
    async def acquire(lock: Any) -> bool:
        if through := _lock_passage():
            await through.arrive_awaiting()
        return await original(lock)

    return acquire


class _Selector(selectors.DefaultSelector):
    """For a loop that an action starts for itself, as with asyncio.run()."""

    def select(self, timeout: float | None = None) -> Any:
        poll = partial(super().select, 0)
        if (strand := here.strand) is None:
            return super().select(timeout)
        if timeout != 0:
            strand.awaits_socket |= len(self.get_map()) > 1 and not strand.calls
            strand.wait(lambda: bool(poll()), timeout)
        return poll()


def _start_loop(loop: Any, selector: Any = None) -> None:
    _init_loop(loop, selector or _Selector())


def _hint(text: str) -> None:
    if here.strand is not None and Current.recording is not None:
        Current.recording.hint = text


def _signal_with_hint(number: int, handler: Any) -> Any:
    _hint(
        f"an action sets a handler for {signal.Signals(number).name}, which only the main thread"
        " may do, and each action has a thread of its own: turn the handler off, or use a timer"
    )
    return _signal(number, handler)


def _fork_unless_scheduled() -> int:
    if here.strand is None:
        return _fork()
    _hint(said := "an action forks, and no child can be scheduled: run the job in the same process")
    raise OSError(said)


def install() -> None:
    clocks.install()
    waits.install()
    waits.Lock.before_acquire = staticmethod(_before_lock)
    for kind in (asyncio.Lock, asyncio.Semaphore):
        kind.acquire = _with_point(kind.acquire)  # type: ignore[method-assign]
    time.sleep = staticmethod(hooked(_sleep, _describe_sleep))
    hook(asyncio, "sleep", _describe_sleep)
    asyncio.SelectorEventLoop.__init__ = _start_loop  # type: ignore[method-assign,assignment]
    signal.signal, os.fork = _signal_with_hint, _fork_unless_scheduled  # type: ignore[assignment]
