"""An initiative in the shape of the protocol's `state`."""

from ...spec.commands import Json
from ...spec.lifecycle import PlanStatus
from .model import Initiative, Item, JudgeReport, Plan, Work


def view(initiative: Initiative) -> Json:
    return {
        "project": initiative.status,
        "objective_done": initiative.plan.status == PlanStatus.COMPLETED,
        "plans": [_plan(plan) for plan in initiative.plans],
        "ledger": [
            {
                "seq": hop.seq,
                "entity": "project" if hop.plan is None else "plan",
                "plan": hop.plan,
                "from": hop.origin,
                "to": hop.to,
                "actor": hop.actor,
            }
            for hop in initiative.ledger
        ],
    }


def _plan(plan: Plan) -> Json:
    return {
        "status": plan.status,
        "generation": plan.generation,
        "failure_reason": plan.failure_reason,
        "items": {item.id: _item(item) for item in plan.items},
        "assemblies": [{"status": each.status} for each in plan.assemblies],
        "judgements": [{"open": each.open} for each in plan.judgements],
        "reports": [_report(each) for each in plan.reports],
        "requests": [
            {"open": each.open, "reason": each.reason, "granted": each.granted}
            for each in plan.requests
        ],
        "decisions": [{"open": each.open, "reason": each.reason} for each in plan.decisions],
        "notifications": plan.notifications,
    }


def _item(item: Item) -> Json:
    if isinstance(item, Work):
        return {"status": item.status, "reason": item.reason}
    return {"chosen": item.chosen}


def _report(report: JudgeReport) -> Json:
    return {
        "seq": report.seq,
        "attempt": report.attempt,
        "judgement": report.judgement,
        "verdicts": [dict(verdict) for verdict in report.verdicts],
    }
