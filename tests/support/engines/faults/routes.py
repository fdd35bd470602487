"""Faults in the route that a stall takes."""

from ..base import Engine
from ..model import TAIL, still_open


class GenerationCapInclusive(Engine):
    """A plan at the cap is replanned once more."""

    rules = ("wrong-route",)
    needs_history = True

    def below_generation_cap(self, plan):
        return plan.generation <= self.settings["max_generations"]


class ZeroCapMeansDefault(Engine):
    """A cap of 0 is taken as unset."""

    rules = ("wrong-route",)
    needs_history = True

    def below_generation_cap(self, plan):
        return plan.generation < (self.settings["max_generations"] or 2)


class CapTestedForEquality(Engine):
    """The cap stops only a plan exactly at it, so lowering it frees those above."""

    rules = ("wrong-route",)
    needs_history = True

    def below_generation_cap(self, plan):
        return plan.generation != self.settings["max_generations"]


class SwitchIgnoredInTail(Engine):
    """Tail stalls do not read `auto_replan`."""

    rules = ("wrong-route",)
    needs_history = True

    def replan_switched_on(self, plan):
        return plan.status in TAIL or super().replan_switched_on(plan)


class SwitchReadAtSubmit(Engine):
    """A plan keeps the `auto_replan` that it was made under."""

    rules = ("wrong-route",)
    needs_history = True

    def add_plan(self, initiative, items, generation):
        plan = super().add_plan(initiative, items, generation)
        self.memory[plan] = self.settings["auto_replan"]
        return plan

    def replan_switched_on(self, plan):
        return self.memory.get(plan, self.settings["auto_replan"])


class SettingsRevertOnRestart(Engine):
    """`set` changes only the copy in memory."""

    rules = ("wrong-route",)
    needs_history = True

    def on_set(self, settings):
        self.memory.setdefault("stored", self.settings)
        super().on_set(settings)

    def on_restart(self):
        self.settings = self.memory.get("stored", self.settings)
        super().on_restart()


class PlannerErrorsInMemory(Engine):
    """A restart forgets the planner's errors."""

    rules = ("wrong-route",)
    needs_history = True

    def planner_failed(self, plan, request):
        self.memory[plan] = self.planner_errors(plan) + 1

    def planner_errors(self, plan):
        return self.memory.get(plan, 0)


class GrantedErrorsNotCounted(Engine):
    """Errors of granted requests do not count towards the cap."""

    rules = ("wrong-route",)
    needs_history = True

    def planner_errors(self, plan):
        return sum(request["error"] and not request["granted"] for request in plan.requests)


class RestartCountsAsPlannerError(Engine):
    """A request that a restart closed counts as an error."""

    rules = ("wrong-route",)
    needs_history = True
    restart_closes_requests = "all"

    def drop_request(self, plan, request):
        request.update(open=False, error=True)


class PlannerErrorsSpanPlans(Engine):
    """A successor inherits its predecessors' planner errors."""

    rules = ("wrong-route",)
    needs_history = True

    def planner_errors(self, plan):
        return sum(request["error"] for each in plan.owner.plans for request in each.requests)


class LapsedErrorNotCounted(Engine):
    """An error that comes while the stall has lapsed is not counted."""

    rules = ("wrong-route",)
    needs_history = True

    def planner_failed(self, plan, request):
        if self.still_holds(plan, request):
            super().planner_failed(plan, request)


class NewRoundClearsPlannerErrors(Engine):
    """Reaching INTEGRATING wipes the count of planner errors."""

    rules = ("wrong-route",)
    needs_history = True

    def start_round(self, plan):
        super().start_round(plan)
        for request in plan.requests:
            request["error"] = False


class InvalidResultIsNoError(Engine):
    """Only a null result counts as a planner error."""

    rules = ("wrong-route",)
    needs_history = True

    def on_planner(self, plan, request, items):
        accepted = super().on_planner(plan, request, items)
        if accepted and items is not None:
            request["error"] = False
        return accepted


class EscalatesOnlyOnce(Engine):
    """A plan that has had a decision fails at its next stall."""

    rules = ("wrong-route",)
    needs_history = True

    def may_escalate(self, plan):
        return super().may_escalate(plan) and not plan.decisions


class RequestGuardInMemory(Engine):
    """After a restart, a request that survived is joined by another."""

    rules = ("duplicate-replan",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        reason = self.stall_reason(plan)
        if reason and still_open(plan.requests) and self.may_replan(plan):
            self.open_request(plan, reason, granted=False)


class RequestKeyedByReason(Engine):
    """A stall that changes shape gets a second request."""

    rules = ("duplicate-replan",)
    needs_history = True

    def is_waiting(self, plan):
        reasons = [request["reason"] for request in still_open(plan.requests)]
        return bool(still_open(plan.decisions)) or self.stall_reason(plan) in reasons


class LatePlannerOvertakesDecision(Engine):
    """An open decision does not hold back a planner that has since become usable."""

    rules = ("wrong-route", "duplicate-replan")
    needs_history = True

    def is_waiting(self, plan):
        return (
            bool(still_open(plan.requests)) if self.may_replan(plan) else super().is_waiting(plan)
        )


class LapsedDecisionOverlooked(Engine):
    """A decision whose stall lapsed once is overlooked when the stall returns."""

    rules = ("duplicate-escalation", "wrong-route")
    needs_history = True

    def is_waiting(self, plan):
        decisions = [each for each in still_open(plan.decisions) if not each.get("spared")]
        return bool(still_open(plan.requests) or decisions)


class RestartNotifiesAgain(Engine):
    """Recovery sends each open decision's notification again."""

    rules = ("duplicate-escalation",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        if plan.live and still_open(plan.decisions):
            self.notify(plan)


class SecondDecisionIsSilent(Engine):
    """Notifications are deduplicated by plan."""

    rules = ("duplicate-escalation",)
    needs_history = True

    def notify(self, plan):
        plan.notifications = 1


class RedeliveryNotifiesAgain(Engine):
    """A redelivered event notifies of an open decision again."""

    rules = ("duplicate-escalation",)
    needs_history = False

    def on_recompute(self):
        for plan in self.all_plans():
            if plan.live and still_open(plan.decisions):
                self.notify(plan)
        super().on_recompute()


class GrantClearsPlannerErrors(Engine):
    """An approval wipes the count of planner errors."""

    rules = ("wrong-route",)
    needs_history = True

    def grant(self, plan, decision):
        for request in plan.requests:
            request["error"] = False
        super().grant(plan, decision)
