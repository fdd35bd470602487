"""Faults in seeing a stall and naming its reason."""

from ..base import Engine
from ..model import FAILED, LIVE_BLOCKS, still_open


class AuthRequiredIsStuck(Engine):
    """AUTH_REQUIRED is missing from the live statuses."""

    rules = ("false-stall", "orphaned-work")
    needs_history = True

    def classify(self, item):
        return "stuck" if item.get("status") == "AUTH_REQUIRED" else super().classify(item)


class RedTeamWaitIsStuck(Engine):
    """`red_team_unstaffed` is missing from the live reasons."""

    rules = ("false-stall", "orphaned-work")
    needs_history = True

    def classify(self, item):
        waiting = (item.get("status"), item.get("reason")) == ("BLOCKED", "red_team_unstaffed")
        return "stuck" if waiting else super().classify(item)


class UndecidedIsNotLive(Engine):
    """An undecided decision does not keep a plan with dead work alive."""

    rules = ("false-stall",)
    needs_history = False

    def stall_reason(self, plan):
        if plan.status == "EXECUTING":
            work = [item for item in plan.items.values() if "status" in item]
            return self.item_stall(set(map(self.classify, work)) - {"done"})
        return super().stall_reason(plan)


class MixedReadsAsFailed(Engine):
    """Failed and stuck items together are called `all_failed`."""

    rules = ("false-stall",)
    needs_history = False

    def item_stall(self, classes):
        reason = super().item_stall(classes)
        return "all_failed" if reason == "mixed_dead" else reason


class SuspendedAssemblyStalls(Engine):
    """A SUSPENDED assembly counts as failed."""

    rules = ("false-stall",)
    needs_history = True

    def assembly_failed(self, plan):
        return self.assembly_status(plan) in (*FAILED, "SUSPENDED")


class ExhaustedJudgeStalls(Engine):
    """A round that has run out of attempts is routed as unmet."""

    rules = ("false-stall",)
    needs_history = True

    def evaluation_unmet(self, plan):
        spent = self.attempts_used(plan) >= self.settings["max_attempts"]
        return super().evaluation_unmet(plan) or (spent and not self.is_being_judged(plan))


class UnstoredVerdictStalls(Engine):
    """A failing verdict is routed though its report could not be stored."""

    rules = ("false-stall",)
    needs_history = True

    def report_write_failed(self, plan, index, verdicts):
        if not self.passes(verdicts) and not self.is_waiting(plan):
            self.route(plan, "evaluation_unmet")


class FirstReasonIsCached(Engine):
    """Every request records the reason of the plan's first."""

    rules = ("false-stall",)
    needs_history = True

    def open_request(self, plan, reason, granted):
        super().open_request(plan, plan.requests[0]["reason"] if plan.requests else reason, granted)


class GrantCopiesOldReason(Engine):
    """A granted request records its decision's reason, though the stall has changed shape."""

    rules = ("false-stall",)
    needs_history = True

    def open_request(self, plan, reason, granted):
        super().open_request(plan, plan.decisions[-1]["reason"] if granted else reason, granted)


class GivesUpWithGenericReason(Engine):
    """A stall with nowhere to go fails the plan without its reason."""

    rules = ("false-stall", "wrong-route")
    needs_history = False

    def give_up(self, plan, reason):
        self.fail(plan, "stalled")


class InterruptedIsLive(Engine):
    """An INTERRUPTED task is expected to come back."""

    rules = ("silent-stall",)
    needs_history = True

    def classify(self, item):
        return "live" if item.get("status") == "INTERRUPTED" else super().classify(item)


class BlockedWithoutReasonIsLive(Engine):
    """A task that is BLOCKED for no reason counts as live."""

    rules = ("silent-stall",)
    needs_history = True

    def classify(self, item):
        unexplained = item == {"status": "BLOCKED", "reason": None}
        return "live" if unexplained else super().classify(item)


class LiveReasonOutranksStatus(Engine):
    """A live reason is honoured on a stuck task that is not BLOCKED."""

    rules = ("silent-stall",)
    needs_history = True

    def classify(self, item):
        kind = super().classify(item)
        return "live" if kind == "stuck" and item.get("reason") in LIVE_BLOCKS else kind


class BlockReasonNeverUpdated(Engine):
    """A task update that keeps the status is dropped, with its new reason."""

    rules = ("wrong-reply", "silent-stall", "false-stall")
    needs_history = True

    def on_task(self, plan, item, status, reason):
        if plan.items[item]["status"] == status == "BLOCKED":
            return self.takes_work(plan)
        return super().on_task(plan, item, status, reason)


class DoneItemHidesStall(Engine):
    """A plan stalls only when every item is dead."""

    rules = ("silent-stall",)
    needs_history = False

    def stall_reason(self, plan):
        if plan.status == "EXECUTING" and "done" in map(self.classify, plan.items.values()):
            return None
        return super().stall_reason(plan)


class RejectedAssemblyWaits(Engine):
    """An assembly that is REJECTED is waited for."""

    rules = ("silent-stall",)
    needs_history = True

    def assembly_failed(self, plan):
        return self.assembly_status(plan) in ("FAILED", "CANCELLED")


class ReturningStallIgnored(Engine):
    """A stall whose request was closed when it lapsed is never routed again."""

    rules = ("silent-stall",)
    needs_history = True
    closes_lapsed_requests = True

    def close_or_spare(self, record, close):
        super().close_or_spare(record, close)
        record["lapsed"] = True

    def is_waiting(self, plan):
        handled = [request["reason"] for request in plan.requests if "lapsed" in request]
        return super().is_waiting(plan) or self.stall_reason(plan) in handled


class OldPlanRequestBlocksSuccessor(Engine):
    """A request left open on a superseded plan makes its successor wait."""

    rules = ("silent-stall",)
    needs_history = True

    def is_waiting(self, plan):
        return super().is_waiting(plan) or any(still_open(old.requests) for old in plan.owner.plans)


class OtherInitiativeDecisionBlocks(Engine):
    """A decision is looked up by its reason alone, across initiatives."""

    rules = ("silent-stall",)
    needs_history = True

    def open_decision(self, plan, reason):
        others = [other for other in self.all_plans() if other.owner is not plan.owner]
        if not any(d["reason"] == reason for other in others for d in still_open(other.decisions)):
            super().open_decision(plan, reason)


class NowhereToGoParks(Engine):
    """A stall with no planner and no person is only logged."""

    rules = ("silent-stall",)
    needs_history = False

    def give_up(self, plan, reason):
        pass
