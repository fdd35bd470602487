"""Threads that pass a baton. One strand runs at a time, until it hands the baton back.

An actor is one run of an action. Its strands are its own thread, and those that it starts.
"""

import asyncio
import threading
from _thread import allocate_lock
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from msgspec import Struct, field

from ..records import Kind, Point, ScheduleStep, Site
from .clocks import VirtualClock

Progress = Literal["blocked", "busy", "answered"]


class Crashed(BaseException):
    """Unwinds an actor that has died. Every call that it still makes raises this again."""


class StoreSession:
    """One connection to a store. This base suits a store with no transactions."""

    holds_store = False  # nobody else can write until its transaction ends
    was_blocked = False  # in the call that is under way
    is_remote = True  # its replies take real time

    def __init__(self, store: str, error: type[Exception]) -> None:
        self.store, self.error = store, error
        self.user: Actor | None = None
        self.uncommitted: list[StoreCall] = []

    def in_transaction(self) -> bool:
        return False

    def roll_back(self) -> None:
        """Undo the open transaction."""

    def tidy(self) -> None:
        """Its actor has ended."""
        self.roll_back()

    def abandon(self) -> None:
        """Do what the server does when a client dies."""
        self.roll_back()

    def progress(self) -> Progress:
        """How the call that is under way fares."""
        return "busy"


class StoreCall(Struct, eq=False):
    label: str
    kind: Kind | None  # None: a driver's housekeeping, which is waited for and is no point
    session: StoreSession | None = None
    statement: object = None
    values: object = None
    changed: Callable[[Any], bool] | None = None  # asked of a write's result; None: it may have
    point: Point | None = None
    blocks_thread: bool = False  # or else it is awaited, and its loop hands the baton back
    overdue: bool = False
    over: bool = False


class Actor(Struct, eq=False):
    number: int
    site: Site  # of its action
    step: ScheduleStep | None = None  # the disturbance that awaits it
    strands: list["Strand"] = field(default_factory=list)
    sessions: set[StoreSession] = field(default_factory=set)
    occurrences: dict[tuple[str, str], int] = field(default_factory=dict)
    last: Point | None = None
    may_race: bool = False  # the schedule pauses it
    minds_locks: bool = False  # they are points after its first call, and until the quiet rounds
    paused: bool = False
    crashed: bool = False
    faulted: bool = False
    returned: bool = False
    idle_wakes: int = 0  # in this turn, since it last achieved anything
    overslept: bool = False  # time passed while it was paused
    impatience: int = 0  # grows as its timers run out while another actor is paused

    def may_block_others(self) -> bool:
        """False once it has ended, or has left only idle tasks such as a pool's."""
        return bool(self.strands) and (
            not self.returned
            or any(strand.away or strand.sessions_in_use() for strand in self.strands)
            or any(each.user is self and each.in_transaction() for each in self.sessions)
        )


class _Local(threading.local):
    strand: "Strand | None" = None
    is_own = False  # a thread of the scheduler's, whose calls are never the system's


here = _Local()


def always() -> bool:
    return True


def never() -> bool:
    return False


class Strand:
    def __init__(self, actor: Actor, origin: Site, ready: Callable[[], bool] = always) -> None:
        self.actor, self.origin, self.ready = actor, origin, ready
        self.thread: int | None = None
        self.due: float | None = None  # when its wait times out
        self.last_resort = False  # that wait is for another actor, so it outlasts any pause
        self.calls: list[StoreCall] = []  # under way
        self.queued: deque[asyncio.Future[None]] = deque()  # its tasks that wait to make a call
        self.awaits_socket = False
        self.away = False  # it lost the baton while it was blocked outside Python
        self.is_adopted = self.has_begun = self.done = self.set_free = False
        self._gate, self._back, self._mutex = allocate_lock(), allocate_lock(), allocate_lock()
        self._gate.acquire()
        self._back.acquire()
        actor.strands.append(self)

    def run(self, work: Callable[[], object]) -> None:
        """Lend the calling thread to this strand."""
        self.thread = threading.get_ident()
        self._gate.acquire()
        here.strand, self.has_begun = self, True
        try:
            work()
        except Crashed:
            pass
        finally:
            if here.strand is self:
                self.hold()
                self._leave()

    def hold(self) -> None:
        """Go no further without the baton."""
        if self.away:
            self.hand_back()

    def hand_back(self, ready: Callable[[], bool] = always, due: float | None = None) -> None:
        self.ready, self.due = ready, due
        outside_task(self._await_baton)
        if self.set_free:
            self._leave()

    def wait(self, ready: Callable[[], bool], seconds: float | None = None) -> bool:
        """Let others run until `ready()`. False if the time ran out first."""
        due = None if seconds is None else VirtualClock.now + seconds
        while not (ready() or self.set_free):
            if self.actor.crashed:
                raise Crashed
            self.hand_back(ready, due)
            if due is not None and VirtualClock.now >= due and not self.actor.crashed:
                return ready()
        return True

    def _await_baton(self) -> None:
        self._release_baton()
        self._gate.acquire()

    def _leave(self) -> None:
        here.strand, self.done = None, True
        self.actor.strands.remove(self)
        self._release_baton()

    def _release_baton(self) -> None:
        with self._mutex:
            if not self.away:
                self._back.release()
            self.away = False

    # The scheduler's side.

    def give_baton(self) -> None:
        self.ready, self.due = never, None  # until it says what it waits for
        self._gate.release()

    def lend_baton(self) -> None:
        self.give_baton()
        self._back.acquire()

    def gave_baton_back(self, seconds: float) -> bool:
        return self._back.acquire(timeout=seconds)

    def take_baton(self) -> None:
        with self._mutex:
            self.away = not self._back.acquire(blocking=False)

    def sessions_in_use(self) -> list[StoreSession]:
        sessions = (call.session for call in list(self.calls) if not call.overdue)
        return [session for session in sessions if session and session.is_remote]

    def is_expecting(self) -> bool:
        """Whether something outside this process owes it a reply."""
        return self.awaits_socket or bool(self.sessions_in_use())

    def stop_expecting(self) -> None:
        self.awaits_socket = False
        for call in self.calls:
            call.overdue = True

    def may_unwind(self) -> bool:
        """For a crashed actor. A job that is still in a pool's queue has no thread to do it."""
        return self.has_begun and not self.is_expecting()


def outside_task(wait: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Step out of the running task, if any, as a loop allows only one to be under way."""
    loop = asyncio._get_running_loop()
    if loop is None or (task := asyncio.current_task(loop)) is None:
        return wait(*args, **kwargs)
    asyncio._leave_task(loop, task)
    try:
        return wait(*args, **kwargs)
    finally:
        asyncio._enter_task(loop, task)


@contextmanager
def unscheduled() -> Iterator[None]:
    """Wait in real time, and keep the baton."""
    strand, was_own, here.strand, here.is_own = here.strand, here.is_own, None, True
    try:
        yield
    finally:
        here.strand, here.is_own = strand, was_own
