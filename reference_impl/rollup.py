"""Settling: everything that follows from the stored state with no further input."""

from dataclasses import replace

from ..spec.lifecycle import TAIL, Collaborator, PlanStatus, TaskStatus
from . import evaluate, stalls
from .derive import is_done, round_assembly
from .model import Assembly, Initiative, Policy
from .transitions import move_plan


def settle(initiative: Initiative, policy: Policy) -> Initiative:
    """Each step returns the very initiative that it was given when it has nothing to do."""
    for step in (_advance_stage, stalls.advance):
        if (advanced := step(initiative, policy)) is not initiative:
            return settle(advanced, policy)
    return initiative


def _advance_stage(initiative: Initiative, policy: Policy) -> Initiative:
    plan = initiative.plan
    if not all(is_done(item) for item in plan.items):
        if plan.status in TAIL:
            return move_plan(initiative, PlanStatus.EXECUTING, "rollup")
    elif plan.status == PlanStatus.EXECUTING:
        initiative = initiative.with_plan(replace(plan, round=plan.round + 1))
        return move_plan(initiative, PlanStatus.INTEGRATING, "rollup")
    elif plan.status == PlanStatus.INTEGRATING:
        return _integrate(initiative, policy)
    elif plan.status == PlanStatus.EVALUATING:
        return evaluate.advance(initiative, policy)
    return initiative


def _integrate(initiative: Initiative, policy: Policy) -> Initiative:
    plan = initiative.plan
    if assembly := round_assembly(plan):
        if assembly.status == TaskStatus.COMPLETED:
            return move_plan(initiative, PlanStatus.EVALUATING, "integrate")
    elif Collaborator.INTEGRATE in policy.wired:
        assemblies = (*plan.assemblies, Assembly(plan.round))
        return initiative.with_plan(replace(plan, assemblies=assemblies))
    return initiative
