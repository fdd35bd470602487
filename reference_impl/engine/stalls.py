"""What becomes of a plan that cannot move: the planner, a person, or failure."""

from collections.abc import Sequence
from dataclasses import replace

from ...spec.lifecycle import Collaborator, Stall
from ...spec.profiles import Disposition
from . import trigger
from .derive import are_valid, stall_of, still_holds
from .model import Decision, Initiative, Item, Refused, Request, at, put
from .policy import Policy
from .transitions import fail_plan, supersede


def advance(initiative: Initiative, policy: Policy) -> Initiative:
    """Withdraw a question that has lapsed, or send a stalled plan down its route."""
    plan = initiative.plan
    for position, decision in enumerate(plan.decisions):
        if decision.open:
            if still_holds(decision.reason, plan):
                return initiative
            return _close_decision(initiative, position)
    # A request stays open when its reason lapses: the planner is already at work.
    stall = stall_of(plan)
    if stall is None or any(request.open for request in plan.requests):
        return initiative
    answer = trigger.ask(plan, policy)
    initiative = trigger.noted(initiative, answer, policy)
    if answer == Disposition.UNAVAILABLE:
        return initiative  # that passes, so the next pass asks again
    if answer == Disposition.SCHEDULED:
        return _open_request(initiative, stall, granted=False)
    if Collaborator.ESCALATION in policy.wired:
        decisions = (*plan.decisions, Decision(stall))
        return initiative.with_plan(
            replace(initiative.plan, decisions=decisions, notifications=plan.notifications + 1)
        )
    return fail_plan(initiative, stall, "rollup")


def take_planner_result(
    initiative: Initiative, position: int, items: Sequence[Item] | None
) -> Initiative:
    plan = initiative.plan
    request = at(plan.requests, position)
    if not request.open:
        raise Refused("that request is closed")
    errored = items is None or not are_valid(items)
    requests = put(plan.requests, position, replace(request, open=False, errored=errored))
    initiative = initiative.with_plan(replace(plan, requests=requests))
    if items and not errored and still_holds(request.reason, plan):
        return supersede(initiative, items, 0 if request.granted else plan.generation + 1, "replan")
    return initiative


def take_answer(initiative: Initiative, position: int, approve: bool, policy: Policy) -> Initiative:
    decision = at(initiative.plan.decisions, position)
    stall = stall_of(initiative.plan)
    if not decision.open or stall is None:
        raise Refused("that decision is closed")
    initiative = _close_decision(initiative, position)
    if not approve:
        return fail_plan(initiative, stall, "operator")
    if Collaborator.REPLAN in policy.wired:
        return _open_request(initiative, stall, granted=True)
    return initiative  # with no planner, the operator is asked again and the plan is kept


def _open_request(initiative: Initiative, stall: Stall, *, granted: bool) -> Initiative:
    plan = initiative.plan
    return initiative.with_plan(replace(plan, requests=(*plan.requests, Request(stall, granted))))


def _close_decision(initiative: Initiative, position: int) -> Initiative:
    plan = initiative.plan
    decisions = put(plan.decisions, position, replace(plan.decisions[position], open=False))
    return initiative.with_plan(replace(plan, decisions=decisions))
