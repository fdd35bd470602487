"""Why a settled plan is not moving: what its status alone would not tell an operator."""

from dataclasses import dataclass

from ...spec.lifecycle import Collaborator, PlanStatus, Stall
from ...spec.profiles import Disposition
from .derive import round_assembly, round_report, stall_of
from .model import Initiative
from .policy import Policy


@dataclass(frozen=True, slots=True)
class Standing:
    stall: Stall | None
    disposition: Disposition | None  # the trigger's latest answer about that stall
    awaiting_decision: bool
    parked: str | None  # why


def standing_of(initiative: Initiative, policy: Policy) -> Standing:
    plan = initiative.plan
    stall = stall_of(plan)
    awaiting = any(decision.open for decision in plan.decisions)
    return Standing(
        stall, plan.disposition if stall else None, awaiting, parked(initiative, policy)
    )


def parked(initiative: Initiative, policy: Policy) -> str | None:
    plan = initiative.plan
    if plan.status == PlanStatus.INTEGRATING and not round_assembly(plan):
        return "integrate is not wired"
    if plan.status != PlanStatus.EVALUATING:
        return None
    if round_report(plan) or any(judgement.open for judgement in plan.judgements):
        return None
    if not initiative.criteria:
        return "the objective has no criteria"
    if Collaborator.EVALUATE not in policy.wired:
        return "evaluate is not wired"
    return "no judgement of this round gave a report"
