"""Rules on stalls: whether a plan is routed, where to, and what comes of the answer."""

from ....core.results import Breach, Result
from ....spec.lifecycle import LIVE, TAIL
from ....spec.profiles import Disposition
from ..plan_context import PlanContext, on_plan
from ..terms import holds

_REQUEST, _DECISION = "a planner request opens", "a decision opens"
_FAILURE, _WAIT = "the plan fails", "it waits"


@on_plan("false-stall")
def false_stall(context: PlanContext) -> Result:
    if not context.moved or not (routes := _routes_taken(context)):
        return False
    if context.stall is None:
        return Breach("no route, since it is not stalled", " and ".join(routes))
    for reason in recorded_reasons(context):
        if reason != context.stall and not _is_answered_reason(context, reason):
            return Breach(f"the reason is {context.stall}", f"it is {reason}")
    return True


@on_plan("silent-stall")
def silent_stall(context: PlanContext) -> Result:
    if context.stall is None or context.is_bystander:
        return False
    plan = context.after
    if plan.status not in LIVE or (context.not_done and plan.status in TAIL):
        return context.ended
    if any(each.open for each in plan.requests) or any(each.open for each in plan.decisions):
        return True
    if _first_route(context) == _WAIT:
        return False
    due = f"it is stalled ({context.stall}), so {_first_route(context)}"
    return Breach(due, f"it is {plan.status} with nothing open")


@on_plan("wrong-route")
def wrong_route(context: PlanContext) -> Result:
    if context.stall is None or not context.moved or _is_live_answer(context):
        return False
    if not (taken := _routes_taken(context)):
        return False
    if any(request.granted for request in context.new_requests):
        kept = _lost_a_grant(context) and taken == [_REQUEST]
        return kept or Breach("only an approval grants a request", "a granted one opened")
    waits_on = _waits_on(context)
    if waits_on == taken:
        return False  # a duplicate, which has its own rule
    due = _WAIT if waits_on else _first_route(context)
    if taken == [due]:
        return True
    return Breach(
        f"it is stalled ({context.stall}), so {due}{_because(context)}", " and ".join(taken)
    )


@on_plan("unconfirmed-stall")
def unconfirmed_stall(context: PlanContext) -> Result:
    if context.sent not in ("planner", "answer"):
        return context.op in ("task", "choose") and _lapsed(context)
    if not context.step.due or context.reason_held:
        return False
    due = f"the {context.sent} changes no status, since its reason no longer holds"
    if context.successors or "SUPERSEDED" in context.entered:
        return Breach(due, "the plan was replanned")
    if any(request.granted for request in context.new_requests):
        return Breach(due, "a granted request opened")
    if context.sent == "answer" and "FAILED" in context.entered:
        return Breach(due, "the plan was failed")
    return True


@on_plan("duplicate-escalation")
def duplicate_escalation(context: PlanContext) -> Result:
    plan = context.after
    if not context.new_decisions and plan.notifications == context.before.notifications:
        return False
    if sum(decision.open for decision in plan.decisions) > 1:
        return Breach("at most one decision is open", "another was opened")
    if plan.notifications != len(plan.decisions):
        due = f"one notification for each decision, so {len(plan.decisions)}"
        return Breach(due, f"{plan.notifications} went out")
    return True


@on_plan("answer-ignored")
def answer_ignored(context: PlanContext) -> Result:
    if context.sent == "planner" and context.replan_due:
        if context.successors:
            return True
        return Breach("the planner's items become a successor", "no plan was added")
    if not _is_live_answer(context):
        return False
    failed, taken = context.after.status == "FAILED", _routes_taken(context)
    happened = " and ".join(taken) or f"it is still {context.after.status}"
    if not context.command["approve"]:
        return failed or Breach("rejection fails the plan", happened)
    if "replan" not in context.history.wired:
        due = "with no planner wired, approval fails the plan or asks again"
        return taken in ([_FAILURE], [_DECISION]) or Breach(due, happened)
    if taken == [_REQUEST] and not context.new_requests[0].granted:
        happened = "the request that opened is not granted"
    elif taken == [_REQUEST]:
        return True
    return Breach("approval opens a granted request", happened)


