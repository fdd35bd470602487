"""Faults in how an executor obeys a cancellation, gives up, and goes on after an interruption."""

from ..base import Parallel, Serial, StepFailed
from .registry import breaks


@breaks("cancel-ignored")
class StartsDependentsWhenCancelled(Parallel):
    def may_go_on(self):
        return True

    def carry_out(self, step):
        if self.world.cancelled and step["depends_on"] and not self.was_begun(step):
            self.start(step)
        yield from super().carry_out(step)


@breaks("cancel-ignored")
class DrainsItsQueue(Parallel):
    """It asks whether it is cancelled as a step joins the queue, and not as it leaves."""

    def may_go_on(self):
        return True

    def carry_out(self, step):
        if self.world.cancelled and not (step["depends_on"] or self.was_begun(step)):
            self.start(step)
        yield from super().carry_out(step)


@breaks("cancel-ignored")
class SerialDrainsItsQueue(DrainsItsQueue, Serial):
    pass


@breaks("cancel-ignored")
class FinishesLaunchingItsBatch(Parallel):
    """It asks whether it is cancelled once for all the steps that are ready."""

    def carry_out(self, step):
        if self.world.cancelled and not self.is_resume and not self.was_begun(step):
            self.start(step)
        yield from super().carry_out(step)


@breaks("cancel-ignored")
class RetriesCancelledJob(Parallel):
    def stop(self, step):
        super().stop(step)
        if self.world.cancelled:
            self.start(step)
        return super().stop(step)


@breaks("cancel-ignored")
class WaitsOutCancellation(Parallel):
    def must_stop(self, since):
        return self.world.now - since > self.deadline


@breaks("cancel-ignored")
class WaitsOutWithBackOff(Serial):
    def must_stop(self, since):
        self.interval = self.world.now - since + 1
        return self.world.now - since > self.deadline


@breaks("cancel-ignored")
class WaitsOutAdoptedJobs(Parallel):
    def recover(self, step):
        since = self.world.now
        while self.world.poll(step["n"]) == "RUNNING" and self.world.now - since < self.deadline:
            yield
        self.world.cancel(step["n"])
        return self.has_happened(step)


@breaks("cancel-ignored")
class StopsOneJobAndWaitsForTheRest(Parallel):
    def left_to_do(self):
        self.has_stopped_one = False
        return super().left_to_do()

    def must_stop(self, since):
        is_first = self.world.cancelled and not self.has_stopped_one
        self.has_stopped_one |= is_first
        return is_first or self.world.now - since > self.deadline


@breaks("cancel-ignored")
class RetriesFailureWhenCancelled(Serial):
    def has_worked(self, step, status):
        if status == "FAILED" and self.world.cancelled:
            self.start(step)
        return super().has_worked(step, status)


@breaks("cancel-ignored")
class LateFinishIsSuccess(Parallel):
    def outcome(self):
        return "succeeded" if len(self.done) == len(self.steps) else super().outcome()


@breaks("orphaned-job")
class TimeoutLeavesJob(Parallel):
    def stop(self, step):
        if self.world.cancelled:
            return super().stop(step)
        raise StepFailed


@breaks("orphaned-job")
class TimeoutLeavesAdoptedJob(Parallel):
    def stop(self, step):
        if self.world.cancelled or not self.is_resume:
            return super().stop(step)
        raise StepFailed


@breaks("orphaned-job")
class TimeoutLeavesRetriedJob(Parallel):
    def tries(self):
        for attempt in super().tries():
            self.is_retry = attempt > 0
            yield attempt

    def stop(self, step):
        if self.world.cancelled or self.is_resume or not self.is_retry:
            return super().stop(step)
        raise StepFailed


@breaks("stuck-resume")
class AtMostOnce(Parallel):
    def start(self, step):
        if step["n"] in self.journal:
            raise StepFailed
        return super().start(step)


@breaks("stuck-resume")
class CancelledForGood(Parallel):
    def clean_up(self):
        super().clean_up()
        self.journal = {n: "done" if n in self.done else "off" for n in self.journal}

    def left_to_do(self):
        return [step for step in super().left_to_do() if self.journal.get(step["n"]) != "off"]


@breaks("stuck-resume")
class DeadJobIsAFailure(Parallel):
    def recover(self, step):
        if (yield from self.follow(step, self.world.poll(step["n"]))) == "FAILED":
            raise StepFailed
        return self.has_happened(step)


@breaks("stuck-resume")
class LostStartIsInDoubtForGood(Parallel):
    def recover(self, step):
        if self.world.poll(step["n"]) == "NONE":
            raise StepFailed
        return (yield from super().recover(step))


@breaks("done-forgotten")
class ReportsThisRunOnly(Parallel):
    outcomes = ("succeeded", "failed", "cancelled")

    def run(self, plan, deadline, world):
        earlier, ending = self.remembered(), super().run(plan, deadline, world)
        if ending["outcome"] in self.outcomes:
            ending["done"] = sorted(self.done - earlier)
        return ending


@breaks("done-forgotten")
class FailureReportsThisRunOnly(ReportsThisRunOnly):
    outcomes = ("failed",)


@breaks("done-forgotten")
class CancellationReportsThisRunOnly(ReportsThisRunOnly):
    outcomes = ("cancelled",)


@breaks("finished-rerun")
class CheckpointsOnlyAtTheEnd(Parallel):
    """Recovery probes hide it, where a step has them."""

    def finish(self, n):
        self.done.add(n)

    def outcome(self):
        self.journal |= dict.fromkeys(self.done, "done")
        return super().outcome()


@breaks("finished-rerun")
class FailureDropsTheCheckpoint(Parallel):
    def outcome(self):
        if (outcome := super().outcome()) == "failed":
            self.journal = dict.fromkeys(self.journal, "started")
        return outcome
