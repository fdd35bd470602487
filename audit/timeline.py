"""A history for people to read: a line for each hop and report, in the order that was judged."""

from collections import Counter
from collections.abc import Iterator, Sequence

from .judging.course import Event
from .judging.judge import Case, RowFault
from .judging.rounds import Placing
from .model.history import LogRow, StoredReport
from .reading.times import shown

MOST_LINES = 60
_CONTEXT = 5


class Timeline:
    def __init__(self, case: Case, faults: Sequence[RowFault]) -> None:
        marks: dict[Event, dict[str, None]] = {}
        for fault in faults:
            marks.setdefault(fault.event, {})[fault.rule] = None
        # A row that only repeats the status has no line, unless it is at fault.
        kept = {*marks, *(at for at, _ in (*case.judged.course.hops, *case.judged.entries))}
        events = list(_events(case, kept))
        if case.history.status:
            events.append((None, f"now {case.history.status}"))
        self._lines = [
            f"{text}  <- {', '.join(marks[event])}" if event in marks else text
            for event, text in events
        ]
        self._positions = {event: at for at, (event, _) in enumerate(events)}

    def around(self, *events: Event) -> list[str]:
        """A long one keeps its two ends and what is round these events."""
        lines = self._lines
        if len(lines) <= MOST_LINES:
            return lines
        centres = [0, *(self._positions.get(event, 0) for event in events), len(lines) - 1]
        kept = {at for centre in centres for at in range(centre - _CONTEXT, centre + _CONTEXT + 1)}
        told = sorted(at for at in kept | {at + 1 for at in kept} if 0 <= at < len(lines))
        return [lines[at] if at in kept else "..." for at in told]


def _events(case: Case, kept: set[Event]) -> Iterator[tuple[Event, str]]:
    rows, course = case.history.hops, case.judged.course
    listed: list[tuple[int, int, LogRow | StoredReport, str]] = []
    for position, (at, (source, target, _)) in enumerate(course.rows):
        if at in kept:
            actor = rows[at].actor or ("(nobody)" if course.standard.is_ledger else "")
            hop = f"{source or '(new)'} -> {target}"
            listed.append((2 * position + 1, at, rows[at], f"{hop} by {actor}" if actor else hop))
    reports = zip(case.history.reports, course.placings, strict=True)
    for event, (report, placing) in enumerate(reports, len(rows)):
        listed.append((2 * placing.after, event, report, _report(report, placing)))
    stamps = {event: _stamp(row) for _, event, row, _ in listed}
    width = max(map(len, stamps.values()), default=0)
    for _, event, _, text in sorted(listed, key=lambda each: each[:2]):
        yield event, f"{stamps[event]:{width}}  {text}"


def _stamp(row: LogRow | StoredReport) -> str:
    return shown(row.time) if row.seq is None else f"{shown(row.time)} #{row.seq}"


def _report(report: StoredReport, placing: Placing) -> str:
    outcomes = Counter(entry["outcome"] or "blank" for entry in report.verdicts or ())
    tally = ", ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
    tally = "unreadable" if report.verdicts is None else tally or "no verdicts"
    judged = {None: "an ended round", 0: "no round"}.get(placing.round, f"round {placing.round}")
    return f"report {'?' if report.attempt is None else report.attempt}, of {judged}: {tally}"
