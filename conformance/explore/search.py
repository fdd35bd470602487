"""Which schedule to run next. Each that has run suggests longer ones, and the cheapest goes first.

A schedule costs 1 for each action that it starts, bar the rival of a paused one. It costs more for
an unlikely point, for a second disturbance, and for a start state that looks like an earlier one.
"""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, pairwise

from msgspec import structs

from .records import (
    DeclaredAction,
    Disturbance,
    Execution,
    Point,
    Schedule,
    ScheduleStep,
    paused_after,
)
from .rules import statuses_at

MOST_ACTIONS, MOST_DISTURBANCES = 4, 2  # after a start state
LIKELIEST = 2  # the highest cost among the schedules that a pass must have run
_MOST_COST, _MOST_STEPS = 7, 12
_UNLIKELY, _SECOND, _AFTER_ERROR, _SAME_STATE = 2, 2, 2, 3
_MOST_OCCURRENCES = 3  # of one call in a loop, unless it is a likely point
_NO_FAULT = ("sleep", "lock", "other", "rollback")


@dataclass(frozen=True, slots=True)
class Bounds:
    seconds: float
    quick: bool = False  # stop after the likeliest schedules
    share: tuple[int, int] = (0, 1)  # this search's number, and how many divide the schedules


@dataclass(frozen=True, slots=True)
class QueuedSchedule:
    schedule: Schedule = ()
    cost: int = 0
    actions: int = 0  # started since the start state

    def then(self, step: ScheduleStep, cost: int) -> "QueuedSchedule":
        actions = self.actions if step.resume else self.actions + 1
        return QueuedSchedule((*self.schedule, step), self.cost + cost, actions)

    def disturbances(self) -> list[Disturbance]:
        return [step.then for step in self.schedule if step.then]


class Search:
    def __init__(self, actions: Mapping[str, DeclaredAction], bounds: Bounds) -> None:
        self._actions, self._share = actions, bounds.share
        self._most_cost = LIKELIEST if bounds.quick else _MOST_COST
        self._queue: list[tuple[int, tuple[int, int], int, QueuedSchedule]] = []
        self._order = count()
        self._states: set[int] = set()
        self._outlooks: set[int] = set()
        self._words: set[str | None] = set()
        self._add(QueuedSchedule())

    def __len__(self) -> int:
        return len(self._queue)

    def has_likeliest_left(self) -> bool:
        return bool(self._queue) and self._queue[0][0] <= LIKELIEST

    def pop(self) -> QueuedSchedule:
        return heapq.heappop(self._queue)[-1]

    def learn(self, ran: QueuedSchedule, execution: Execution, first_error: int | None) -> None:
        """`first_error` is an event's position. What follows an error would only repeat it."""
        if not execution.followed:
            return
        steps = len(ran.schedule)
        if steps and ran.schedule[-1].then is None:
            self._disturb_last_step(ran, execution)
        if first_error is None or first_error >= execution.turns[steps]:
            self._extend(ran, execution)
        if paused := paused_after(ran.schedule):
            # The execution went on to resume it, so that schedule has run too.
            self.learn(ran.then(ScheduleStep(paused[0], resume=True), 0), execution, first_error)

    def _add(self, candidate: QueuedSchedule) -> None:
        is_within = candidate.cost <= self._most_cost and candidate.actions <= MOST_ACTIONS
        if is_within and len(candidate.schedule) <= _MOST_STEPS:
            size = (len(candidate.disturbances()), len(candidate.schedule))
            entry = (candidate.cost, size, next(self._order), candidate)
            heapq.heappush(self._queue, entry)

    def _add_each_action(self, after: QueuedSchedule, cost: int) -> None:
        paused = paused_after(after.schedule)
        for name, action in self._actions.items():
            if not (action.single and name in paused):
                self._add(after.then(ScheduleStep(name), cost))

    def _extend(self, ran: QueuedSchedule, execution: Execution) -> None:
        steps, disturbances = len(ran.schedule), ran.disturbances()
        state = _state(ran.schedule, execution, steps)
        statuses = statuses_at(execution, execution.turns[steps])
        outlook = hash((frozenset(statuses.items()), tuple(disturbances)))
        is_idle_rival = paused_after(ran.schedule) and state == _state(
            ran.schedule, execution, steps - 1
        )
        if state in self._states or is_idle_rival:
            # What it changed may be in memory, where no point shows it.
            if steps == 1 and not disturbances:
                self._add_each_action(ran, 1 + _SAME_STATE)
            return
        if not disturbances and not self._words.issuperset(statuses.values()):
            self._words.update(statuses.values())
            ran = replace(ran, cost=min(ran.cost, 1), actions=0)  # a start state, however deep
        is_start_state = set(disturbances) <= {"crash"} and outlook not in self._outlooks
        if {"error", "lost"}.intersection(disturbances):
            self._add_each_action(ran, 1 + _AFTER_ERROR)
        else:
            self._add_each_action(ran, 1 if is_start_state else max(1, LIKELIEST + 1 - ran.cost))
        self._states.add(state)
        self._outlooks.add(outlook)

    def _disturb_last_step(self, ran: QueuedSchedule, execution: Execution) -> None:
        *before, step = ran.schedule
        earlier = ran.disturbances()
        if len(earlier) >= MOST_DISTURBANCES:
            return
        may_fault = self._actions[step.action].faults and set(earlier) <= {"pause"}
        points = _points_of_step(execution, len(before))
        for point, then, is_likely in _disturbances(points, may_fault=may_fault):
            # What a crash leaves is a start state, so a race from there is no second disturbance.
            cost = (0 if is_likely else _UNLIKELY) + (0 if earlier in ([], ["crash"]) else _SECOND)
            schedule = (*before, structs.replace(step, then=then, at=point.name))
            if earlier or self._is_ours(schedule):
                disturbed = QueuedSchedule(schedule, ran.cost + cost, ran.actions)
                if then != "pause":
                    self._add(disturbed)
                    continue
                self._add_each_action(disturbed, 0)
                if len(paused := paused_after(schedule)) > 1:
                    # The likeliest rival of the second to be paused is the first.
                    cost = max(disturbed.cost - 1, LIKELIEST + 1) - disturbed.cost
                    self._add(disturbed.then(ScheduleStep(paused[0], resume=True), cost))

    def _is_ours(self, schedule: Schedule) -> bool:
        number, shares = self._share
        return shares == 1 or zlib.crc32(repr(schedule).encode()) % shares == number


