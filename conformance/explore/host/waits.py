"""Makes locks, joins and thread pools wait by handing the baton back, and adopts new threads.

The scheduler then knows that an actor is blocked, and need not guess it from a timeout.
Events, conditions, semaphores and queues are all built on these locks.
"""

import _thread
import fcntl
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from .clocks import VirtualClock, real_monotonic, real_sleep
from .sites import caller, users_frames
from .strands import Strand, here, unscheduled

start_unscheduled, _join, _flock = threading.Thread.start, threading.Thread.join, fcntl.flock
_submit, _shutdown = ThreadPoolExecutor.submit, ThreadPoolExecutor.shutdown

# The unscheduled threads that wait, each with a test of whether it still does.
parked: dict[int, Callable[[], bool]] = {}
adopted: WeakKeyDictionary[threading.Thread, Strand] = WeakKeyDictionary()
_jobs: WeakKeyDictionary[ThreadPoolExecutor, list[Strand]] = WeakKeyDictionary()


class Lock:
    _make: Callable[[], Any] = staticmethod(_thread.allocate_lock)
    before_acquire: Callable[[], None] = staticmethod(lambda: None)

    def __init__(self) -> None:
        self._real, self._releases = self._make(), 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if (strand := here.strand) is not None and strand.actor.minds_locks:
            self.before_acquire()
        if self._real.acquire(False):
            return True
        return blocking and self._wait(None if timeout < 0 else timeout)

    def release(self, *_: object) -> None:
        self._real.release()
        self._releases += 1

    __enter__, __exit__ = acquire, release

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __reduce__(self) -> Any:
        return self._real.__reduce__()  # refuses, as a real lock does

    def _wait(self, seconds: float | None) -> bool:
        due = VirtualClock.now + (seconds or 0)
        while True:
            is_unchanged = partial(self._has_releases, self._releases)
            if self._real.acquire(False):
                return True
            if (strand := here.strand) is None:
                return bool(park(is_unchanged, self._real.acquire, True, _or_for_ever(seconds)))
            left = None if seconds is None else due - VirtualClock.now
            if not strand.wait(lambda: not is_unchanged(), left):  # noqa: B023 (used at once)
                return False

    def _has_releases(self, count: int) -> bool:
        return self._releases == count


class RLock(Lock):
    _make = staticmethod(_thread.RLock)

    # What Condition asks of its lock.

    def _release_save(self) -> int:
        depth: int = self._real._release_save()[0]
        self._releases += 1
        return depth

    def _acquire_restore(self, depth: int) -> None:
        for _ in range(depth):
            self.acquire()


def _or_for_ever(seconds: float | None) -> float:
    return -1 if seconds is None else seconds


def park(still_waits: Callable[[], bool], wait: Callable[..., object], *arguments: Any) -> object:
    parked[threading.get_ident()] = still_waits
    try:
        return wait(*arguments)
    finally:
        del parked[threading.get_ident()]


def retry_when_freed(
    attempt: Callable[[], Any],
    is_busy: Callable[[Exception], bool],
    wait: Callable[[Strand, Callable[[], bool], float], bool] = Strand.wait,
    seconds: float = 5,
) -> Any:
    """For a lock that gives no word when it is freed: try again whenever another call has ended."""
    deadline, may_wait = real_monotonic() + seconds, True
    while True:
        try:
            return attempt()
        except Exception as error:
            if not (may_wait and is_busy(error)):
                raise
        if (strand := here.strand) is None:
            real_sleep(0.002)
            may_wait = real_monotonic() < deadline
            continue
        strand.last_resort, seen = True, VirtualClock.calls_ended
        try:
            may_wait = wait(strand, lambda: VirtualClock.calls_ended != seen, seconds)  # noqa: B023
        finally:
            strand.last_resort = False


def _new_strand(parent: Strand) -> Strand:
    return Strand(parent.actor, caller(users_frames(sys._getframe())) or parent.origin)


def _start_adopted(thread: threading.Thread) -> None:
    if here.strand is not None and thread.ident is None:
        adopted[thread] = strand = _new_strand(here.strand)
        strand.is_adopted = True
        thread.run = partial(strand.run, thread.run)  # type: ignore[method-assign]
    with unscheduled():
        start_unscheduled(thread)
    if here.strand is not None:
        here.strand.hand_back()


def _join_adopted(thread: threading.Thread, timeout: float | None = None) -> None:
    other = adopted.get(thread)
    if here.strand is None or other is None or here.strand.wait(lambda: other.done, timeout):
        _join(thread, timeout)


def _submit_adopted(
    pool: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Future[Any]:
    """A pool's threads serve many actors, so it is each job that is adopted."""
    if here.strand is None:
        return _submit(pool, work, *args, **kwargs)
    future: Future[Any] = Future()
    strand, jobs = _new_strand(here.strand), _jobs.setdefault(pool, [])
    strand.ready = lambda: strand in jobs[: pool._max_workers]

    def job() -> None:
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(work(*args, **kwargs))
        except BaseException as error:  # noqa: BLE001 (the future carries it)
            future.set_exception(error)
        finally:
            jobs.remove(strand)

    try:
        with unscheduled():
            _submit(pool, strand.run, job)
    except RuntimeError:  # it was shut down
        strand.actor.strands.remove(strand)
        raise
    jobs.append(strand)
    return future


def _shutdown_adopted(
    pool: ThreadPoolExecutor, wait: bool = True, *, cancel_futures: bool = False
) -> None:
    if here.strand is not None and wait:
        here.strand.wait(lambda: not _jobs.get(pool))
    with unscheduled():  # a job that is a strand already has to be let run
        _shutdown(pool, wait, cancel_futures=cancel_futures and not _jobs.get(pool))


def _flock_in_turn(file: Any, operation: int) -> None:
    if here.strand is None or operation & fcntl.LOCK_NB:
        return _flock(file, operation)
    if operation != fcntl.LOCK_UN:
        Lock.before_acquire()
    attempt = partial(_flock, file, operation | fcntl.LOCK_NB)
    retry_when_freed(
        attempt,
        lambda error: isinstance(error, BlockingIOError),
        lambda strand, ready, _: strand.wait(ready),
    )
    return None


def install() -> None:
    replacements: list[tuple[object, str, object]] = [
        (threading, "Lock", Lock),
        (threading, "_allocate_lock", Lock),
        (threading, "RLock", RLock),
        (queue, "SimpleQueue", vars(queue)["_PySimpleQueue"]),
        (threading.Thread, "start", _start_adopted),
        (threading.Thread, "join", _join_adopted),
        (ThreadPoolExecutor, "submit", _submit_adopted),
        (ThreadPoolExecutor, "shutdown", _shutdown_adopted),
        (fcntl, "flock", _flock_in_turn),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
