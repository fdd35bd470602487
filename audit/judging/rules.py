"""The rules that `audit` holds beside those of `machine/history.py`."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from operator import attrgetter

from ...core.registry import Registry
from ...core.results import Breach, Result
from ...machine import records
from ...machine.verdicts import malformation_of
from ..model.history import History
from .course import Course, Event

_SEQ, _ATTEMPT = attrgetter("seq"), attrgetter("attempt")

Rulings = Iterator[tuple[Result, Event]]
Breaches = Iterator[tuple[Breach, Event]]

# Judged once for all the histories of one shape.
on_course: Registry[Callable[[Course], Rulings]] = Registry()
# These need a history's own texts and numbers. One with no report and no flaw is spared them.
on_rows: Registry[Callable[[History], Breaches]] = Registry()


@on_course("ledger-gap")
def ledger_gap(course: Course) -> Rulings:
    for at, (source, target, actor) in course.hops if course.standard.is_ledger else ():
        if not actor and (breach := records.missing_actor(source or None, target, actor)):
            yield breach, at
    yield course.has_links, None
    yield from ((gap.breach, gap.event) for gap in course.gaps)
    yield from ((records.falling_seq(seq, seq) or True, at) for at, seq in course.shape.shared_seqs)


@on_course("sole-writer")
def sole_writer(course: Course) -> Rulings:
    for at, (source, target, actor) in course.hops if course.standard.actors else ():
        if course.states.completes(source, target):
            result = records.sole_writer(actor, course.standard.actors)
            if isinstance(result, Breach) and not course.standard.is_ledger:
                result = Breach(f"only those in `actors` store {target}", result.happened)
            yield result, at


@on_course("missing-verdict")
def missing_verdict(course: Course) -> Rulings:
    for event, _, first in course.completions:
        stored_later = len(first) < len(course.placings)
        yield records.missing_verdict(course.shape.has_criteria, first, stored_later), event


@on_course("partial-pass")
def partial_pass(course: Course) -> Rulings:
    for event, in_a_round, first in course.completions:
        if own := [each.passes for each in first if each.is_this_rounds]:
            yield (own[-1] if in_a_round else any(own)) or records.PARTIAL_PASS, event


@on_course("stale-verdict")
def stale_verdict(course: Course) -> Rulings:
    for event, in_a_round, first in course.completions:
        if in_a_round:
            passed = any(each.passes and not each.is_this_rounds for each in first)
            yield records.stale_completion(passed, first) or True, event


@on_course("verdict-shopping")
def verdict_shopping(course: Course) -> Rulings:
    closed: set[int] = set()
    placed = zip(course.shape.reports, course.placings, strict=True)
    for event, (report, placing) in enumerate(placed, len(course.rows)):
        # Where rows are missing, only the stored label tells a report's round.
        number = placing.round if course.is_whole else report.round
        if number in closed:
            yield records.VERDICT_SHOPPING, event
        elif report.falls_short and number is not None:
            closed.add(number)
            yield True, event


@on_rows("verdict-coverage")
def verdict_coverage(history: History) -> Breaches:
    for event, report in enumerate(history.reports, len(history.hops)):
        if report.verdicts is None or history.criteria is None:
            continue
        if problem := malformation_of(report.verdicts, history.criteria):
            happened = f"report {report.attempt} is malformed: {problem}"
            yield Breach("a malformed verdict is refused", happened), event


@on_rows("report-lost")
def report_lost(history: History) -> Breaches:
    reports, first = history.reports, len(history.hops)
    attempts = list(map(_ATTEMPT, reports))
    if None not in attempts and (breach := records.miscounted(attempts)):
        # A fault lies where the count jumps, and not in all the reports that follow on from it.
        for event, (previous, attempt) in enumerate(pairwise([0, *attempts]), first):
            if attempt != previous + 1:
                yield breach, event
    seqs = set(map(_SEQ, history.hops))
    for event, report in enumerate(reports, first):
        if report.seq in seqs and report.seq is not None and None not in seqs:
            due = "seq rises with every row and report"
            yield Breach(due, f"a report shares seq {report.seq} with another row"), event
        seqs.add(report.seq)


@on_rows("malformed-row")
def malformed_row(history: History) -> Breaches:
    for event, flaw in enumerate(history.flaws, len(history.hops) + len(history.reports)):
        yield Breach("every row can be read", flaw.problem), event
