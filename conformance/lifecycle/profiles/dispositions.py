"""The rules of `dispositions`, but for its timeouts."""

from ....core.results import Breach, Result
from ....spec.lifecycle import LIVE
from ....spec.profiles import Disposition
from ..plan_context import PlanContext
from ..rules.routing import replan_bars
from .context import LastPlanContext, on_last_plan

_UNDER_WAY = (Disposition.SCHEDULED, Disposition.ALREADY_RUNNING)


@on_last_plan("wrong-disposition")
def wrong_disposition(context: LastPlanContext) -> Result:
    plan, answer = context.plan, context.after.disposition
    if plan.stall is None or plan.sent in ("answer", "cancel", "force", "replan"):
        return False
    refusals = tuple(dict.fromkeys(replan_bars(plan).values()))
    refused = bool(plan.new_decisions) or plan.after.status == "FAILED"
    due: tuple[Disposition, ...] = ()
    if refused:
        due = refusals
    elif any(not each.granted for each in plan.new_requests):
        due = _UNDER_WAY  # an adapter may have made a second pass
    elif any(each.open for each in plan.after.requests):
        due = _UNDER_WAY[1:] if context.whole.op == "recompute" else ()
    elif plan.history.planner_away and not refusals and not _awaits_decision(plan):
        due = (Disposition.UNAVAILABLE,)
    if due and answer not in due:
        return Breach(f"the trigger answers {' or '.join(due)}", f"its latest answer is {answer}")
    if due and refused != (context.after.refusals > context.before.refusals):
        counts = f"it went from {context.before.refusals} to {context.after.refusals}"
        return Breach("`refusals` counts each refusal, and nothing else", counts)
    return bool(due)


@on_last_plan("asked-again")
def asked_again(context: LastPlanContext) -> Result:
    decisions = zip(context.plan.before.decisions, context.plan.after.decisions, strict=False)
    if not any(before.open and after.open for before, after in decisions):
        return False
    before, after = context.before, context.after
    if (before.disposition, before.refusals) != (after.disposition, after.refusals):
        due = "the trigger is not asked while a decision is open"
        return Breach(due, f"it answered {after.disposition}")
    return True


@on_last_plan("hidden-decision")
def hidden_decision(context: LastPlanContext) -> Result:
    if context.plan.after.status not in LIVE:
        return False
    awaits = _awaits_decision(context.plan)
    if context.after.awaiting_decision != awaits:
        due = f"it shows as {'' if awaits else 'not '}awaiting a decision"
        return Breach(due, "it shows otherwise")
    return awaits


@on_last_plan("silent-park")
def silent_park(context: LastPlanContext) -> Result:
    if context.whole.op != "recompute":
        return False
    plan = context.plan
    parked, warned = _is_parked(plan), plan.whole.name in context.whole.shown.warned
    if parked and not warned:
        return Breach(f"each pass warns of a plan parked in {plan.after.status}", "this did not")
    if warned and not parked:
        return Breach("no warning, since it is not parked", "there was one")
    return parked


def _is_parked(plan: PlanContext) -> bool:
    if plan.round is None or plan.after.status == "INTEGRATING":
        return plan.round is not None and plan.assembly is None
    judged = any(each.open for each in plan.after.judgements[plan.round.first_judgement :])
    return not judged and plan.round.outcome is None


def _awaits_decision(plan: PlanContext) -> bool:
    return any(each.open for each in plan.after.decisions)
