"""Sleeps become points, loops give way, and what cannot work under the scheduler is named."""

import asyncio
import os
import selectors
import signal
import sys
import time
from functools import partial
from typing import Any

from . import waits
from .points import Current, hook, hooked
from .sites import is_users
from .strands import Call, always, here, never

_signal, _fork, _init_loop = signal.signal, os.fork, asyncio.SelectorEventLoop.__init__


def _sleep(seconds: float) -> None:
    if here.strand is None:
        waits.park(always, waits.real_sleep, seconds)
    else:
        here.strand.wait(never, seconds)


def _describe_sleep(*_: object, **__: object) -> Call | None:
    """A driver's own sleeps are no points."""
    return Call("sleep", "sleep") if is_users(sys._getframe(3)) else None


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
    waits.install()
    time.sleep = hooked(_sleep, _describe_sleep)
    hook(asyncio, "sleep", _describe_sleep)
    asyncio.SelectorEventLoop.__init__ = _start_loop  # type: ignore[method-assign,assignment]
    signal.signal, os.fork = _signal_with_hint, _fork_unless_scheduled  # type: ignore[assignment]
