"""Where each report falls among a plan's hops, and which round it judged.

Rows leave two things open. A report with a hop's time may be on either side of it. And with no
`round`, a report may be the late answer of an ended round: an engine may store that, and each
round that left EVALUATING unanswered can have one. The reading that breaks fewest rules is taken.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec.structs import replace

from .shape import Filed

MOST_READINGS = 500_000
_MOST_FAULTS_BEHIND = 2


class TooTangled(Exception):
    """A history has more possible orders than can be tried."""


class Moment(NamedTuple):
    """Where a plan stands after some number of hops."""

    stage: str
    round: int  # how many have begun


class Placing(NamedTuple):
    after: int  # how many hops came before it
    round: int | None  # None: some ended round


class _Reading(NamedTuple):
    verdict: Literal["none", "passed", "short"]  # this round's last word
    unanswered: int  # ended rounds whose judge may yet answer


class _Best(NamedTuple):
    cost: tuple[int, int, int]  # reports stored when none was due, breaches, lesser oddities
    placings: "_Placings"


_Placings = tuple[Placing, "_Placings"] | None  # the last first
_Readings = dict[_Reading, _Best]


def rounds_of(
    stages: tuple[str, ...], reports: tuple[Filed, ...], plainly: bool
) -> tuple[Sequence[Moment], Sequence[Placing]]:
    moments = _moments(stages)
    return moments, _place(reports, moments, plainly) if reports else ()


def _moments(stages: Sequence[str]) -> list[Moment]:
    """Before the first hop and after each, given the stage that each enters."""
    found = [Moment("", 0)]
    for stage in stages:
        was, number = found[-1]
        found.append(Moment(stage, number + begins_round(was, stage)))
    return found


def begins_round(was: str, stage: str) -> bool:
    skipped_ahead = stage == "EVALUATING" and was not in ("INTEGRATING", "EVALUATING")
    return skipped_ahead or stage == "INTEGRATING" != was


def _place(reports: Sequence[Filed], course: Sequence[Moment], plainly: bool) -> Sequence[Placing]:
    """Placed `plainly`, no report that was stored during judging is an ended round's."""
    labels = [report.round for report in reports if report.round is not None]
    # An engine that skipped the first assembly has counted no round yet.
    is_uncounted = 0 in labels and Moment("INTEGRATING", 1) not in course
    if is_uncounted or max(labels, default=0) > course[-1].round:
        # These are not counted as we count, so they say nothing.
        reports = [replace(report, round=None) for report in reports]
    # For each number of reports placed so far, the best way to each reading.
    layer: dict[int, _Readings] = {0: {_Reading("none", 0): _Best((0, 0, 0), None)}}
    tried = 0
    unlabelled = [0, *accumulate(report.round is None for report in reversed(reports))][::-1]
    for after, moment in enumerate(course):
        if after:
            layer = {
                done: _hopped(readings, course[after - 1], moment, unlabelled[done])
                for done, readings in layer.items()
                if done == len(reports) or reports[done].latest >= after
            }
        done = min(layer)
        while done < len(reports) and reports[done].earliest <= after:
            following = layer.setdefault(done + 1, {})
            for reading, best in layer[done].items():
                for option in _filings(reading, best, reports[done], after, moment, plainly):
                    _keep(following, *option)
            done += 1
        tried += sum(map(len, layer.values()))
        if tried > MOST_READINGS:
            raise TooTangled
    placings, link = [], min(layer[len(reports)].values(), key=lambda best: best.cost).placings
    while link:
        placing, link = link
        placings.append(placing)
    return placings[::-1]


def _hopped(readings: _Readings, was: Moment, now: Moment, may_be_late: int) -> _Readings:
    moved: _Readings = {}
    for (verdict, unanswered), best in readings.items():
        if now.stage == "COMPLETED" != was.stage and verdict != "passed":
            # Of two faults, completing on a report is likelier than completing just before it.
            best = _charged(best, breaches=1, odd=verdict == "none")
        if was.stage == "EVALUATING" != now.stage and verdict != "short":
            unanswered += 1
        verdict = verdict if now.round == was.round else "none"
        _keep(moved, _Reading(verdict, min(unanswered, may_be_late)), best)
    return _undominated(moved)


def _undominated(readings: _Readings) -> _Readings:
    """A reading that costs more and allows no more late answers than another cannot win.

    One far behind the best goes too. That is never an innocent one, and keeps the work linear.
    """
    allowed = min(sum(best.cost[:2]) for best in readings.values()) + _MOST_FAULTS_BEHIND
    kept: _Readings = {}
    cheapest: dict[str, tuple[int, int, int]] = {}
    for reading, best in sorted(readings.items(), key=lambda each: -each[0].unanswered):
        if sum(best.cost[:2]) > allowed:
            continue
        if reading.verdict not in cheapest or best.cost < cheapest[reading.verdict]:
            kept[reading], cheapest[reading.verdict] = best, best.cost
    return kept


def _filings(
    reading: _Reading, best: _Best, report: Filed, after: int, now: Moment, plainly: bool
) -> Iterator[tuple[_Reading, _Best]]:
    """The ways to take a report as stored at this moment."""
    verdict, unanswered = reading
    is_due = now.stage == "EVALUATING"

    def placed(number: int | None) -> _Best:
        return _Best(best.cost, (Placing(after, number), best.placings))

    if report.round is None and unanswered and not (plainly and is_due):
        # A plan completes on its round's last word, so a late report cannot come between.
        late = _Reading("none" if verdict == "passed" and is_due else verdict, unanswered - 1)
        yield late, _charged(placed(None), odd=1)
    if report.round is not None and report.round != now.round:
        yield reading, _charged(placed(report.round), undue=report.round > now.round, odd=1)
    elif is_due or not unanswered or report.round is not None:
        own = _Reading("short" if report.falls_short else "passed", unanswered)
        is_late = report.round is not None and not is_due and now.stage != "INTEGRATING"
        undue = not is_due and not is_late
        yield (
            own,
            _charged(placed(now.round), undue=undue, breaches=verdict == "short", odd=is_late),
        )


def _charged(best: _Best, *, undue: int = 0, breaches: int = 0, odd: int = 0) -> _Best:
    cost = best.cost
    return _Best((cost[0] + undue, cost[1] + breaches, cost[2] + odd), best.placings)


def _keep(readings: _Readings, reading: _Reading, best: _Best) -> None:
    if reading not in readings or best.cost < readings[reading].cost:
        readings[reading] = best