def recorded_reasons(context: PlanContext) -> list[str | None]:
    """The stall reasons that the engine wrote down in this command."""
    reasons = [each.reason for each in context.new_requests]
    reasons += [each.reason for each in context.new_decisions]
    return [*reasons, context.after.failure_reason] if _failed_as_stalled(context) else reasons


def _routes_taken(context: PlanContext) -> list[str]:
    routes = {
        _REQUEST: context.new_requests,
        _DECISION: context.new_decisions,
        _FAILURE: _failed_as_stalled(context),
    }
    return [route for route, is_taken in routes.items() if is_taken]


def _failed_as_stalled(context: PlanContext) -> bool:
    """Whether the plan failed, and the command did not simply tell it to."""
    if "FAILED" not in context.entered or not context.ended:
        return False
    return context.sent not in ("cancel", "force", "review")


def _first_route(context: PlanContext) -> str:
    if not replan_bars(context):
        return _WAIT if context.history.planner_away else _REQUEST
    return _DECISION if "escalation" in context.history.wired else _FAILURE


def replan_bars(context: PlanContext) -> dict[str, Disposition]:
    """Each reason why no planner is asked, with the trigger's answer for it."""
    settings, bars = context.history.settings, {}
    if "replan" not in context.history.wired:
        bars["replan is unwired"] = Disposition.DISABLED
    if not settings["auto_replan"]:
        bars["auto_replan is off"] = Disposition.DISABLED
    if context.before.generation >= settings["max_generations"]:
        bars["its generation has reached max_generations"] = Disposition.BUDGET_EXHAUSTED
    if context.planner_errors >= settings["max_attempts"]:
        bars["its planner errors have reached max_attempts"] = Disposition.BUDGET_EXHAUSTED
    return bars


def _because(context: PlanContext) -> str:
    if _waits_on(context):
        return " (a request or decision is open)"
    if bars := list(replan_bars(context)):
        return f" ({bars[0]})"
    return " (the planner is unavailable)" if context.history.planner_away else ""


def _waits_on(context: PlanContext) -> list[str]:
    """The routes that were already open. Failing the plan does not excuse closing one."""
    kinds = {_REQUEST: "request", _DECISION: "decision"}
    return [route for route, kind in kinds.items() if _kept_open(context, kind)]


def _kept_open(context: PlanContext, kind: str) -> bool:
    before, after = getattr(context.before, f"{kind}s"), getattr(context.after, f"{kind}s")
    lost = kind == "request" and context.step.op == "restart"
    for position, old in enumerate(before):
        must_stay = context.ended and not lost and holds(old.reason, context.stall)
        if old.open and position != context.named(kind) and (after[position].open or must_stay):
            return True
    return False


def _lost_a_grant(context: PlanContext) -> bool:
    """A restart may keep a grant by opening its request anew."""
    requests = zip(context.before.requests, context.after.requests, strict=False)
    return context.step.op == "restart" and any(
        old.granted and old.open and not new.open for old, new in requests
    )


def _lapsed(context: PlanContext) -> bool:
    plan = context.before
    reasons = [each.reason for each in plan.requests if each.open]
    reasons += [each.reason for each in plan.decisions if each.open]
    return any(not holds(reason, context.stall) for reason in reasons)


def _is_live_answer(context: PlanContext) -> bool:
    return context.sent == "answer" and bool(context.step.due) and context.reason_held


def _is_answered_reason(context: PlanContext, reason: str | None) -> bool:
    """An answer may fail the plan with the reason that its decision recorded."""
    return (
        context.sent == "answer"
        and context.ended
        and reason == context.before.decisions[context.command["decision"]].reason
    )
