"""The replan trigger. It always answers, so that nobody takes a refusal for work under way."""

from dataclasses import replace

from ...spec.lifecycle import Collaborator
from ...spec.profiles import Disposition, Profile
from .derive import stall_of
from .model import Initiative, Plan
from .policy import Policy

REFUSALS = (Disposition.DISABLED, Disposition.BUDGET_EXHAUSTED)


def ask(plan: Plan, policy: Policy) -> Disposition:
    settings = policy.settings
    if any(request.open for request in plan.requests):
        return Disposition.ALREADY_RUNNING
    if Collaborator.REPLAN not in policy.wired or not settings.auto_replan:
        return Disposition.DISABLED
    errors = sum(request.errored for request in plan.requests)
    if plan.generation >= settings.max_generations or errors >= settings.max_attempts:
        return Disposition.BUDGET_EXHAUSTED
    return Disposition.SCHEDULED if policy.planner_available else Disposition.UNAVAILABLE


def noted(initiative: Initiative, answer: Disposition, policy: Policy) -> Initiative:
    plan = initiative.plan
    refusals = plan.refusals + (answer in REFUSALS)
    if Profile.DISPOSITIONS not in policy.profiles:
        return initiative
    if (answer, refusals) == (plan.disposition, plan.refusals):
        return initiative
    return initiative.with_plan(replace(plan, disposition=answer, refusals=refusals))


def note_if_running(initiative: Initiative, policy: Policy) -> Initiative:
    """A pass that finds the planner at work on a stall has nothing else to do about it."""
    plan = initiative.plan
    if ask(plan, policy) == Disposition.ALREADY_RUNNING and stall_of(plan):
        return noted(initiative, Disposition.ALREADY_RUNNING, policy)
    return initiative
