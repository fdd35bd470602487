"""Faults in acting on a planner's result or a person's answer."""

from ..base import Engine
from ..model import TAIL


class PlannerResultNotReconfirmed(Engine):
    """A planner's result replaces any live plan."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def request_holds(self, plan, request):
        return plan.live


class RejectionNotReconfirmed(Engine):
    """A rejection fails a plan that has recovered."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def on_answer(self, plan, decision, approve):
        if decision["open"] and plan.live and not approve:
            self.fail(plan, decision["reason"])
        return super().on_answer(plan, decision, approve)


class TailStallConfirmedByStage(Engine):
    """A tail stall is confirmed by the plan's stage alone, in any round."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def still_holds(self, plan, record):
        stages = {"integration_failed": "INTEGRATING", "evaluation_unmet": "EVALUATING"}
        return stages.get(record["reason"]) == plan.status or super().still_holds(plan, record)


class AnyStallConfirms(Engine):
    """Any stall confirms a request, whatever its reason."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def request_holds(self, plan, request):
        return self.stall_reason(plan) is not None


class TailReasonsAreInterchangeable(Engine):
    """A decision about one tail stall is confirmed by the other."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def decision_holds(self, plan, decision):
        both = {decision["reason"], self.stall_reason(plan)}
        swapped = both == {"integration_failed", "evaluation_unmet"}
        return swapped or super().decision_holds(plan, decision)


class GrantedRequestNotReconfirmed(Engine):
    """A granted request acts though the plan has recovered."""

    rules = ("unconfirmed-stall",)
    needs_history = True

    def request_holds(self, plan, request):
        return (plan.live and request["granted"]) or super().request_holds(plan, request)


class LateResultAddsSuccessor(Engine):
    """A result for a plan that the operator has replaced adds another successor."""

    rules = ("duplicate-replan", "unconfirmed-stall")
    needs_history = True

    def on_planner(self, plan, request, items):
        if request["open"] and plan.status == "SUPERSEDED" and self.valid_items(items):
            self.add_plan(plan.owner, items, self.next_generation(plan, request))
        return super().on_planner(plan, request, items)


class ItemReasonsMustMatch(Engine):
    """A result is dropped when one item reason has become another."""

    rules = ("answer-ignored",)
    needs_history = True

    def request_holds(self, plan, request):
        return self.stall_reason(plan) == request["reason"]


class LapseIsForGood(Engine):
    """An answer is dropped when its stall lapsed and came back."""

    rules = ("answer-ignored",)
    needs_history = True

    def decision_holds(self, plan, decision):
        return not decision.get("spared") and super().decision_holds(plan, decision)


class GrantObeysCap(Engine):
    """An approval opens no request at the generation cap."""

    rules = ("answer-ignored",)
    needs_history = True

    def grant(self, plan, decision):
        if self.below_generation_cap(plan) or not self.is_wired("replan"):
            super().grant(plan, decision)


class GrantObeysErrorCount(Engine):
    """An approval opens no request once the planner has used up its errors."""

    rules = ("answer-ignored",)
    needs_history = True

    def grant(self, plan, decision):
        if self.planner_errors(plan) < self.settings["max_attempts"]:
            super().grant(plan, decision)


class TailRejectionIgnored(Engine):
    """A rejection fails only an EXECUTING plan."""

    rules = ("answer-ignored",)
    needs_history = False
    unwired_approval = "ask"

    def deny(self, plan, decision):
        if plan.status == "EXECUTING":
            super().deny(plan, decision)


class ResultNeedsSameRound(Engine):
    """A result is dropped when the same tail stall came back in a later round."""

    rules = ("answer-ignored",)
    needs_history = True

    def open_request(self, plan, reason, granted):
        super().open_request(plan, reason, granted)
        plan.requests[-1]["round"] = plan.round

    def request_holds(self, plan, request):
        later = plan.status in TAIL and request["round"] != plan.round
        return not later and super().request_holds(plan, request)


class DecisionRemembersMissingPlanner(Engine):
    """A decision made before the planner was wired still fails the plan on approval."""

    rules = ("answer-ignored", "wrong-route")
    needs_history = True

    def open_decision(self, plan, reason):
        super().open_decision(plan, reason)
        plan.decisions[-1]["grantable"] = self.is_wired("replan")

    def grant(self, plan, decision):
        (super().grant if decision["grantable"] else self.deny)(plan, decision)


class AnsweredTwiceIsAccepted(Engine):
    """An answer to a closed decision is acknowledged."""

    rules = ("wrong-reply",)
    needs_history = False

    def on_answer(self, plan, decision, approve):
        super().on_answer(plan, decision, approve)
        return True


class RestartClosesDecisions(Engine):
    """Decisions are dropped at a restart, as requests may be."""

    rules = ("side-effect", "duplicate-escalation")
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        for decision in plan.decisions if plan.live else []:
            decision["open"] = False


class LateRejectionFailsCompleted(Engine):
    """A rejection that comes after the plan has recovered and completed still fails it."""

    rules = ("terminal-has-exit", "unconfirmed-stall", "forbidden-edge")
    needs_history = True

    def on_answer(self, plan, decision, approve):
        if decision["open"] and plan.status == "COMPLETED" and not approve:
            self.fail(plan, decision["reason"], mirror=False)
        return super().on_answer(plan, decision, approve)


class OldDecisionFailsSuccessor(Engine):
    """A rejection is reconfirmed against the initiative's last plan, not its own."""

    rules = ("unconfirmed-stall", "side-effect", "false-stall", "wrong-route")
    needs_history = True

    def on_answer(self, plan, decision, approve):
        return super().on_answer(plan if approve else plan.owner.plans[-1], decision, approve)
