"""What happens at a scheduling point: it is recorded, and the actor may be paused or faulted."""

import asyncio
import inspect
import sys
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from itertools import dropwhile
from typing import Any

from ..records import Event, Mark, Point, PointName, Site
from .loop import is_on_shared_loop, shared_loop
from .sites import caller, is_context_manager, site_of, users_frames
from .strands import (
    Actor,
    Crashed,
    StoreCall,
    StoreSession,
    Strand,
    VirtualClock,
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
    look_at_once: Callable[[], None] = lambda: None
    events: list[Event] = field(default_factory=list)
    unseen: list[list[StoreCall]] = field(default_factory=list)  # commits since the last look
    look_is_due: bool = False
    status_uses_driver: bool = False  # so no change can come between two points
    stores: set[str] = field(default_factory=set)
    outside_calls: int = 0
    hint: str | None = None


class Current:
    recording: ExecutionState | None = None
    uses_drivers = False


_enclosing: ContextVar[StoreCall | None] = ContextVar("enclosing", default=None)


class Passage:
    """An actor's way through one call. A call that is made inside another is part of that one."""

    def __init__(self, call: StoreCall, strand: Strand, recording: ExecutionState) -> None:
        self.call, self.strand, self.actor, self.recording = call, strand, strand.actor, recording
        outer = _enclosing.get()
        self.outer = None if outer is None or outer.over else outer
        self.loses_reply = False
        call.blocks_thread = asyncio._get_running_loop() is None

    def arrive(self) -> None:
        self._approach(can_await=False)
        self._go_on()

    async def arrive_awaiting(self) -> None:
        if self._approach(can_await=True):
            await asyncio.tasks.sleep(0)  # a task that was cancelled in its pause goes no further
        self._go_on()

    def _go_on(self) -> None:
        point = self.call.point
        if point is not None and (self.outer is None or point is not self.outer.point):
            self.recording.events.append(point)
            if point.kind == "effect":
                self.actor.idle_wakes = 0

    def _approach(self, *, can_await: bool) -> bool:
        """True if it was paused here."""
        call, actor, recording = self.call, self.actor, self.recording
        self.strand.hold()
        if call.kind is None:
            return False
        if actor.crashed:
            if call.kind == "other":  # it stores nothing, and a shared pool has to stay whole
                return False
            raise Crashed
        if actor is recording.observer:
            recording.status_uses_driver |= call.session is not None
            return False
        if call.session is not None:
            Current.uses_drivers = True
            recording.stores.add(call.session.store)
        if self.outer is not None and call.kind != "effect":
            call.point = self.outer.point
            return False
        self.strand.awaits_socket = False
        if self.outer is None:
            # Before an effect: was done stored already, by something that is no point?
            recording.look_is_due |= call.kind == "effect" and not recording.status_uses_driver
            self._let_observer_look()
        point = self._point(can_await)
        if call.kind != "lock":
            actor.last = point
        elif point.name.occurrence > _SPINNING:  # some code takes one lock a great many times
            return False
        call.point = point
        if point.name.occurrence > _SPINNING and point.pausable:
            self.strand.wait(never, 0)
        return self._disturb(point)

    def __enter__(self) -> None:
        self.strand.calls.append(self.call)
        if self.outer is None:
            _enclosing.set(self.call)
        if (session := self.call.session) is not None:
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

    def _point(self, can_await: bool) -> Point:
        call, actor = self.call, self.actor
        frames = users_frames(sys._getframe(1))
        own = dropwhile(is_context_manager, frames) if call.kind == "commit" else frames
        site, line = caller(own, call.statement) or self._origin(), 0
        if actor.may_race:
            outer = (site_of(frame) for frame in users_frames(sys._getframe(1)))
            line = next((it.line for it in outer if it.path == self.recording.harness_file), 0)
        actor.occurrences[site.function, call.label] += 1
        name = PointName(site.function, call.label, actor.occurrences[site.function, call.label])
        # Tasks give way to each other only at an await. But a database has other clients.
        is_atomic = is_on_shared_loop() and not (can_await or Current.uses_drivers)
        holds_store = any(each.holds_store and each.user is actor for each in actor.sessions)
        kind, is_inner = call.kind or "other", self.outer is not None
        pausable = not (is_atomic or holds_store or is_inner or kind in ("rollback", "other"))
        return Point(actor.number, name, kind, site, line, pausable, is_inner)

    def _origin(self) -> Site:
        task = asyncio.current_task() if is_on_shared_loop() else None
        return (task and shared_loop().origins.get(task)) or self.strand.origin

    def _disturb(self, point: Point) -> bool:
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
            recording.look_at_once()
        if recording.look_is_due or recording.observer.strands:
            self.strand.hand_back()


def kill(actor: Actor) -> None:
    actor.crashed = True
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
        through = Passage(call, strand, recording)
        is_accounted_for = call.kind is None and through.outer and through.outer.session
        return None if is_accounted_for else through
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
        # If the server blocks this call, other tasks run before it returns.
        is_remote = through.call.session is not None and through.call.session.is_remote
        through.call.blocks_thread = True
        with outside_task() if is_remote else nullcontext(), through:
            return through.returned(original(*args, **kwargs))

    def generator(*args: Any, **kwargs: Any) -> Any:
        if (through := passage(describe, *args, **kwargs)) is None:
            return (yield from original(*args, **kwargs))
        through.arrive()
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
