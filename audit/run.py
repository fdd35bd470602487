"""Audits every history of a ledger."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nsmallest

from ..core.finding import Report
from ..core.results import Breach
from ..spec.errors import CannotCheck
from .job import AuditJob
from .judging.judge import Case, RowFault
from .judging.rounds import TooTangled
from .judging.stays import Overrun, Stay, Stays, on_stay
from .ledger import Ledger, open_ledger
from .model.history import History, Instant
from .reading.times import shown
from .result import AuditResult
from .since import forgiven, is_older
from .tally import Tally


def audit(job: AuditJob) -> Report[AuditResult]:
    since = job.since()
    with open_ledger(job) as ledger:
        tally = Tally(ledger, job.ignored)
        machines = {name: standard.states for name, standard in ledger.standards.items()}
        stays = {name: Stays(machines[name], each) for name, each in job.limits(machines).items()}
        tally.add_unread(ledger.unread())
        for history in ledger.histories():
            if (case := take(ledger, tally, history, since)) and history.hops:
                stays[history.kind].add(history, case.judged.entries)
        for name, each in stays.items():
            _judge_stays(ledger, tally, name, each, since)
        report, empty = tally.report(since), list(_empty_logs(ledger, tally, since))
        if empty and not (tally.rows.total() or report.findings or report.unchecked):
            raise CannotCheck("\n".join(empty))
        return replace(report, unchecked=[*report.unchecked, *empty])


def take(ledger: Ledger, tally: Tally, history: History, since: Instant | None) -> Case | None:
    """A history that runs across `since` is judged whole, and answers for its later part."""
    is_past = since is not None and is_older(history, since)
    try:
        case = ledger.case(history)
    except TooTangled:
        if not is_past:
            columns = "`seq` and `round`" if history.reports else "`seq`"
            ledger.give_up(history.id, f"its rows allow too many orders; add {columns}")
        return None
    faults, doubts = case.faults, case.judged.doubts
    if since is not None and (faults or doubts):
        old = forgiven(case, since)
        faults = [fault for fault in faults if fault.event not in old]
        doubts = [(rule, event) for rule, event in doubts if event not in old]
    if is_past:
        tally.left_out[history.kind] += 1
    else:
        tally.add_case(case)
    if faults or doubts:
        tally.add_faults(case, faults, {rule for rule, _ in doubts})
    return case


def _judge_stays(
    ledger: Ledger, tally: Tally, name: str, stays: Stays, since: Instant | None
) -> None:
    """The log's clock is known only at its end, so the histories at fault are read again."""

    def overdue() -> Iterator[tuple[str, Breach, Stay]]:
        for stay in stays.open():
            for rule, check in on_stay.items():
                tally.witnesses[name][rule] += 1
                is_recent = since is None or stay.entered + stay.allowance.seconds >= since
                if isinstance(breach := check(stay), Breach) and is_recent:
                    tally.count(rule, is_error=isinstance(breach, Overrun))
                    yield rule, breach, stay

    def urgency(found: tuple[str, Breach, Stay]) -> tuple[bool, Instant]:
        return not isinstance(found[1], Overrun), found[2].entered

    told = nsmallest(ledger.options.most_findings, overdue(), key=urgency)
    faults = {stay.id: (rule, breach) for rule, breach, stay in told}
    for history in ledger.histories(list(faults)) if faults else ():
        if history.kind == name:
            case = ledger.case(history)
            tally.show(case, [RowFault(*faults[history.id], case.judged.entries[-1][0])])


def _empty_logs(ledger: Ledger, tally: Tally, since: Instant | None) -> Iterator[str]:
    layout = ledger.layout
    logs = [([name], each, "history", "row") for name, each in layout.histories.items()]
    if layout.transitions:
        logs.append((["plan", "project"], layout.transitions, "ledger", "plan or project"))
    for names, relation, noun, lacking in logs:
        if not any(tally.rows[name] for name in names):
            problem = f"the {noun} is empty: no {lacking} in {relation.label}"
            if any(tally.left_out[name] for name in names):
                problem = f"no {noun} row since {shown(since)} in {relation.label}"
            yield f"{ledger.source.name}: {problem}"
