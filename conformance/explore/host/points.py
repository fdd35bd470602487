"""What happens at a scheduling point: it is recorded, and the actor may be paused or faulted."""

import asyncio
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from itertools import dropwhile
from typing import Any

from msgspec import Struct

from ..records import Event, Kind, Mark, Point, PointName, Site
from .clocks import VirtualClock
from .loop import is_on_shared_loop, shared_loop
from .sites import caller, is_context_manager, site_of, users_frames
from .strands import (
    Actor,
    Crashed,
    StoreCall,
    StoreSession,
    Strand,
    here,
    never,
    outside_task,
)

INJECTED = "a fault that plangate injected"
_SPINNING = 200  # calls from one place, after which each counts as a poll


@dataclass
class ExecutionState:
    """The state of one execution that its points share."""

    harness_file: str
    observer: Actor
    look_at_once: Callable[[Actor], None] = lambda _: None
    events: list[Event] = field(default_factory=list)
    unseen: list[list[StoreCall]] = field(default_factory=list)  # commits since the last look
    look_is_due: bool = False
    is_quiet: bool = False  # the schedule is over, so nothing more is disturbed
    status_uses_driver: bool = False  # so no change can come between two points
    stores: set[str] = field(default_factory=set)
    outside_calls: int = 0
    hint: str | None = None


class Current:
    recording: ExecutionState | None = None
    uses_drivers = False


_enclosing: ContextVar[StoreCall | None] = ContextVar("enclosing", default=None)


class Passage(Struct):
    """An actor's way through one call. A call that is made inside another is part of that one."""

    call: StoreCall
    strand: Strand
    actor: Actor
    recording: ExecutionState
    outer: StoreCall | None
    loses_reply: bool = False

    def arrive(self) -> None:
        if point := self._approach(can_await=False):
            self._disturb(point)
            self._record(point)

    async def arrive_awaiting(self) -> None:
        if self.call.session is not None and self.outer is None and is_on_shared_loop():
            await shared_loop().await_turn(self.strand)
        if point := self._approach(can_await=True):
            if self._disturb(point):  # a task that was cancelled in its pause goes no further
                await asyncio.tasks.sleep(0)
            self._record(point)

    def _record(self, point: Point) -> None:
        self.recording.events.append(point)
        if point.kind == "effect":
            self.actor.idle_wakes = 0

    def _approach(self, *, can_await: bool) -> Point | None:
        """The point, if the call is one in its own right."""
        call, actor, recording = self.call, self.actor, self.recording
        kind = call.kind
        self.strand.hold()
        if kind is None:
            return None
        if actor.crashed:
            # These store nothing, and a pool that the other actors share has to stay whole.
            if kind == "other" or (self.outer is not None and self.outer.kind is None):
                return None
            raise Crashed
        if actor is recording.observer:
            recording.status_uses_driver |= call.session is not None
            return None
        if call.session is not None:
            Current.uses_drivers = True
            recording.stores.add(call.session.store)
        if self.outer is not None and kind != "effect":
            call.point = self.outer.point
            return None
        self.strand.awaits_socket = False
        if self.outer is None:
            # Before an effect: was done stored already, by something that is no point?
            recording.look_is_due |= kind == "effect" and not recording.status_uses_driver
            self._let_observer_look()
        point = self._point(kind, can_await)
        is_spinning = point.name.occurrence > _SPINNING
        if kind != "lock":
            actor.last, actor.minds_locks = point, not recording.is_quiet
        elif is_spinning:  # some code takes one lock a great many times
            return None
        call.point = point
        if is_spinning and point.pausable:
            self.strand.wait(never, 0)
        return point

    def __enter__(self) -> None:
        call = self.call
        self.strand.calls.append(call)
        if self.outer is None:
            _enclosing.set(call)
        if (session := call.session) is not None:
            session.user = self.actor
            self.actor.sessions.add(session)

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        call = self.call
        self.strand.hold()
        self.strand.calls.remove(call)
        call.over = True
        VirtualClock.calls_ended += 1
        if call.point is not None:
            self._account(failed=error is not None)
            if self.outer is None:
                self._let_observer_look()
        if self.loses_reply and not isinstance(error, Crashed | asyncio.CancelledError):
            self._raise_fault(roll_back=call.kind == "begin")

    def returned(self, result: Any) -> Any:
        call = self.call
        if call.kind == "write" and call.changed is not None and not call.changed(result):
            call.kind = "read"
        call.changed = None  # it may hold a cursor
        return result

    def _point(self, kind: Kind, can_await: bool) -> Point:
        call, actor, line = self.call, self.actor, 0
        frames = users_frames(sys._getframe(3))
        own = dropwhile(is_context_manager, frames) if kind == "commit" else frames
        site = caller(own, call.statement) or self._origin()
        if actor.may_race:
            outer = (site_of(frame) for frame in users_frames(sys._getframe(3)))
            line = next((it.line for it in outer if it.path == self.recording.harness_file), 0)
        key = (site.function, call.label)
        actor.occurrences[key] = occurrence = actor.occurrences.get(key, 0) + 1
        is_inner = self.outer is not None
        pausable = not (is_inner or kind in ("rollback", "other")) and self._may_pause(can_await)
        return Point(
            actor.number, PointName(*key, occurrence), kind, site, line, pausable, is_inner
        )

    def _may_pause(self, can_await: bool) -> bool:
        for session in self.actor.sessions:
            if session.holds_store and session.user is self.actor:
                return False
        # Tasks give way to each other only at an await. But a database has other clients.
        return can_await or Current.uses_drivers or not is_on_shared_loop()

    def _origin(self) -> Site:
        task = asyncio.current_task() if is_on_shared_loop() else None
        return (task and shared_loop().origins.get(task)) or self.strand.origin

    def _disturb(self, point: Point) -> bool:
        """True if it was paused here."""
        actor, step = self.actor, self.actor.step
        if step is None or step.then is None or step.at != point.name:
            return False
        actor.step = None
        self.recording.events.append(Mark(actor.number, step.then, point.site, point.name.call))
        if step.then == "pause":
            actor.paused = True
            self.strand.hand_back()
            if actor.crashed:
                raise Crashed
            return True
        actor.faulted = True
        if step.then == "crash":
            kill(actor)
            raise Crashed
        if step.then == "error":
            self._raise_fault(roll_back=point.kind in ("begin", "commit"))
        self.loses_reply = True
        return False

    def _raise_fault(self, *, roll_back: bool) -> None:
        if (session := self.call.session) is None:
            raise ConnectionError(INJECTED)
        if roll_back:
            session.roll_back()
            session.uncommitted.clear()
        raise session.error(INJECTED)

    def _account(self, *, failed: bool) -> None:
        """Note what others can now see."""
        call, session = self.call, self.call.session
        if call.kind == "write" and not failed:
            self.actor.idle_wakes = 0
        writes = session.uncommitted if session else []
        if call.kind == "write":  # even if it failed: a script or a method may have got halfway
            writes.append(call)
        has_committed = call.kind == "commit" and not failed  # the next may begin at once
        if not writes or (session and session.in_transaction() and not has_committed):
            return
        if call.kind != "rollback":
            for write in writes:
                assert write.point is not None
                write.point.stored = not failed
            assert call.point is not None
            call.point.publishes = self.recording.look_is_due = True
            self.recording.unseen.append([*writes, call])
        writes.clear()

    def _let_observer_look(self) -> None:
        recording = self.recording
        if recording.look_is_due:
            recording.look_at_once(self.actor)
        if recording.look_is_due or recording.observer.strands:
            self.strand.hand_back()


