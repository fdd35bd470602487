"""An initiative's last plan, in the shape of a reply's `profiles`."""

from ...spec.commands import Json
from ...spec.lifecycle import TAIL
from . import trees
from .briefs import Brief, brief_of
from .commands import Engine
from .extensions import decision_key
from .material import Material, material_of
from .model import Assembly, Initiative, Work
from .standing import standing_of
from .tasks import task_id


def profile_view(initiative: Initiative, engine: Engine) -> Json:
    name, plan, index = initiative.name, initiative.plan, len(initiative.plans) - 1
    policy = engine.policy
    judged = any(judgement.open for judgement in plan.judgements)
    return {
        "assembly_id": task_id(initiative, Assembly(plan.round + (plan.status not in TAIL))),
        "assemblies": [
            _assembly(brief_of(initiative, each, policy), each) for each in plan.assemblies
        ],
        "containers": {
            item.id: _brief(brief_of(initiative, item, policy))
            for item in plan.items
            if isinstance(item, Work) and trees.children(plan, item.id)
        },
        "material": _material(material_of(initiative, policy)) if judged else None,
        "attempts": [each.attempt for each in engine.reports(name, index)] if plan.reports else [],
        "disposition": plan.disposition,
        "refusals": plan.refusals,
        "awaiting_decision": standing_of(initiative, policy).awaiting_decision,
        "stall_key": decision_key(name, index),
        "extensions": [
            {
                "item": each.item,
                "key": decision_key(name, index, each.item),
                "open": each.open,
                "approved": each.approved,
            }
            for each in plan.extensions
        ],
    }


def _brief(brief: Brief) -> Json:
    report, output = brief.artifacts[-2:] or (None, None)
    return {"assembles": brief.assembles, "report": report, "output": output}


def _assembly(brief: Brief, assembly: Assembly) -> Json:
    shape = {"id": brief.id, "criteria": brief.criteria, "stakes": brief.stakes}
    return _brief(brief) | shape | {"dispatches": assembly.dispatches}


def _material(material: Material) -> Json:
    return {
        "objective": material.objective,
        "criteria": material.criteria,
        "items": {
            item.id: item.artifacts if isinstance(item, Work) else () for item in material.items
        },
        "test_runs": [{"command": run.command, "passed": run.passed} for run in material.test_runs],
    }
