"""Holds every rule against one history."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from ...core.registry import require_whole
from ...core.results import Breach
from ...core.rules import rules_of
from ...machine.history import on_history
from ..model.history import History
from .course import Course, Event, Standard
from .rules import on_course, on_rows
from .shape import Shape
from .stays import on_stay

require_whole(rules_of("audit"), on_history, on_course, on_rows, on_stay)


class RowFault(NamedTuple):
    rule: str
    breach: Breach
    event: Event
    leap: tuple[str, str] | None = None  # the change at fault, if no row records it


@dataclass(frozen=True, slots=True, eq=False)
class JudgedShape:
    """What holds for every history of one shape."""

    course: Course
    faults: Sequence[RowFault]
    doubts: Sequence[tuple[str, Event]]  # rules that another reading of the rows would break
    witnessed: Collection[str]  # the rules that had something to judge
    entries: Sequence[tuple[int, str]]  # the first row of each stay, and its state


class Case(Struct, gc=False):
    history: History
    judged: JudgedShape
    faults: Sequence[RowFault]
    has_ties: bool


def judge(standard: Standard, shape: Shape) -> JudgedShape:
    course = Course(standard, shape)
    faults, witnessed = _faults(course)
    broken = {fault.rule for fault in faults}
    doubts = [doubt for doubt in _doubts(course) if doubt[0] not in broken]
    entries: list[tuple[int, str]] = []
    for at, move in course.rows:
        if not entries or entries[-1][1] != move.target:
            entries.append((at, move.target))
    return JudgedShape(course, faults, doubts, witnessed, entries)


def _faults(course: Course) -> tuple[list[RowFault], set[str]]:
    """Also gives the rules that had something to judge."""
    faults, witnessed, check_hop = [], set(), course.states.check
    for at, (source, target, _) in course.hops:
        for _, rule, breach in check_hop(source, target):
            witnessed.add(rule)
            if breach:
                faults.append(RowFault(rule, breach, at))
    for event, _, leap in course.gaps:
        # A leap may stand for several hops, so all that is certain is that its source was left.
        for _, rule, breach in check_hop(*leap) if leap else ():
            if breach and rule == "terminal-has-exit":
                faults.append(RowFault(rule, breach, event, leap))
    for rule, check in on_course.items():
        for result, event in check(course):
            if result:
                witnessed.add(rule)
            if isinstance(result, Breach):
                faults.append(RowFault(rule, result, event))
    return faults, witnessed


def _doubts(course: Course) -> Iterator[tuple[str, Event]]:
    """With no `round`, the rows may be lawful only if a report is not of the round it seems."""
    unlabelled = [report for report in course.shape.reports if report.round is None]
    if course.takes_late() or (unlabelled and not course.is_whole):
        faults, _ = _faults(Course(course.standard, course.shape, plainly=True))
        yield from ((fault.rule, fault.event) for fault in faults)
    # Equal times may allow the passing report to be that of an earlier round, which lacks one.
    answered = {placing.round for placing in course.placings}
    for event, number, _ in course.completions:
        for report in unlabelled:
            window = course.moments[report.earliest : report.latest + 1]
            judged = {moment.round for moment in window if moment.stage == "EVALUATING"}
            if (
                not report.falls_short
                and number in judged
                and min(judged - answered, default=number) < number
            ):
                yield "stale-verdict", event


def row_faults(history: History) -> list[RowFault]:
    return [
        RowFault(rule, breach, event)
        for rule, check in on_rows.items()
        for breach, event in check(history)
    ]
