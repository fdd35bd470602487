"""Holds every rule against one history."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ...core.registry import require_whole
from ...core.results import Breach, Ruling
from ...core.rules import rules_of
from ...machine.history import on_history
from ..model.history import History
from .course import Course, Event, Standard
from .rules import on_course, on_rows
from .shape import Shape

require_whole(rules_of("audit"), on_history, on_course, on_rows)


class Fault(NamedTuple):
    rule: str
    breach: Breach
    event: Event


class Judged(NamedTuple):
    course: Course
    faults: Sequence[Fault]
    marks: frozenset[str]  # the rules that had something to judge, and the stages reached
    takes_late: bool  # whether a report with no round was read as an ended round's


class Case(Struct, gc=False):
    history: History
    judged: Judged
    faults: Sequence[Fault]
    has_ties: bool


def judge(standard: Standard, shape: Shape) -> Judged:
    course, stages = Course(standard, shape), standard.stages
    rulings = list(_rulings(course))
    faults = [Fault(rule, ruling, at) for rule, ruling, at in rulings if isinstance(ruling, Breach)]
    marks = {rule for rule, ruling, _ in rulings if ruling}
    if stages.kind == "plan":
        states = {state for move in shape.moves for state in move[:2]} | {shape.status or ""}
        marks |= {stages.stage(state) for state in states if stages.knows(state)}
    late = (each.after for each in course.placings if each.round is None)
    takes_late = any(course.moments[after].stage == "EVALUATING" for after in late)
    return Judged(course, faults, frozenset(marks), takes_late)


def _rulings(course: Course) -> Iterator[tuple[str, Ruling, Event]]:
    for at, move in course.hops:
        for _, rule, breach in course.stages.check(move.source, move.target):
            yield rule, breach or True, at
    for event, _, leap in course.links:
        # A leap may stand for several hops, so all that is certain is that its source was left.
        for _, rule, breach in course.stages.check(*leap) if leap else ():
            if breach and rule == "terminal-has-exit":
                yield rule, breach, event
    for rule, check in on_course.items():
        for ruling, event in check(course):
            yield rule, ruling, event


def row_faults(history: History) -> list[Fault]:
    return [
        Fault(rule, ruling, event)
        for rule, check in on_rows.items()
        for ruling, event in check(history)
        if isinstance(ruling, Breach)
    ]
