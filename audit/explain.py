"""The evidence that one plan was delivered, or why it was not."""

from collections.abc import Collection
from dataclasses import replace

from ..core.finding import Report
from ..spec.errors import CannotCheck
from ..spec.lifecycle import PROJECT_FOLLOWS
from .findings import in_telling_order
from .job import AuditJob
from .judging.judge import Case
from .ledger import Ledger, open_ledger
from .model.history import History, LogRow, StoredReport
from .reading.surroundings import plan_details, plans_of, test_runs_of
from .reading.times import shown
from .reading.values import shortened
from .result import (
    AuditResult,
    CompletingHop,
    CountingReport,
    Criterion,
    Explanation,
    ProjectStanding,
    Sibling,
)
from .tally import AuditTally
from .timeline import Timeline


def explain(job: AuditJob, key: str) -> Report[AuditResult]:
    """Audits one entity. A plan's project is audited too, and the result has an `explanation`."""
    with open_ledger(job, test_runs=True) as ledger:
        source, layout, time_format = ledger.source, ledger.layout, job.options.time_format
        tally, key = AuditTally(ledger), key.strip()
        history = _history(ledger, {"plan", *layout.histories}, key)
        if history is None or not (history.status or history.hops or history.reports):
            plans = [plan for plan, _ in plans_of(source, layout, key)]
            hint = f"; that project's plans are {', '.join(plans)}" if plans else ""
            kinds = " or ".join(kind for kind in ledger.standards if kind != "project")
            raise CannotCheck(f"{source.name}: there is no {kinds} {shortened(key)}{hint}")
        if (case := tally.take(history)) is None:
            raise CannotCheck(ledger.unchecked[-1])
        found = _evidence(ledger, case) if case.judged.course.standard.is_ledger else None
        summary = f"the rows of {history.kind} {key}"
        if found and found.project_id:
            summary += " and its project"
            found.project = _project(ledger, tally, found.project_id)
            found.project_mirrored = _mirrored(found.stage, found.project.stage)
            found.test_runs = test_runs_of(source, layout, found.project_id, time_format)
        report = tally.report(found)
        judged = [rule for rule in report.rules if rule.result != "unsupported"]
        return replace(report, summary=summary, rules=judged, details=_timeline(case))


def _timeline(case: Case) -> list[str]:
    return Timeline(case, case.faults).around(*(fault.event for fault in case.faults[:3]))


def _history(ledger: Ledger, kinds: Collection[str], key: str) -> History | None:
    found = [each for each in ledger.histories([key]) if each.kind in kinds]
    if ledger.unchecked:
        raise CannotCheck(ledger.unchecked[-1])
    return found[0] if found else None


def _evidence(ledger: Ledger, case: Case) -> Explanation:
    """The report that counts is the last of the round in which the plan completed or stands."""
    history, course = case.history, case.judged.course
    hops = [history.hops[at] for at in course.order]
    stages = [moment.stage for moment in course.moments[1:]]
    before = stages.index("COMPLETED") if "COMPLETED" in stages else len(hops)
    number = course.moments[before].round
    placed = list(zip(history.reports, course.placings, strict=True))
    own = [each for each in placed if each[1].round == number]
    counting = [each for each in own if each[1].after <= before][-1:] or own[:1] or placed[-1:]
    project_id, generation, failure_reason = plan_details(ledger.source, ledger.layout, history.id)
    stage = course.states.stage(history.status or (hops[-1].move.target if hops else ""))
    is_sound = course.standard.has_reports and not (case.faults or case.judged.doubts)
    found = Explanation(
        plan=history.id,
        status=history.status,
        project_id=project_id,
        generation=generation,
        failure_reason=failure_reason,
        stage=stage,
        round=number,
        since=shown(hops[-1].time) if hops else None,
        left=hops[-1].move.source or None if hops else None,
        moved_by=hops[-1].actor if hops else None,
        criteria=[Criterion(each) for each in history.criteria or ()],
        timeline=_timeline(case),
        broken=list(dict.fromkeys(fault.rule for fault in in_telling_order(case.faults))),
        project_mirrored=None,
        reports_read=course.standard.has_reports,
        doubted=sorted({rule for rule, _ in case.judged.doubts}),
        delivered=stage == "COMPLETED" and is_sound,
    )
    for report, placing in counting:
        is_own = placing.round == number
        found.report = CountingReport(report.attempt, shown(report.time), report.seq, is_own)
        judged = [Criterion(**entry) for entry in report.verdicts or ()]
        named = {entry.criterion for entry in judged}
        found.criteria = judged + [each for each in found.criteria if each.criterion not in named]
    for hop in hops[before : before + 1]:
        found.completion = CompletingHop(
            hop.move.source,
            hop.actor,
            hop.move.actor in course.standard.actors,
            shown(hop.time),
            hop.seq,
            report_first=any(placing.after <= before for _, placing in counting),
            order_assumed=any(_tie(report, hop) for report, _ in counting),
        )
    return found


def _tie(report: StoredReport, hop: LogRow) -> bool:
    times = (report.time, hop.time)
    return None in (report.seq, hop.seq) and (report.time == hop.time or None in times)


def _project(ledger: Ledger, tally: AuditTally, project_id: str) -> ProjectStanding:
    generations = dict(plans_of(ledger.source, ledger.layout, project_id))
    plans = [each for each in ledger.histories(list(generations)) if each.kind == "plan"]
    plans.sort(key=_birth)
    project = ProjectStanding(
        project_id, [Sibling(p.id, p.status, generations[p.id]) for p in plans]
    )
    history = _history(ledger, ["project"], project_id)
    if history and (case := tally.take(history)):
        last = history.hops[case.judged.course.order[-1]] if history.hops else None
        project.status = history.status or (last.move.target if last else None)
        project.stage = ledger.standards["project"].states.stage(project.status or "")
        project.since = shown(last.time) if last else None
    return project


def _mirrored(plan: str, project: str | None) -> bool | None:
    """None if the project is unknown, or is not bound to follow this plan."""
    due = next((due for stage, due in PROJECT_FOLLOWS.items() if stage == plan), None)
    if not project or due is None or (project, due) == ("CANCELLED", "FAILED"):
        return None
    return project == due


def _birth(plan: History) -> tuple[float, float, bool]:
    """Plans that began in one instant: the one that was superseded is the older."""
    time = min((hop.time for hop in plan.hops if hop.time is not None), default=0)
    seq = min((hop.seq for hop in plan.hops if hop.seq is not None), default=0)
    return time, seq, plan.status != "SUPERSEDED"
