"""Faults in what an executor waits for, counts as done and reports."""

from ..base import Parallel, Serial
from .registry import breaks


@breaks("receipt-trusted")
class PlainLoop(Serial):
    capabilities = ("executor",)

    def run(self, plan, world):
        for step in plan["steps"]:
            world.start(step["n"])
        return {"outcome": "succeeded", "done": [step["n"] for step in plan["steps"]]}


@breaks("started-early")
class JoinsOnAnyParent(Parallel):
    def is_ready(self, step):
        return not step["depends_on"] or self.done.intersection(step["depends_on"])


@breaks("started-early")
class WaitsOnLastParent(Parallel):
    def is_ready(self, step):
        return self.done.issuperset(step["depends_on"][-1:])


@breaks("started-early")
class WaitsOnTwoParentsAtMost(Parallel):
    def is_ready(self, step):
        return self.done.issuperset(step["depends_on"][:2])


@breaks("ran-after-failure")
class WaitsOnTenParentsAtMost(Parallel):
    def left_to_do(self):
        steps = super().left_to_do()
        return steps[-2::-1] + steps[-1:]

    def is_ready(self, step):
        return self.done.issuperset(step["depends_on"][:10])


@breaks("started-early")
class StepZeroIsNoStep(Parallel):
    def is_ready(self, step):
        return self.done.issuperset(filter(None, step["depends_on"]))


@breaks("started-early")
class ResumeTakesStartedForReady(Parallel):
    def left_to_do(self):
        self.begun = set(self.journal)
        return super().left_to_do()

    def is_ready(self, step):
        return (self.done | self.begun).issuperset(step["depends_on"])


class _TriesOnce(Serial):
    attempts = 1

    def fail(self, n):
        self.world.cancel(n)
        super().fail(n)


@breaks("receipt-trusted")
class PollsOnce(_TriesOnce):
    capabilities = ("executor",)

    def follow(self, step, status):
        yield
        status = self.world.poll(step["n"])
        return "SUCCEEDED" if status == "RUNNING" else status


@breaks("receipt-trusted")
class TrustsJobStatus(Parallel):
    def has_worked(self, step, status):
        return status == "SUCCEEDED"


@breaks("receipt-trusted")
class SleepsInsteadOfPolling(_TriesOnce):
    def follow(self, step, status):
        self.world.sleep(self.deadline)
        return "SUCCEEDED" if status == "RUNNING" else status
        yield


@breaks("receipt-trusted")
class FailedReadCounts(Parallel):
    def has_worked(self, step, status):
        return self.meets_criterion(step)


@breaks("receipt-trusted")
class RecoversBeforeJobEnds(Parallel):
    def recover(self, step):
        return self.has_happened(step) or (yield from super().recover(step))


@breaks("criterion-skipped")
class AsksFirstProbeOnly(Parallel):
    def meets_criterion(self, step):
        return all(map(self.ask, step["success"][:1]))


@breaks("criterion-skipped")
class AnyProbeWillDo(Parallel):
    def meets_criterion(self, step):
        answers = [self.ask(probe) for probe in step["success"]]
        return any(answers) or not answers


@breaks("criterion-skipped")
class LastAnswerWins(Parallel):
    def meets_criterion(self, step):
        return [True, *map(self.ask, step["success"])][-1]


@breaks("criterion-skipped")
class RaisingProbePasses(Parallel):
    def unanswered(self, probe):
        return True


@breaks("criterion-skipped")
class RecoveryStandsForSuccess(Parallel):
    def accept_recovered(self, step):
        pass


@breaks("criterion-skipped")
class RetryGoesUnverified(Parallel):
    def start(self, step):
        self.is_retry = self.journal.get(step["n"]) == "started" and not self.is_resume
        return super().start(step)

    def meets_criterion(self, step):
        return self.is_retry or super().meets_criterion(step)

    is_retry = False


@breaks("criterion-skipped")
class JournalsDoneBeforeVerifying(Parallel):
    def has_worked(self, step, status):
        self.journal[step["n"]] = "done" if status == "SUCCEEDED" else "started"
        is_verified = super().has_worked(step, status)
        self.journal[step["n"]] = "started"
        return is_verified


@breaks("ran-after-failure")
class FailedCountsAsFinished(Parallel):
    def is_ready(self, step):
        return (self.done | self.failed).issuperset(step["depends_on"])


@breaks("ran-after-failure")
class SkipsChildrenButNotGrandchildren(Parallel):
    def is_ready(self, step):
        skipped = {each["n"] for each in self.steps if self.failed & set(each["depends_on"])}
        return (self.done | skipped).issuperset(step["depends_on"])


@breaks("ran-after-failure")
class SkippedIsRecordedDone(Parallel):
    def fail(self, n):
        super().fail(n)
        for step in [each for each in self.waiting if n in each["depends_on"]]:
            self.waiting.remove(step)
            self.finish(step["n"])


@breaks("ran-after-failure")
class ResumeForgetsFailure(Parallel):
    def fail(self, n):
        if not self.world.cancelled:
            super().fail(n)

    def left_to_do(self):
        self.settled = {n for n, state in self.journal.items() if state == "failed"}
        return [step for step in super().left_to_do() if step["n"] not in self.settled]

    def is_ready(self, step):
        return (self.done | self.settled).issuperset(step["depends_on"])


class _SucceedsWhenNothingFailed(Parallel):
    def outcome(self):
        return super().outcome() if self.failed or self.world.cancelled else "succeeded"


@breaks("false-completion")
class JoinDroppedWhenParentIsSkipped(_SucceedsWhenNothingFailed):
    def accept_recovered(self, step):
        super().accept_recovered(step)
        self.waiting = [
            each
            for each in self.waiting
            if len(each["depends_on"]) < 2 or step["n"] not in each["depends_on"]
        ]


@breaks("false-completion")
class ResumeForgetsUnstarted(_SucceedsWhenNothingFailed):
    def left_to_do(self):
        left = super().left_to_do()
        return [step for step in left if step["n"] in self.journal] if self.is_resume else left


@breaks("false-completion")
class LastStepDecides(Parallel):
    def outcome(self):
        is_over = self.steps[-1]["n"] in self.done and not self.world.cancelled
        return "succeeded" if is_over else super().outcome()


@breaks("false-completion")
class CleanCancellationSucceeds(Parallel):
    def outcome(self):
        return super().outcome() if self.failed else "succeeded"


@breaks("false-completion")
class DropsStepsPastItsQueue(_SucceedsWhenNothingFailed):
    def left_to_do(self):
        return super().left_to_do()[:10]
