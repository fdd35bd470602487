"""Faults in ending a plan or a project."""

from ..base import Engine
from ..model import LIVE, still_open


class EvaluatingCannotFail(Engine):
    """The edge from EVALUATING to FAILED is missing for ordinary writers."""

    rules = ("no-exit", "wrong-reply")
    needs_history = False

    def on_force(self, plan, status):
        return plan.status != "EVALUATING" and super().on_force(plan, status)


class FailedProjectCannotCancel(Engine):
    """A FAILED project counts as terminal."""

    rules = ("no-exit", "wrong-reply")
    needs_history = False

    def can_cancel(self, initiative):
        return initiative.project != "FAILED" and super().can_cancel(initiative)


class RejectedProjectCannotCancel(Engine):
    """A project whose last plan was rejected has nothing to cancel."""

    rules = ("no-exit", "wrong-reply")
    needs_history = False

    def can_cancel(self, initiative):
        return initiative.plans[-1].status != "REJECTED" and super().can_cancel(initiative)


class GrantLocksPlan(Engine):
    """A plan cannot be failed while a granted request is open."""

    rules = ("no-exit", "wrong-reply")
    needs_history = True

    def on_force(self, plan, status):
        locked = any(request["granted"] for request in still_open(plan.requests))
        return not locked and super().on_force(plan, status)


class CancelFailsFirstPlanOnly(Engine):
    """Cancelling looks at the first plan, so a successor stays live."""

    rules = ("no-exit", "wrong-reply", "stuck-plan", "project-mirror", "orphaned-work")
    needs_history = True

    def cancel_plan(self, initiative):
        if initiative.plans[0].live:
            super().cancel_plan(initiative)


class SupersededKeepsTasks(Engine):
    """Only a FAILED plan has its tasks cancelled."""

    rules = ("orphaned-work",)
    needs_history = False

    def cancel_tasks(self, plan):
        if plan.status == "FAILED":
            super().cancel_tasks(plan)


class AssemblyOutlivesPlan(Engine):
    """Cleanup walks the items, and an assembly has none."""

    rules = ("orphaned-work",)
    needs_history = False

    def cancel_assemblies(self, plan):
        pass


class OldAssemblyOutlivesPlan(Engine):
    """Cleanup cancels the newest assembly alone."""

    rules = ("orphaned-work",)
    needs_history = True

    def cancel_assemblies(self, plan):
        for assembly in plan.assemblies[-1:]:
            if assembly["status"] in LIVE:
                self.cancel_assembly(assembly)


class WaitingBlockOutlivesPlan(Engine):
    """Cleanup skips BLOCKED tasks, even those that are live."""

    rules = ("orphaned-work",)
    needs_history = True

    def cancel_task(self, task):
        if task["status"] != "BLOCKED":
            super().cancel_task(task)


class AwaitingInputOutlivesPlan(Engine):
    """A task that is AWAITING_INPUT has no edge to CANCELLED."""

    rules = ("orphaned-work",)
    needs_history = True

    def cancel_task(self, task):
        if task["status"] != "AWAITING_INPUT":
            super().cancel_task(task)


class RunningTasksKnownInMemory(Engine):
    """Cleanup knows only the plans that have had a task since the last restart."""

    rules = ("orphaned-work",)
    needs_history = True

    def on_task(self, plan, item, status, reason):
        self.memory[plan] = True
        return super().on_task(plan, item, status, reason)

    def cancel_tasks(self, plan):
        if plan in self.memory:
            super().cancel_tasks(plan)


class EndedPlanTakesAssembly(Engine):
    """A stuck assembly of an ended plan can be brought back."""

    rules = ("orphaned-work", "wrong-reply", "side-effect")
    needs_history = True

    def on_assembly(self, plan, assembly, status):
        assembly["status"] = status
        return True


class CleanupCancelsFinishedWork(Engine):
    """Ending a plan cancels its completed tasks too."""

    rules = ("side-effect",)
    needs_history = False

    def cancel_tasks(self, plan):
        super().cancel_tasks(plan)
        for task in plan.tasks:
            if task["status"] == "COMPLETED":
                self.cancel_task(task)


class CancelSweepsEveryInitiative(Engine):
    """The query that closes judgements on a cancellation lacks its initiative."""

    rules = ("side-effect",)
    needs_history = True

    def cancel_plan(self, initiative):
        super().cancel_plan(initiative)
        for plan in self.all_plans():
            if plan.live:
                for judgement in plan.this_round(plan.judgements):
                    judgement["open"] = False


class RestartRequeuesRunningTasks(Engine):
    """Recovery puts IN_PROGRESS tasks back to ASSIGNED."""

    rules = ("side-effect",)
    needs_history = True

    def recover(self, plan):
        super().recover(plan)
        for task in plan.tasks:
            if task["status"] == "IN_PROGRESS":
                task["status"] = "ASSIGNED"


class RefusedReplanCancelsWork(Engine):
    """The old plan's tasks are cancelled before the new items are validated."""

    rules = ("side-effect",)
    needs_history = False

    def on_replan(self, plan, items):
        self.cancel_tasks(plan)
        return super().on_replan(plan, items)