def _points_of_step(execution: Execution, index: int) -> list[Point]:
    events = execution.events[execution.turns[index] : execution.turns[index + 1]]
    return [each for each in events if isinstance(each, Point) and each.actor == events[0].actor]


def _disturbances(
    points: list[Point], *, may_fault: bool
) -> Iterator[tuple[Point, Disturbance, bool]]:
    """Each that is possible, and whether it is among the likeliest."""
    calls = [at for at, it in enumerate(points) if it.kind not in _NO_FAULT and not it.inner]
    decisive = {index for index in calls if points[index].decisive}
    effects = {index for index in calls if points[index].kind == "effect"}
    before = {a for a, b in pairwise(calls) if b in decisive or b in effects}
    after = {b for a, b in pairwise(calls) if a in decisive}
    likely = decisive | effects | before
    pausable = [index for index, point in enumerate(points) if point.pausable]
    likely_pauses = {max((at for at in pausable if at <= index), default=-1) for index in likely}
    # Under a lock the rival may only wait, so the race is just before it is taken, or
    # before the transaction that takes it.
    locks = [index for index in pausable if points[index].kind == "lock"]
    outermost = [index for index in locks if index - 1 not in locks]
    ends = [at for at, it in enumerate(points) if it.kind in ("commit", "rollback")]
    begins = [at for at in pausable if points[at].kind == "begin" or at - 1 in ends]
    for taken in (locks, outermost, begins):
        likely_pauses |= {max((at for at in taken if at < index), default=-1) for index in decisive}
    for index, point in enumerate(points):
        if point.name.occurrence > _MOST_OCCURRENCES and index not in likely | likely_pauses:
            continue
        if point.pausable:
            yield point, "pause", index in likely_pauses
        if may_fault and index in calls:
            yield point, "crash", index in likely or index in after
            if point.kind != "effect":
                yield point, "error", index in likely
            if point.kind not in ("effect", "read"):  # a read's lost reply is only an error
                yield point, "lost", index in likely and point.publishes


def _state(schedule: Schedule, execution: Execution, steps: int) -> int:
    """All that can be told of the store and the paused actors after some steps."""
    end = execution.turns[steps]
    points = [event for event in execution.events[:end] if isinstance(event, Point)]
    done = Counter(
        (point.name.function, point.name.call)
        for point in points
        if point.stored or point.kind == "effect"
    )
    # An action with no point at all, such as one that moves a clock, did its work in memory.
    starts = (execution.events[at] for at in execution.turns[:steps])
    silent = {event.actor for event in starts} - {point.actor for point in points}
    done.update((execution.actors[actor], "") for actor in silent)
    paused = paused_after(schedule[:steps])
    pauses = [
        (step, _state(schedule, execution, index))
        for index, step in enumerate(schedule[:steps])
        if step.then == "pause" and step.action in paused
    ]
    return hash(
        (
            frozenset(statuses_at(execution, end).items()),
            frozenset((name, min(times, 3)) for name, times in done.items()),
            tuple(pauses),
            tuple(step.then == "pause" for step in schedule[:steps] if step.then),
        )
    )
