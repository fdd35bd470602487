"""The clocks that the system under test reads. They count the time that was skipped."""

import ctypes
import gc
import queue
import threading
import time
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

real_sleep, real_monotonic, _real_time = time.sleep, time.monotonic, time.time
_READINGS = {name: vars(datetime)[name] for name in ("now", "utcnow")}


class VirtualClock:
    """The time by which sleeps and timeouts end. It moves only when the scheduler moves it."""

    now = real_monotonic()
    skipped = 0.0
    wall_skipped = 0.0  # only where a wait for a deadline would not end otherwise
    calls_ended = 0  # a sign of life, and of locks that may have been freed


def install() -> None:
    vars(threading)["_time"] = vars(queue)["time"] = _monotonic
    # Static, so that as a class's attribute it takes no self, like the function it replaces.
    vars(time).update(monotonic=staticmethod(_monotonic), time=staticmethod(_time))


def skip_wall_clock(seconds: float) -> None:
    if seconds and not VirtualClock.wall_skipped:
        _set_on_datetime({name: _skipping(method) for name, method in _READINGS.items()})
    VirtualClock.wall_skipped += seconds


def restore_wall_clock() -> None:
    if VirtualClock.wall_skipped:
        _set_on_datetime(_READINGS)
    VirtualClock.wall_skipped = 0


def _monotonic() -> float:
    return real_monotonic() + VirtualClock.skipped


def _time() -> float:
    return _real_time() + VirtualClock.wall_skipped


def _skipping(read: Any) -> object:
    def skipped(*args: Any, **kwargs: Any) -> Any:
        return read(*args, **kwargs) + timedelta(seconds=VirtualClock.wall_skipped)

    return classmethod(skipped)


def _set_on_datetime(methods: Mapping[str, object]) -> None:
    """A class in C refuses setattr, and a subclass would break others' tests of type."""
    gc.get_referents(vars(datetime))[0].update(methods)
    ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyType_Modified", ctypes.pythonapi))(datetime)
