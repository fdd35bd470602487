"""Rules on stalls: whether a plan is routed, where to, and what comes of the answer."""

from ....core.results import Breach, Ruling
from ....spec.lifecycle import LIVE, TAIL
from ....spec.replies import Decision, Request
from ..plan_scene import PlanScene
from ..terms import holds

_REQUEST, _DECISION = "a planner request opens", "a decision opens"
_FAILURE, _WAIT = "the plan fails", "it waits"


def false_stall(scene: PlanScene) -> Ruling:
    if not scene.moved or not (routes := _routes_taken(scene)):
        return False
    if scene.stall is None:
        return Breach("no route, since it is not stalled", " and ".join(routes))
    for reason in recorded_reasons(scene):
        if reason != scene.stall and not _is_answered_reason(scene, reason):
            return Breach(f"the reason is {scene.stall}", f"it is {reason}")
    return True


def silent_stall(scene: PlanScene) -> Ruling:
    if scene.stall is None or scene.is_bystander:
        return False
    plan = scene.after
    if plan.status not in LIVE or (scene.not_done and plan.status in TAIL):
        return scene.ended
    if any(each.open for each in plan.requests) or any(each.open for each in plan.decisions):
        return True
    if _first_route(scene) == _WAIT:
        return False
    due = f"it is stalled ({scene.stall}), so {_first_route(scene)}"
    return Breach(due, f"it is {plan.status} with nothing open")


def wrong_route(scene: PlanScene) -> Ruling:
    if scene.stall is None or not scene.moved or _is_live_answer(scene):
        return False
    if not (taken := _routes_taken(scene)):
        return False
    if any(request.granted for request in scene.new_requests):
        kept = _lost_a_grant(scene) and taken == [_REQUEST]
        return kept or Breach("only an approval grants a request", "a granted one opened")
    waits_on = _waits_on(scene)
    if waits_on == taken:
        return False  # a duplicate, which has its own rule
    due = _WAIT if waits_on else _first_route(scene)
    if taken == [due]:
        return True
    return Breach(f"it is stalled ({scene.stall}), so {due}{_because(scene)}", " and ".join(taken))


def unconfirmed_stall(scene: PlanScene) -> Ruling:
    if scene.sent not in ("planner", "answer"):
        return scene.op in ("task", "choose") and _lapsed(scene)
    if not scene.step.due or scene.reason_held:
        return False
    due = f"the {scene.sent} changes no status, since its reason no longer holds"
    if scene.successors or "SUPERSEDED" in scene.entered:
        return Breach(due, "the plan was replanned")
    if any(request.granted for request in scene.new_requests):
        return Breach(due, "a granted request opened")
    if scene.sent == "answer" and "FAILED" in scene.entered:
        return Breach(due, "the plan was failed")
    return True


def duplicate_escalation(scene: PlanScene) -> Ruling:
    plan = scene.after
    if not scene.new_decisions and plan.notifications == scene.before.notifications:
        return False
    if sum(decision.open for decision in plan.decisions) > 1:
        return Breach("at most one decision is open", "another was opened")
    if plan.notifications != len(plan.decisions):
        due = f"one notification for each decision, so {len(plan.decisions)}"
        return Breach(due, f"{plan.notifications} went out")
    return True


def answer_ignored(scene: PlanScene) -> Ruling:
    if scene.sent == "planner" and scene.replan_due:
        if scene.successors:
            return True
        return Breach("the planner's items become a successor", "no plan was added")
    if not _is_live_answer(scene):
        return False
    failed, taken = scene.after.status == "FAILED", _routes_taken(scene)
    happened = " and ".join(taken) or f"it is still {scene.after.status}"
    if not scene.command["approve"]:
        return failed or Breach("rejection fails the plan", happened)
    if "replan" not in scene.history.wired:
        due = "with no planner wired, approval fails the plan or asks again"
        return taken in ([_FAILURE], [_DECISION]) or Breach(due, happened)
    if taken == [_REQUEST] and not scene.new_requests[0].granted:
        happened = "the request that opened is not granted"
    elif taken == [_REQUEST]:
        return True
    return Breach("approval opens a granted request", happened)


