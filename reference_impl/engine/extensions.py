"""Asking a person whether an item may grow. It shares nothing with a stall's decision."""

from dataclasses import replace

from ...spec.lifecycle import RUNNING
from ...spec.profiles import Subsystem
from .model import Extension, Initiative, Refused, Work, at, put
from .policy import Policy


def ask(initiative: Initiative, item: str, policy: Policy) -> Initiative:
    plan = initiative.plan
    plan.find(Work, item)
    if Subsystem.EXTENSION not in policy.wired:
        raise Refused("extension escalation is not wired")
    if plan.status not in RUNNING:
        raise Refused(f"a {plan.status} plan cannot be extended")
    if any(each.open and each.item == item for each in plan.extensions):
        return initiative
    return initiative.with_plan(replace(plan, extensions=(*plan.extensions, Extension(item))))


def answer(initiative: Initiative, position: int, approve: bool) -> Initiative:
    plan = initiative.plan
    extension = at(plan.extensions, position)
    if not extension.open:
        raise Refused("that extension's decision is closed")
    answered = replace(extension, open=False, approved=approve)
    return initiative.with_plan(replace(plan, extensions=put(plan.extensions, position, answered)))


def decision_key(name: str, plan: int, item: str | None = None) -> str:
    """The key for an inbox: of the plan's stall, or of the extension of one item."""
    return f"stalled:{name}/{plan}" if item is None else f"extension:{name}/{plan}/{item}"
