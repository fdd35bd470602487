"""Settling: everything that follows from the stored state with no further input."""

from dataclasses import replace

from ...spec.lifecycle import TAIL, Collaborator, PlanStatus, TaskStatus
from . import evaluate, stalls, timeouts, trigger
from .derive import round_assembly
from .model import Assembly, Initiative
from .policy import Policy
from .transitions import move_plan


def settle(initiative: Initiative, policy: Policy, now: float) -> Initiative:
    """One pass. It returns the very initiative that it was given when there is nothing to do."""
    initiative = timeouts.advance(trigger.note_if_running(initiative, policy), policy, now)
    return timeouts.advance(_follow(initiative, policy), policy, now)  # stamps what has just begun


def _follow(initiative: Initiative, policy: Policy) -> Initiative:
    for step in (_advance_stage, timeouts.dispatch_again, stalls.advance):
        if (advanced := step(initiative, policy)) is not initiative:
            return _follow(advanced, policy)
    return initiative


def _advance_stage(initiative: Initiative, policy: Policy) -> Initiative:
    plan = initiative.plan
    if not all(item.is_done for item in plan.items):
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