def kill(actor: Actor) -> None:
    actor.crashed, actor.minds_locks = True, False
    release_sessions(actor, lambda session: session.abandon())


def release_sessions(actor: Actor, release: Callable[[StoreSession], None]) -> None:
    for session in actor.sessions:
        if session.user is actor:
            release(session)
            session.uncommitted.clear()
    VirtualClock.calls_ended += 1


def passage(describe: Callable[..., StoreCall | None], *args: Any, **kwargs: Any) -> Passage | None:
    """None if the call is not the scheduler's to order."""
    strand, recording = here.strand, Current.recording
    if recording is None or (call := describe(*args, **kwargs)) is None:
        return None
    if strand is not None:
        if (outer := _enclosing.get()) is not None and outer.over:
            outer = None
        is_accounted_for = call.kind is None and outer and outer.session
        return None if is_accounted_for else Passage(call, strand, strand.actor, recording, outer)
    if call.kind == "effect":
        site = caller(users_frames(sys._getframe())) or recording.observer.site
        name = PointName(site.function, call.label, 1)
        recording.events.append(Point(recording.observer.number, name, "effect", site, 0, False))
    elif call.kind in ("read", "write") and not here.is_own:
        recording.outside_calls += 1
    return None


def hooked(original: Callable[..., Any], describe: Callable[..., StoreCall | None]) -> Any:
    """Make a point of a function of any kind. `describe` is given the same arguments."""

    def plain(*args: Any, **kwargs: Any) -> Any:
        if (through := passage(describe, *args, **kwargs)) is None:
            return original(*args, **kwargs)
        through.arrive()
        session, through.call.blocks_thread = through.call.session, True
        if session is not None and session.is_remote:
            # If the server blocks this call, other tasks run before it returns.
            return outside_task(make, through, args, kwargs)
        return make(through, args, kwargs)

    def make(through: Passage, args: Any, kwargs: Any) -> Any:
        with through:
            return through.returned(original(*args, **kwargs))

    def generator(*args: Any, **kwargs: Any) -> Any:
        if (through := passage(describe, *args, **kwargs)) is None:
            return (yield from original(*args, **kwargs))
        through.arrive()
        through.call.blocks_thread = asyncio._get_running_loop() is None
        with through:
            return through.returned((yield from original(*args, **kwargs)))

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        if (through := passage(describe, *args, **kwargs)) is None:
            return await original(*args, **kwargs)
        await through.arrive_awaiting()
        with through:
            return through.returned(await original(*args, **kwargs))

    if inspect.iscoroutinefunction(original):
        return wraps(original)(coroutine)
    return wraps(original)(generator if inspect.isgeneratorfunction(original) else plain)


def hook(owner: object, name: str, describe: Callable[..., StoreCall | None]) -> None:
    setattr(owner, name, hooked(getattr(owner, name), describe))
