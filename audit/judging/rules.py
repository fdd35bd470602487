"""Gathers the facts of a history for the rules in `lifecycle/rules/records.py`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...core.results import Breach, Ruling
from ...machine import records
from ...machine.verdicts import malformation_of
from ..history import UNREADABLE, History, Move
from ..machine import Machine
from .chain import innocent_order
from .rounds import Moment, Placing, moments, place
from .shape import Filed, Shape


@dataclass(frozen=True, eq=False)
class Standard:
    """What one kind of entity is held to."""

    machine: Machine
    actors: tuple[str, ...]
    has_table: bool  # of current statuses
    has_reports: bool
    creation_rows: bool


class Fault(NamedTuple):
    rule: str
    breach: Breach
    event: int | None  # a position among the sorted hops and then reports; None for the status
    about_subject: bool = False  # whether what happened is told without its subject


class Judged(NamedTuple):
    order: Sequence[int]  # of the hops
    placings: Sequence[Placing]
    course: Sequence[Moment]
    faults: Sequence[Fault]
    marks: frozenset[str]  # the rules that had something to judge, and the stages reached
    takes_late: bool  # whether a report with no round was read as an ended round's


_Rulings = Iterator[tuple[str, Ruling | None, int | None]]


def judge(standard: Standard, shape: Shape) -> Judged:
    machine = standard.machine
    order = innocent_order(shape.moves, shape.ties, machine)
    hops = [(at, shape.moves[at]) for at in order]
    course = moments([machine.stage(move.to) for _, move in hops])
    placings = place(shape.reports, course) if shape.reports else []
    links = [] if shape.lost_hops else list(_links(standard, shape, hops))
    on_hops = [*_edges(standard, hops), *links]
    is_whole = not shape.lost_hops and all(not isinstance(each[1], Breach) for each in links)
    if (
        hops
        and hops[0][1].origin
        and (None, machine.listed(hops[0][1].origin)) not in machine.edges
    ):
        is_whole = False  # the ledger began in mid-course, so rounds cannot be counted
    on_rounds = []
    if machine.kind == "plan":
        on_rounds = list(_completion(standard, shape, hops, course, placings, is_whole))
        on_rounds += _shopping(shape, placings) if is_whole else ()
    faults = [
        Fault(rule, ruling, event, rulings is on_hops)
        for rulings in (on_hops, on_rounds)
        for rule, ruling, event in rulings
        if isinstance(ruling, Breach)
    ]
    marks = {rule for rule, ruling, _ in (*on_hops, *on_rounds) if ruling is not False}
    if machine.kind == "plan":
        states = {state for move in shape.moves for state in move[:2]} | {shape.status or ""}
        marks |= {machine.stage(state) for state in states if machine.knows(state)}
    late = any(each.round is None and course[each.after].stage == "EVALUATING" for each in placings)
    return Judged(order, placings, course, faults, frozenset(marks), late)


def _completes(machine: Machine, move: Move) -> bool:
    return machine.stage(move.to) == "COMPLETED" != machine.stage(move.origin)


def _edges(standard: Standard, hops: Sequence[tuple[int, Move]]) -> _Rulings:
    machine = standard.machine
    for at, move in hops:
        origin, to = machine.listed(move.origin) or None, machine.listed(move.to)
        yield "ledger-gap", records.missing_actor(move.origin or None, move.to, move.actor), at
        if origin == to and move.origin != move.to:  # two states of one stage
            continue
        yield "forbidden-edge", records.forbidden_edge(origin, to, machine.edges), at
        if _completes(machine, move):
            yield "single-predecessor", records.single_predecessor(origin, to, machine.way_in), at
        if origin and origin in machine.terminal:
            yield "terminal-has-exit", records.terminal_has_exit(origin, to), at
        elif to in machine.terminal:
            yield "terminal-has-exit", True, at


def _links(standard: Standard, shape: Shape, hops: Sequence[tuple[int, Move]]) -> _Rulings:
    machine, status, ties = standard.machine, shape.status, set(shape.ties)
    reached = None if standard.creation_rows or not hops else hops[0][1].origin or None
    in_doubt = False  # once rows of one time do not chain, which came last is a guess
    for position, (at, move) in enumerate(hops):
        origin = move.origin or None
        if origin == move.to == reached and machine.own and (origin, origin) in machine.edges:
            continue
        breach = records.broken_link(reached, origin, move.to)
        in_doubt = in_doubt or bool(breach and not ties.isdisjoint((position, position + 1)))
        yield "ledger-gap", breach, at
        if breach and not in_doubt:
            yield from _revival(machine, reached, move.to, at)
        reached = move.to
    if not standard.has_table or status == UNREADABLE:
        return
    if (
        not (hops or standard.creation_rows)
        and (None, machine.listed(status or "")) in machine.edges
    ):
        return
    if status is None and not hops:
        yield "ledger-gap", Breach("what is stored stays", "is gone, but it has reports"), None
        return
    yield "ledger-gap", records.loose_end(reached, status), None
    if status and not in_doubt:
        yield from _revival(machine, reached, status, None)


def _revival(machine: Machine, reached: str | None, later: str, at: int | None) -> _Rulings:
    if reached and (ending := machine.listed(reached)) in machine.terminal:
        yield "terminal-has-exit", records.terminal_has_exit(ending, machine.listed(later)), at


def _completion(
    standard: Standard,
    shape: Shape,
    hops: Sequence[tuple[int, Move]],
    course: Sequence[Moment],
    placings: Sequence[Placing],
    is_whole: bool,
) -> _Rulings:
    machine = standard.machine
    completions: list[tuple[int, int | None]] = []
    for before, (at, move) in enumerate(hops):
        if _completes(machine, move):
            completions.append((before, at))
            yield "sole-writer", records.sole_writer(move.actor, standard.actors), at
    if not completions and machine.stage(shape.status or "") == "COMPLETED":
        completions.append((len(hops), None))
    if not standard.has_reports:
        return
    # A second completion is terminal-has-exit's, unless the team's table allows it.
    for before, event in completions[:1] + completions[1:][-1:]:
        number = course[before].round
        # Where rows are missing, rounds cannot be told apart, and every report counts.
        counts = is_whole and number > 0
        first = [
            records.Stored(not counts or placing.round == number, not report.falls_short)
            for report, placing in zip(shape.reports, placings, strict=True)
            if placing.after <= before or (not is_whole and report.earliest <= before)
        ]
        later = len(first) < len(placings)
        yield "missing-verdict", records.missing_verdict(shape.has_criteria, first, later), event
        own = [each.passes for each in first if each.is_this_rounds]
        falls_short = bool(own) and not (own[-1] if counts else any(own))
        yield "partial-pass", records.PARTIAL_PASS if falls_short else bool(own), event
        if counts:
            passed = any(each.passes and not each.is_this_rounds for each in first)
            yield "stale-verdict", records.stale_completion(passed, first), event


def _shopping(shape: Shape, placings: Sequence[Placing]) -> _Rulings:
    closed: set[int] = set()
    reports: Sequence[Filed] = shape.reports
    for event, (report, placing) in enumerate(
        zip(reports, placings, strict=True), len(shape.moves)
    ):
        if placing.round in closed:
            yield "verdict-shopping", records.VERDICT_SHOPPING, event
        elif report.falls_short and placing.round is not None:
            closed.add(placing.round)
            yield "verdict-shopping", True, event


def report_faults(history: History) -> Iterator[Fault]:
    """What only the reports' own texts and numbers show."""
    reports, first = history.reports, len(history.hops)
    attempts = []
    for event, report in enumerate(reports, first):
        attempts.append(report.attempt)
        if report.verdicts is None or history.criteria is None:
            continue
        if problem := malformation_of(report.verdicts, history.criteria):
            happened = f"report {report.attempt} is malformed: {problem}"
            yield Fault(
                "verdict-coverage", Breach("a malformed verdict is refused", happened), event
            )
    known = [attempt for attempt in attempts if attempt is not None]
    if len(known) == len(attempts) and (breach := records.miscounted(known)):
        # A fault lies where the count jumps, and not in all the reports that follow on from it.
        for event, (previous, attempt) in enumerate(pairwise([0, *known]), first):
            if attempt != previous + 1:
                yield Fault("report-lost", breach, event)


def seq_faults(history: History, shape: Shape) -> Iterator[Fault]:
    """Rows that share a seq, which only shows as a tie."""
    seen: set[int] = set()
    seqs = [hop.seq for hop in history.hops] + [report.seq for report in history.reports]
    for event, seq in enumerate(seqs):
        if seq is not None:
            if seq in seen and (breach := records.falling_seq(seq, seq)):
                yield Fault(
                    "ledger-gap" if event < len(shape.moves) else "report-lost", breach, event, True
                )
            seen.add(seq)
