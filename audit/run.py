"""Audits every history of a ledger."""

from ..core.finding import Report
from ..spec.errors import CannotCheck
from .findings import MALFORMED
from .judging.judge import Case
from .judging.rounds import TooTangled
from .ledger import AuditJob, Ledger, open_ledger
from .model.history import History, Instant
from .reading.values import instant, shown
from .result import AuditResult
from .tally import Tally


def audit(job: AuditJob) -> Report[AuditResult]:
    since = _since(job)
    with open_ledger(job) as ledger:
        tally, older, undated = Tally(ledger), 0, 0
        for history in ledger.histories():
            if since is None:
                take(ledger, tally, history, None)
            elif (latest := _latest(history)) is None and not history.flaws:
                undated += 1
            elif latest is None or latest >= since:
                take(ledger, tally, history, since)
            else:
                older += 1
        if since is None:
            report = tally.report()
        else:
            left = f"{older:,} older" + (f" and {undated:,} undated" if undated else "")
            remark = f"since {shown(since)}, leaving out {left} plans and projects"
            report = tally.report([remark], since=shown(since), left_out=older + undated)
        if not tally.hops and (since is None or not report.findings) and not ledger.unchecked:
            if older:
                raise CannotCheck(f"{ledger.source.name}: no ledger row since {shown(since)}")
            if not any(finding.rule == MALFORMED for finding in report.findings):
                empty = f"no plan or project in {ledger.layout.transitions.label}"
                raise CannotCheck(f"{ledger.source.name}: the ledger is empty: {empty}")
        return report


def take(ledger: Ledger, tally: Tally, history: History, since: Instant | None) -> Case | None:
    """A history that runs across `since` is judged whole, and answers for its later part."""
    try:
        case = ledger.case(history)
    except TooTangled:
        ledger.give_up(history.id, "its rows allow too many orders; add `seq` and `round`")
        return None
    faults = case.faults
    if faults and since is not None:
        old = {at for at, each in enumerate(history.events()) if (each.time or since) < since}
        faults = [fault for fault in faults if fault.event not in old]
    tally.add_case(case, faults)
    return case


def _latest(history: History) -> Instant | None:
    times = [history.updated, *(event.time for event in history.events())]
    return max((time for time in times if time is not None), default=None)


def _since(job: AuditJob) -> Instant | None:
    since = job.options.since
    try:
        return None if since is None else instant(since)
    except ValueError:
        raise CannotCheck(f"since: {since!r} is not a time such as 2026-03-01T09:00Z") from None