def recorded_reasons(scene: PlanScene) -> list[str | None]:
    """The stall reasons that the engine wrote down in this command."""
    reasons = [each.reason for each in scene.new_requests]
    reasons += [each.reason for each in scene.new_decisions]
    return [*reasons, scene.after.failure_reason] if _failed_as_stalled(scene) else reasons


def _routes_taken(scene: PlanScene) -> list[str]:
    return (
        [_REQUEST] * bool(scene.new_requests)
        + [_DECISION] * bool(scene.new_decisions)
        + [_FAILURE] * _failed_as_stalled(scene)
    )


def _failed_as_stalled(scene: PlanScene) -> bool:
    """Whether the plan failed, and the command did not simply tell it to."""
    if "FAILED" not in scene.entered or not scene.ended:
        return False
    return scene.sent not in ("cancel", "force", "review")


def _first_route(scene: PlanScene) -> str:
    if _why_no_replan(scene) is None:
        return _WAIT if scene.history.planner_away else _REQUEST
    return _DECISION if "escalation" in scene.history.wired else _FAILURE


def _why_no_replan(scene: PlanScene) -> str | None:
    settings = scene.history.settings
    if "replan" not in scene.history.wired:
        return "replan is unwired"
    if not settings["auto_replan"]:
        return "auto_replan is off"
    if scene.before.generation >= settings["max_generations"]:
        return "its generation has reached max_generations"
    if scene.planner_errors >= settings["max_attempts"]:
        return "its planner errors have reached max_attempts"
    return None


def _because(scene: PlanScene) -> str:
    reason = "a request or decision is open" if _waits_on(scene) else _why_no_replan(scene)
    reason = reason or ("the planner is unavailable" if scene.history.planner_away else None)
    return f" ({reason})" if reason else ""


def _waits_on(scene: PlanScene) -> list[str]:
    """The routes that were already open. Failing the plan does not excuse closing one."""
    request = _kept_open(scene, "request", scene.before.requests, scene.after.requests)
    decision = _kept_open(scene, "decision", scene.before.decisions, scene.after.decisions)
    return [_REQUEST] * request + [_DECISION] * decision


def _kept_open(
    scene: PlanScene,
    kind: str,
    before: tuple[Request | Decision, ...],
    after: tuple[Request | Decision, ...],
) -> bool:
    answered = scene.command.get(kind) if scene.op else None
    lost = kind == "request" and scene.step.op == "restart"
    for position, old in enumerate(before):
        must_stay = scene.ended and not lost and holds(old.reason, scene.stall)
        if old.open and position != answered and (after[position].open or must_stay):
            return True
    return False


def _lost_a_grant(scene: PlanScene) -> bool:
    """A restart may keep a grant by opening its request anew."""
    requests = zip(scene.before.requests, scene.after.requests, strict=False)
    return scene.step.op == "restart" and any(
        old.granted and old.open and not new.open for old, new in requests
    )


def _lapsed(scene: PlanScene) -> bool:
    plan = scene.before
    reasons = [each.reason for each in plan.requests if each.open]
    reasons += [each.reason for each in plan.decisions if each.open]
    return any(not holds(reason, scene.stall) for reason in reasons)


def _is_live_answer(scene: PlanScene) -> bool:
    return scene.sent == "answer" and bool(scene.step.due) and scene.reason_held


def _is_answered_reason(scene: PlanScene, reason: str | None) -> bool:
    """An answer may fail the plan with the reason that its decision recorded."""
    return (
        scene.sent == "answer"
        and scene.ended
        and reason == scene.before.decisions[scene.command["decision"]].reason
    )
