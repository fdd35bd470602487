"""A history for people to read: a line for each hop and report, in the order that was judged."""

from collections import Counter
from collections.abc import Iterator

from .judging.judge import Case
from .judging.rounds import Placing
from .model.history import LogRow, StoredReport
from .reading.values import shown

MOST_LINES = 60
_CONTEXT = 5


def timeline(case: Case) -> list[str]:
    """A long one keeps its two ends and what is round its first faults."""
    history, marks = case.history, dict[int | None, dict[str, None]]()
    for fault in case.faults:
        marks.setdefault(fault.event, {})[fault.rule] = None
    events = [*_events(case), (None, f"now {history.status}" if history.status else "")]
    lines = [
        f"{text}  <- {', '.join(marks[event])}" if event in marks else text
        for event, text in events
        if text
    ]
    if len(lines) <= MOST_LINES:
        return lines
    faulty = [at for at, (event, _) in enumerate(events) if event in marks][:3]
    centres = [0, *faulty, len(lines) - 1]
    kept = {at for centre in centres for at in range(centre - _CONTEXT, centre + _CONTEXT + 1)}
    return [line if at in kept else "..." for at, line in enumerate(lines) if kept & {at, at - 1}]


def _events(case: Case) -> Iterator[tuple[int | None, str]]:
    hops, course = case.history.hops, case.judged.course
    reports = zip(case.history.reports, course.placings, strict=True)
    events = [
        (2 * position + 1, at, hops[at], _hop(hops[at])) for position, at in enumerate(course.order)
    ]
    listed: list[tuple[int, int, LogRow | StoredReport, str]] = [*events]
    for event, (report, placing) in enumerate(reports, len(hops)):
        listed.append((2 * placing.after, event, report, _report(report, placing)))
    stamps = {event: stamp(row) for _, event, row, _ in listed}
    width = max(map(len, stamps.values()), default=0)
    for _, event, _, text in sorted(listed, key=lambda each: each[:2]):
        yield event, f"{stamps[event]:{width}}  {text}"


def stamp(row: LogRow | StoredReport) -> str:
    return shown(row.time) if row.seq is None else f"{shown(row.time)} #{row.seq}"


def _hop(hop: LogRow) -> str:
    return f"{hop.move.source or '(new)'} -> {hop.move.target} by {hop.actor or '(nobody)'}"


def _report(report: StoredReport, placing: Placing) -> str:
    outcomes = Counter(entry["outcome"] or "blank" for entry in report.verdicts or ())
    tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    tally = "unreadable" if report.verdicts is None else tally or "no verdicts"
    judged = {None: "an ended round", 0: "no round"}.get(placing.round, f"round {placing.round}")
    return f"report {'?' if report.attempt is None else report.attempt}, of {judged}: {tally}"
