"""Decides which strand has the baton, and when time passes."""

import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from weakref import WeakSet

from ....spec.errors import CannotCheck
from ..records import Patience
from .clocks import VirtualClock, real_monotonic, real_sleep, skip_wall_clock
from .loop import is_in_task
from .strands import Actor, Strand
from .waits import parked

# In one turn. An actor that wakes more often than this is polling, and waits for a later turn.
_IDLE_WAKES, _WAKES, _WAKES_OF_OTHERS = 20, 500, 2
_WAKES_AFTER_RETURN = 30  # a heartbeat that nobody stops would use up any number
_LAST_WAKES, _OVERSLEEP = 130, 60.0
_PATIENT_SECONDS, _PATIENT_WAKES = 2.0, 4_000  # in one execution
_SOON, _NEVER = 1.0, 10 * 86_400.0
_GRACE = 2.0  # for a reply from outside; longer than PostgreSQL takes to notice a deadlock
_TICK = 0.002

# Threads that outlasted the grace once. They wait in a way that we cannot see, as in select().
_restless: WeakSet[threading.Thread] = WeakSet()


class Hung(CannotCheck):
    def __init__(self, what: str, thread: int | None, seconds: float) -> None:
        frame = sys._current_frames().get(thread or 0)
        stack = traceback.extract_stack(frame) if frame else []
        shown = [each for each in stack if "/conformance/explore/" not in each.filename][-4:]
        place = "".join(traceback.format_list(shown)).rstrip()
        super().__init__(f"{what} hung: it got no further in {seconds:g} s\n{place}")


