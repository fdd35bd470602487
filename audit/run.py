"""Audits every history of a ledger."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nsmallest

from ..core.finding import Report
from ..core.results import Breach
from ..spec.errors import CannotCheck
from .job import AuditJob
from .judging.judge import RowFault
from .judging.stays import Overrun, Stay, Stays, on_stay
from .ledger import Ledger, open_ledger
from .model.history import Instant
from .reading.times import shown
from .result import AuditResult
from .tally import AuditTally


def audit(job: AuditJob) -> Report[AuditResult]:
    since = job.since()
    with open_ledger(job) as ledger:
        tally = AuditTally(ledger, job.ignored, since)
        machines = {name: standard.states for name, standard in ledger.standards.items()}
        stays = {name: Stays(machines[name], each) for name, each in job.limits(machines).items()}
        for history in ledger.histories():
            if (case := tally.take(history)) and history.hops:
                stays[history.kind].add(history, case.judged.entries)
        for name, each in stays.items():
            _judge_stays(ledger, tally, name, each)
        report, empty = tally.report(), list(_empty_logs(ledger, tally))
        if empty and not (tally.rows.total() or report.findings or report.unchecked):
            raise CannotCheck("\n".join(empty))
        return replace(report, unchecked=[*report.unchecked, *empty])


def _judge_stays(ledger: Ledger, tally: AuditTally, name: str, stays: Stays) -> None:
    """The log's clock is known only at its end, so the histories at fault are read again."""
    since = tally.since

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


def _empty_logs(ledger: Ledger, tally: AuditTally) -> Iterator[str]:
    layout = ledger.layout
    logs = [([name], each, "history", "row") for name, each in layout.histories.items()]
    if layout.transitions:
        logs.append((["plan", "project"], layout.transitions, "ledger", "plan or project"))
    for names, relation, noun, lacking in logs:
        if not any(tally.rows[name] for name in names):
            problem = f"the {noun} is empty: no {lacking} in {relation.label}"
            if any(tally.left_out[name] for name in names):
                problem = f"no {noun} row since {shown(tally.since)} in {relation.label}"
            yield f"{ledger.source.name}: {problem}"
