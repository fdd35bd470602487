"""The direct effects of what operators do. What follows from them is the rollup's."""

from collections.abc import Sequence
from dataclasses import replace

from ...spec.lifecycle import LIVE, RUNNING, PlanStatus, ProjectStatus
from .model import Choice, Initiative, Item, Refused, put
from .transitions import add_plan, fail_plan, move_plan, move_project, open_project, supersede


def submit(name: str, criteria: Sequence[str], items: Sequence[Item]) -> Initiative:
    return add_plan(open_project(name, criteria), items, 0, "submit")


def cancel(initiative: Initiative) -> Initiative:
    if initiative.plan.status in LIVE:
        initiative = fail_plan(initiative, "cancelled", "operator")
    return move_project(initiative, ProjectStatus.CANCELLED, "operator")


def review(initiative: Initiative, approve: bool, dispatch_failure: str | None) -> Initiative:
    if initiative.plan.status != PlanStatus.PENDING_REVIEW:
        raise Refused("the plan is not waiting for review")
    if not approve:
        return move_plan(initiative, PlanStatus.REJECTED, "reviewer")
    initiative = move_plan(initiative, PlanStatus.EXECUTING, "reviewer")
    if dispatch_failure is not None:
        return fail_plan(initiative, dispatch_failure, "dispatch")
    return initiative


def replan(initiative: Initiative, items: Sequence[Item]) -> Initiative:
    return supersede(initiative, items, 0, "operator")


def force(initiative: Initiative, status: PlanStatus, reason: str) -> Initiative:
    if status != PlanStatus.FAILED:
        raise Refused("an ordinary writer can only fail a plan")
    return fail_plan(initiative, reason, "operator")


def choose(initiative: Initiative, item_id: str, option: str) -> Initiative:
    plan = initiative.plan
    position, item = plan.find(Choice, item_id)
    if item.chosen is not None or option not in item.options:
        raise Refused(f"{item_id!r} is already decided, or has no option {option!r}")
    if plan.status not in RUNNING:
        raise Refused(f"a {plan.status} plan takes no work")
    items = put(plan.items, position, replace(item, chosen=option))
    return initiative.with_plan(replace(plan, items=items))