class Scheduler:
    def __init__(self, observer: Actor, between: Callable[[], None], timeout: float) -> None:
        """`between` runs whenever nobody has the baton."""
        self.actors: list[Actor] = []
        self.patient: Patience = False
        self.hurried = False
        self.waits_for_all = False  # or else what an action left behind wakes only if that is soon
        self._observer, self._between, self._timeout = observer, between, timeout
        self._slept, self._wakes = 0.0, 0
        self._progress, self._since = (-1, 0.0), (0.0, 0.0)

    def turn(self, first: Actor | None, *, is_last: bool = False, others_wake: bool = True) -> None:
        """Run `first`, and whoever it frees, until all have ended, are paused or wait."""
        wakes: dict[Actor, int] = defaultdict(int)
        for actor in self.actors:
            actor.idle_wakes = 0
        while True:
            self._between()
            order = [self._observer, *([first] if first else []), *self.actors]
            running = [each for each in dict.fromkeys(order) if each.strands and not each.paused]
            if not running:
                return
            if (strand := self._ready(running) or self._freed_from_outside(running)) is None:
                timed = [
                    strand
                    for strand in self._timed(running)
                    if others_wake or strand.actor is self._observer
                    if self._may_wake(strand.actor, wakes, strand.actor is first, is_last)
                ]
                if not timed:
                    return
                strand = min(timed, key=self._urgency)
                wakes[strand.actor] += 1
                self._pass_time(strand)
                if is_last and not strand.actor.returned:  # it oversleeps, towards any deadline
                    VirtualClock.skipped += _OVERSLEEP
                    skip_wall_clock(_OVERSLEEP)
            self.give(strand)

    def give(self, strand: Strand) -> None:
        """Returns when it hands the baton back, or is blocked by another actor outside Python."""
        has_rival = self._has_rival(strand)
        strand.give_baton()
        while not strand.gave_baton_back(_TICK if has_rival else 0.25):
            stalled, used = self._stall(strand)
            is_asleep = stalled > _GRACE and used < stalled / 50 and not is_in_task()
            is_in_call = any(call.blocks_thread for call in list(strand.calls))
            if has_rival and stalled and (is_asleep or (is_in_call and self._is_blocked(strand))):
                strand.take_baton()
                return
        self._stall(strand)

    def _stall(self, strand: Strand) -> tuple[float, float]:
        """The real and the CPU seconds since anything was last seen to move."""
        progress = (VirtualClock.calls_ended, VirtualClock.now)
        if progress != self._progress:
            self._progress, self._since = progress, (real_monotonic(), time.process_time())
            return 0, 0
        stalled, used = real_monotonic() - self._since[0], time.process_time() - self._since[1]
        is_starved = stalled / 50 < used < self._timeout / 2  # at work, on a busy machine
        if stalled > self._timeout * (5 if is_starved else 1):
            raise self.hung(next(iter(self._observer.strands), strand))
        return stalled, used

    def hung(self, strand: Strand) -> Hung:
        name = strand.actor.site.function.rpartition(".")[2]
        return Hung(name, strand.thread, self._timeout)

    def await_stragglers(self) -> None:
        """A strand that is blocked where we cannot see has to come back, or it has hung."""
        for strand in [strand for actor in self.actors for strand in actor.strands]:
            if strand.away and not self._is_blocked(strand):
                if not _within(self._timeout, lambda: not strand.away):  # noqa: B023
                    raise self.hung(strand)
                self.turn(strand.actor)

    def await_freed_calls(self) -> None:
        """A commit may free a statement that waited for a row. It ends before anybody looks."""
        for actor in self.actors:
            for session in (each for strand in actor.strands for each in strand.sessions_in_use()):
                if session.was_blocked:
                    _within(_GRACE, lambda: session.progress() != "busy")  # noqa: B023

    def _ready(self, running: list[Actor]) -> Strand | None:
        for actor in running:
            if found := _first_ready(actor):
                return found
            # An actor that awaits a server's reply keeps its turn.
            expecting = [strand for strand in actor.strands if self._expects_reply(strand)]
            if expecting and not _within(_GRACE, lambda: self._has_news(actor)):  # noqa: B023
                for strand in expecting:
                    strand.stop_expecting()
            if expecting and (found := _first_ready(actor)):
                return found
        return None

    def _freed_from_outside(self, running: list[Actor]) -> Strand | None:
        """Before time passes, let unscheduled threads and the server's deadlock check act."""
        strands = [strand for actor in running for strand in actor.strands]

        def first() -> Strand | None:
            return next(filter(None, map(_first_ready, running)), None)

        if sum(map(self._is_blocked, strands)) > 1 and not self._is_anyone_paused():
            _within(_GRACE, lambda: first() is not None)
        elif busy := self._busy_outside():
            seconds = 0.01 if all(thread in _restless for thread in busy) else _GRACE
            if not _within(seconds, lambda: first() is not None or not self._busy_outside()):
                _restless.update(self._busy_outside())
        return first()

    def _busy_outside(self) -> list[threading.Thread]:
        known = {strand.thread for actor in self.actors for strand in actor.strands}
        known |= {threading.get_ident(), threading.main_thread().ident}
        return [
            thread
            for thread in threading.enumerate()
            if thread.ident not in known and not parked.get(thread.ident or 0, bool)()
        ]

    def _timed(self, running: list[Actor]) -> Iterator[Strand]:
        for actor in running:
            is_waited_for = not actor.returned or self.waits_for_all or self.patient
            horizon = _NEVER if is_waited_for else _SOON
            for strand in actor.strands:
                if strand.away or strand.due is None or strand.due - VirtualClock.now > horizon:
                    continue
                waits_for_rival = strand.last_resort or strand.sessions_in_use()
                if not (waits_for_rival and self._is_anyone_paused()):
                    yield strand

    def _urgency(self, strand: Strand) -> tuple[bool, bool, float | None]:
        """status() sleeps first, and gives up on a lock last."""
        is_observer = strand.actor is self._observer
        return strand.last_resort, is_observer == strand.last_resort, strand.due

    def _may_wake(
        self, actor: Actor, wakes: dict[Actor, int], has_turn: bool, is_last: bool
    ) -> bool:
        if not (has_turn or is_last or actor is self._observer):
            return wakes[actor] < _WAKES_OF_OTHERS
        # Half is kept for the last turn, or a poller would use all before its job had run.
        patience = _PATIENT_WAKES if is_last else _PATIENT_WAKES / 2
        if self.patient and self._wakes < patience and not self._is_anyone_paused():
            return True
        most = _WAKES_AFTER_RETURN if actor.returned else _WAKES
        return wakes[actor] < most and actor.idle_wakes < (_LAST_WAKES if is_last else _IDLE_WAKES)

    def _pass_time(self, strand: Strand) -> None:
        seconds = max(0, (strand.due or 0) - VirtualClock.now)
        slept = min(seconds, _PATIENT_SECONDS - self._slept) if self.patient is True else 0
        if slept > 0:
            real_sleep(slept)
        self._slept += slept
        self._wakes += 1
        self.hurried = True
        VirtualClock.now = max(VirtualClock.now, strand.due or 0)
        VirtualClock.skipped += seconds - slept
        if self.patient:
            skip_wall_clock(seconds - slept)
        for actor in self.actors:
            actor.overslept |= actor.paused
        kinds = {call.kind for call in strand.calls}
        is_latency = any(call.session is None and call.kind != "sleep" for call in strand.calls)
        if not is_latency:
            strand.actor.idle_wakes += 1
            if self._is_anyone_paused():
                strand.actor.impatience += 1 if "sleep" in kinds else 2

    def _has_rival(self, strand: Strand) -> bool:
        return any(each.strands and each is not strand.actor for each in self.actors)

    def _is_blocked(self, strand: Strand) -> bool:
        if not ((sessions := strand.sessions_in_use()) and self._has_rival(strand)):
            return False
        return all(each.progress() == "blocked" for each in sessions)

    def _expects_reply(self, strand: Strand) -> bool:
        return strand.is_expecting() and not self._is_blocked(strand)

    def _has_news(self, actor: Actor) -> bool:
        return _first_ready(actor) is not None or not any(map(self._expects_reply, actor.strands))

    def _is_anyone_paused(self) -> bool:
        return any(actor.paused for actor in self.actors)


def _first_ready(actor: Actor) -> Strand | None:
    """The newest first, so that a heartbeat has beaten before the work that it covers."""
    for strand in actor.strands[::-1]:
        if not strand.away and (strand.ready() or (actor.crashed and strand.may_unwind())):
            return strand
    return None


def _within(seconds: float, happened: Callable[[], bool]) -> bool:
    began = real_monotonic()
    while not happened():
        if (waited := real_monotonic() - began) > seconds:
            return False
        real_sleep(min(0.0002 + waited / 4, 0.02))
    return True
