"""Faults in replacing a plan."""

from ..base import Engine


class AutomaticSuccessorSkipsReview(Engine):
    """The planner's successor starts at once."""

    rules = ("unreviewed-successor",)
    needs_history = True

    def supersede(self, plan, items, generation):
        super().supersede(plan, items, generation)
        if generation:
            self.move(plan.owner.plans[-1], "EXECUTING")


class GrantCountsAsReview(Engine):
    """Approval of a replan is taken as approval of its result."""

    rules = ("unreviewed-successor",)
    needs_history = True

    def on_planner(self, plan, request, items):
        known = len(plan.owner.plans)
        accepted = super().on_planner(plan, request, items)
        if request["granted"] and len(plan.owner.plans) > known:
            self.move(plan.owner.plans[-1], "EXECUTING")
        return accepted


class RestartResumesSuccessor(Engine):
    """Recovery starts the last plan of each ACTIVE project."""

    rules = ("unreviewed-successor",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        if plan.status == "PENDING_REVIEW" and plan.owner.project == "ACTIVE":
            self.move(plan, "EXECUTING")


class GenerationSticksAtOne(Engine):
    """Every automatic successor is generation 1."""

    rules = ("replan-generation",)
    needs_history = True

    def next_generation(self, plan, request):
        return min(super().next_generation(plan, request), 1)


class GrantKeepsCounting(Engine):
    """A granted request raises the generation like any other."""

    rules = ("replan-generation",)
    needs_history = True

    def next_generation(self, plan, request):
        return plan.generation + 1 if request else 0


class OperatorInheritsGeneration(Engine):
    """An operator's replan copies the old generation."""

    rules = ("replan-generation",)
    needs_history = True

    def next_generation(self, plan, request):
        return super().next_generation(plan, request) if request else plan.generation


class GenerationCountsPlans(Engine):
    """An automatic successor's generation is its position in the list."""

    rules = ("replan-generation",)
    needs_history = True

    def next_generation(self, plan, request):
        return len(plan.owner.plans) if super().next_generation(plan, request) else 0


class GrantForgottenOnRestart(Engine):
    """The worker knows only in memory that its request was granted."""

    rules = ("replan-generation",)
    needs_history = True

    def open_request(self, plan, reason, granted):
        super().open_request(plan, reason, granted)
        self.memory[plan] = granted

    def next_generation(self, plan, request):
        return plan.generation + 1 if request and not self.memory.get(plan) else 0


class ReplanOfSupersededPlan(Engine):
    """An operator's replan of a superseded plan adds a second successor."""

    rules = ("duplicate-replan", "terminal-has-exit", "wrong-reply")
    needs_history = True

    def on_replan(self, plan, items):
        if plan.status == "SUPERSEDED" and self.valid_items(items):
            self.add_plan(plan.owner, items, 0)
            return True
        return super().on_replan(plan, items)


class PendingPlanNotSuperseded(Engine):
    """Replanning before review leaves the old plan live."""

    rules = ("duplicate-replan",)
    needs_history = False

    def supersede(self, plan, items, generation):
        if plan.status == "PENDING_REVIEW":
            self.add_plan(plan.owner, items, generation)
        else:
            super().supersede(plan, items, generation)


class SuccessorInheritsFinishedTasks(Engine):
    """A successor's item takes over the finished task of the old item with its id."""

    rules = ("side-effect", "wrong-reply", "early-tail")
    needs_history = True

    def supersede(self, plan, items, generation):
        super().supersede(plan, items, generation)
        for key, item in plan.owner.plans[-1].items.items():
            if "status" in item and plan.items.get(key, {}).get("status") == "COMPLETED":
                item["status"] = "COMPLETED"
