"""Audits every plan and project of a ledger."""

from ..core.finding import Report
from ..spec.errors import CannotCheck
from .findings import MALFORMED, row_of, unread_findings
from .history import History
from .judging.rounds import TooTangled
from .judging.rules import Fault
from .ledger import Case, Ledger, Settings, open_ledger
from .reading.values import Instant, instant, shown
from .tally import Tally


def audit(settings: Settings) -> Report:
    since = _since(settings)
    with open_ledger(settings) as ledger:
        tally = Tally(ledger)
        tally.add_findings(unread_findings(ledger))
        older = undated = 0
        for history in ledger.histories():
            if since is None:
                take(ledger, tally, history, None)
            elif (latest := _latest(ledger, history)) is None and not history.flaws:
                undated += 1
            elif latest is None or latest >= since:
                take(ledger, tally, history, since)
            else:
                older += 1
        if since is None:
            report = tally.report()
        else:
            left = f"{older:,} older" + f" and {undated:,} undated" * bool(undated)
            remark = f"since {shown(since)}, leaving out {left} plans and projects"
            report = tally.report([remark], since=shown(since), left_out=older + undated)
        if not tally.hops and (since is None or not report.findings) and not ledger.unchecked:
            _refuse_empty(ledger, report, since, older)
        return report


def _refuse_empty(ledger: Ledger, report: Report, since: Instant | None, older: int) -> None:
    if older:
        raise CannotCheck(f"{ledger.source.name}: no ledger row since {shown(since)}")
    if not any(finding.rule == MALFORMED for finding in report.findings):
        table = ledger.layout.transitions.label
        raise CannotCheck(
            f"{ledger.source.name}: the ledger is empty: no plan or project in {table}"
        )


def take(ledger: Ledger, tally: Tally, history: History, since: Instant | None) -> Case | None:
    """A history that runs across `since` is judged whole, and answers for its later part."""
    if history.flaws:
        flaws = [f for f in history.flaws if since is None or f.time is None or f.time >= since]
        tally.add_flaws(history, flaws)
        if not (history.row or history.hops or history.reports):
            return None
    try:
        case = ledger.case(history)
    except TooTangled:
        ledger.give_up(history.id, "its rows allow too many orders; add `seq` and `round`")
        return None
    faults = case.faults
    if faults and since is not None:
        faults = [fault for fault in faults if _is_recent(ledger, history, fault, since)]
    tally.add_case(case, faults)
    return case


def _is_recent(ledger: Ledger, history: History, fault: Fault, since: Instant) -> bool:
    row = None if fault.event is None else row_of(history, fault)
    time = ledger.reader.time_of(row) if row else None
    return time is None or time >= since


def _latest(ledger: Ledger, history: History) -> Instant | None:
    times = [hop.time for hop in history.hops] + [report.time for report in history.reports]
    times += [flaw.time for flaw in history.flaws]
    if history.row and history.row[6] is not None:
        times.append(ledger.reader.time_of(history.row))
    return max((time for time in times if time is not None), default=None)


def _since(settings: Settings) -> Instant | None:
    since = settings.options.since
    try:
        return None if since is None else instant(since)
    except ValueError:
        raise CannotCheck(f"since: {since!r} is not a time such as 2026-03-01T09:00Z") from None
