"""`audit --explain` for people. It says no more than the rows show."""

from collections.abc import Iterator
from dataclasses import replace

from ...audit.reading.times import instant
from ...audit.result import AuditResult, CompletingHop, CountingReport, Explanation
from ...core.finding import Report
from ...machine.verdicts import falls_short


def with_explanation(report: Report[AuditResult]) -> Report[AuditResult]:
    if not report.result or not (plan := report.result.explanation):
        return report
    plan.reason = _reason(plan)
    verdict = "was delivered" if plan.delivered else "was not delivered"
    if plan.stage == "COMPLETED" and not plan.delivered:
        verdict = "cannot be shown to be delivered"
    sections = {
        "Criteria": _criteria(plan),
        "Completion": _completion(plan),
        "Project": _project(plan),
        "Test runs, newest first": _test_runs(plan),
        "Timeline": plan.timeline,
    }
    lines = [f"Plan {plan.plan} ({plan.status or 'gone'}) {verdict}: {plan.reason}."]
    for heading, section in sections.items():
        if body := list(section):
            lines += ["", heading, *(f"  {line}" for line in body)]
    return replace(report, details=lines)


def _reason(plan: Explanation) -> str:
    match plan.stage:
        case "COMPLETED" if plan.delivered:
            return "each criterion was met, with evidence, before it completed"
        case "COMPLETED" if plan.broken:
            return f"it is marked {plan.status}, but its rows break {', '.join(plan.broken)}"
        case "COMPLETED" if plan.doubted:
            return f"the rows cannot tell whether it broke {', '.join(plan.doubted)}"
        case "COMPLETED":
            return f"it is marked {plan.status}, but no reports were read to bear that out"
        case "PENDING_REVIEW":
            return "it waits for a person to approve it"
        case "EXECUTING" if plan.round:
            return f"an item regressed after round {plan.round}, and not all are done again"
        case "EXECUTING":
            return "not all of its items are done, so the tail has not begun"
        case "INTEGRATING":
            return f"parked: no assembly has passed its review gate{_last_test_run(plan)}"
        case "EVALUATING":
            return f"parked: {_unjudged(plan)}"
        case "REJECTED" | "SUPERSEDED" | "FAILED":
            return _ending(plan)
    return f"{plan.status or 'its status'} is no stage of the lifecycle"


def _ending(plan: Explanation) -> str:
    cause = plan.failure_reason or _shortfall(plan)
    if not cause and plan.left == "INTEGRATING":
        cause = "no assembly had passed its review gate"
    ended = f"{plan.moved_by or '(nobody)'} ended it in {plan.left} at {plan.since}"
    return (ended if plan.left else "it has ended") + (f": {cause}" if cause else "")


def _last_test_run(plan: Explanation) -> str:
    if not isinstance(runs := plan.test_runs, list):
        return ""
    try:
        if not runs or instant(runs[0].time) < instant(plan.since):
            return "; no test run has been recorded in this round"
    except ValueError:
        return ""
    result = {True: "passed", False: "failed", None: "has no result"}[runs[0].passed]
    return f"; the newest test run {result}: {runs[0].command}"


def _shortfall(plan: Explanation) -> str | None:
    if not (plan.report and plan.report.of_this_round):
        return None
    short = [each for each in plan.criteria if falls_short([each.outcome])]
    named = ", ".join(f"{each.criterion!r} {each.outcome}" for each in short)
    return f"report {plan.report.attempt} found {named}" if short else None


def _unjudged(plan: Explanation) -> str:
    if not plan.reports_read:
        return "it waits for a verdict, and no reports were read"
    if not plan.criteria:
        return "its objective has no criteria to judge, so it must be replanned or cancelled"
    if not (plan.report and plan.report.of_this_round):
        return "this round has no report: the judge is still at work, unwired or out of attempts"
    if shortfall := _shortfall(plan):
        return f"{shortfall}, so it waits for a replan or a decision"
    return f"report {plan.report.attempt} is stored, but the hop to COMPLETED was not written"


def _when(row: CompletingHop | CountingReport) -> str:
    return row.time if row.seq is None else f"{row.time} #{row.seq}"


def _criteria(plan: Explanation) -> Iterator[str]:
    if report := plan.report:
        stale = "" if report.of_this_round else ", which is not of this round"
        yield f"as judged in report {report.attempt}{stale}"
    for entry in plan.criteria:
        yield f"{entry.outcome or 'unjudged':9}{entry.criterion}"
        if entry.evidence is not None:
            yield f"{'':9}evidence: {entry.evidence.strip() or '(none)'}"


def _completion(plan: Explanation) -> Iterator[str]:
    if not (hop := plan.completion):
        return
    yield f"hop      from {hop.source or '(new)'} at {_when(hop)}"
    whose = "the evaluate stage" if hop.actor_allowed else "which is not the evaluate stage"
    yield f"actor    {hop.actor or '(nobody)'}, {whose}"
    order = "before the hop" if hop.report_first else "after the hop"
    if hop.order_assumed:
        order = f"taken as {order}, though the times cannot tell"
    yield f"report   stored at {_when(plan.report)}, {order}" if plan.report else "report   none"


def _project(plan: Explanation) -> Iterator[str]:
    if not (project := plan.project):
        yield "not known, as the plan has no project_id"
        return
    follows = {
        True: ", which mirrors the plan",
        False: ", which does not mirror the plan",
        None: "",
    }
    status = f"is {project.status}" if project.status else "has no rows"
    yield f"{project.id} {status}{follows[plan.project_mirrored]}"
    for each in project.plans if len(project.plans) > 1 else ():
        generation = "" if each.generation is None else f", generation {each.generation}"
        yield f"plan {each.id}: {each.status}{generation}"


def _test_runs(plan: Explanation) -> Iterator[str]:
    if plan.test_runs == []:
        yield "none recorded"
    for run in plan.test_runs if isinstance(plan.test_runs, list) else ():
        result = {True: "passed", False: "failed", None: "?"}[run.passed]
        yield f"{run.time}  {result}  {run.task}: {run.command}"
