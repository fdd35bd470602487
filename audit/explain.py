"""The evidence that one plan was delivered, or why it was not."""

from dataclasses import replace
from typing import Any

from ..core.finding import Report
from ..spec.errors import CannotCheck
from .account import as_lines
from .history import History, StoredReport
from .ledger import Case, Ledger, Settings, open_ledger
from .reading.histories import shortened
from .reading.surroundings import Json, plan_details, plans_of, test_runs_of
from .reading.values import shown
from .run import take
from .standing import standing_of
from .tally import Tally
from .timeline import timeline


def explain(settings: Settings, plan_id: str) -> Report:
    """Audits that plan and its project. `facts["explanation"]` holds what `details` tells."""
    with open_ledger(settings, test_runs=True) as ledger:
        tally, plan_id = Tally(ledger), plan_id.strip()
        history = _history(ledger, "plan", plan_id)
        if history is None or not (history.row or history.hops or history.reports):
            raise CannotCheck(f"{ledger.source.name}: {_no_plan(ledger, plan_id)}")
        if (case := take(ledger, tally, history, None)) is None:
            raise CannotCheck(ledger.unchecked[-1])
        details = plan_details(ledger.source, ledger.layout, plan_id)
        explanation = {"plan": plan_id, "status": history.status, **details}
        explanation |= _evidence(ledger, case)
        if project_id := details["project_id"]:
            explanation["project"] = _project(ledger, tally, project_id)
            explanation["test_runs"] = test_runs_of(
                ledger.source, ledger.layout, project_id, ledger.options.time_format
            )
        explanation |= standing_of(ledger, case, explanation)
        summary = f"the rows of plan {plan_id}" + " and its project" * bool(project_id)
        report = tally.report(explanation=explanation)
        judged = [rule for rule in report.rules if rule.result != "unsupported"]
        return replace(report, summary=summary, rules=judged, details=as_lines(explanation))


def _history(ledger: Ledger, kind: str, key: str) -> History | None:
    found = [each for each in ledger.histories([key]) if each.kind == kind]
    if ledger.unchecked:
        raise CannotCheck(ledger.unchecked[-1])
    return found[0] if found else None


def _no_plan(ledger: Ledger, key: str) -> str:
    plans = [plan for plan, _ in plans_of(ledger.source, ledger.layout, key)]
    hint = f"; that project's plans are {', '.join(plans)}" if plans else ""
    return f"there is no plan {shortened(key)}{hint}"


def _evidence(ledger: Ledger, case: Case) -> Json:
    """The report that counts is the last of the round in which the plan completed or stands."""
    history, judged, machine = case.history, case.judged, ledger.machines["plan"]
    hops = [history.hops[at] for at in judged.order]
    stages = [moment.stage for moment in judged.course[1:]]
    before = stages.index("COMPLETED") if "COMPLETED" in stages else len(hops)
    number = judged.course[before].round
    placed = list(zip(history.reports, judged.placings, strict=True))
    own = [each for each in placed if each[1].round == number]
    counting = [each for each in own if each[1].after <= before][-1:] or own[:1] or placed[-1:]
    evidence: Json = {
        "stage": machine.stage(history.status or (hops[-1].move.to if hops else "")),
        "round": number,
        "since": shown(hops[-1].time) if hops else None,
        "left": hops[-1].move.origin or None if hops else None,
        "moved_by": hops[-1].actor if hops else None,
        "criteria": [{"criterion": each} for each in history.criteria or ()],
        "timeline": timeline(case),
    }
    for report, placing in counting:
        evidence["report"] = {"attempt": report.attempt, "time": shown(report.time)}
        evidence["report"] |= {"seq": report.seq, "of_this_round": placing.round == number}
        evidence["criteria"] = _criteria(history, report)
    if before < len(hops):
        hop = hops[before]
        evidence["completion"] = {
            "from": hop.move.origin,
            "actor": hop.actor,
            "actor_allowed": hop.move.actor in map(str.lower, ledger.options.actors),
            "time": shown(hop.time),
            "seq": hop.seq,
            "report_first": any(placing.after <= before for _, placing in counting),
            "order_assumed": any(_tie(report, hop.time, hop.seq) for report, _ in counting),
        }
    return evidence


def _tie(report: StoredReport, time: float | None, seq: int | None) -> bool:
    return None in (report.seq, seq) and (report.time == time or None in (report.time, time))


def _criteria(history: History, report: StoredReport) -> list[dict[str, str]]:
    fields = ("criterion", "outcome", "evidence")
    entries = [{key: entry[key] for key in fields} for entry in report.verdicts or ()]
    judged = {entry["criterion"] for entry in entries}
    return entries + [{"criterion": each} for each in history.criteria or () if each not in judged]


def _project(ledger: Ledger, tally: Tally, project_id: str) -> Json:
    project: dict[str, Any] = {"id": project_id, "status": None, "stage": None}
    history = _history(ledger, "project", project_id)
    if history and (case := take(ledger, tally, history, None)):
        last = history.hops[case.judged.order[-1]] if history.hops else None
        project["status"] = history.status or (last.move.to if last else None)
        project["stage"] = ledger.machines["project"].stage(project["status"] or "")
        project["since"] = shown(last.time) if last else None
    generations = dict(plans_of(ledger.source, ledger.layout, project_id))
    siblings = [each for each in ledger.histories(list(generations)) if each.kind == "plan"]
    project["plans"] = [
        {"id": each.id, "status": each.status, "generation": generations[each.id]}
        for each in sorted(siblings, key=_birth)
    ]
    return project


def _birth(plan: History) -> tuple[float, float, bool]:
    """Plans that began in one instant: the one that was superseded is the older."""
    time = min((hop.time for hop in plan.hops if hop.time is not None), default=0)
    seq = min((hop.seq for hop in plan.hops if hop.seq is not None), default=0)
    return time, seq, plan.status != "SUPERSEDED"
