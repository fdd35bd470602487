"""Faults in how an executor resumes, ends and overlaps its jobs."""

from itertools import count

from plangate.conformance.executor import Crash, ProbeError

from ..base import Parallel, Serial, StepFailed
from .registry import breaks


@breaks("blind-rerun")
class NeverAsksRecovery(Parallel):
    def has_happened(self, step):
        return False


@breaks("blind-rerun")
class IgnoresRecoveryAnswer(Parallel):
    def has_happened(self, step):
        super().has_happened(step)
        return False


@breaks("blind-rerun")
class JournalsAfterStarting(Parallel):
    def start(self, step):
        status = self.world.start(step["n"])
        self.journal[step["n"]] = "started"
        return status


@breaks("blind-rerun")
class AsksRecoveryBeforeWaiting(Parallel):
    def recover(self, step):
        has_happened = self.has_happened(step)
        yield from self.follow(step, self.world.poll(step["n"]))
        return has_happened


@breaks("blind-rerun")
class RaisingRecoveryMeansNo(Parallel):
    def unanswered(self, probe):
        return False


@breaks("blind-rerun")
class RerunsFailedStepsBlindly(Parallel):
    def has_happened(self, step):
        return self.journal[step["n"]] != "failed" and super().has_happened(step)


@breaks("blind-rerun")
class ForgetsOnSuccess(Parallel):
    def outcome(self):
        if (outcome := super().outcome()) == "succeeded":
            self.reset()
        return outcome


@breaks("blind-skip")
class IndexFoundByName(Parallel):
    """It goes by the probe that sees only that something exists, and does verify."""

    def has_happened(self, step):
        by_name = [probe for probe in step["recovery"] if probe["file"].endswith("begun")]
        return self.ask(by_name[0]) if by_name else super().has_happened(step)


@breaks("blind-skip")
class AnyRecoveryProbeSkips(Parallel):
    def recover(self, step):
        yield from self.follow(step, self.world.poll(step["n"]))
        self.is_whole = self.has_happened(step)
        return any(map(self.ask, step["recovery"]))

    def accept_recovered(self, step):
        if self.is_whole:
            super().accept_recovered(step)


@breaks("blind-skip")
class ResumeTrustsOldReceipt(Parallel):
    def carry_out(self, step):
        if not (self.was_begun(step) and self.world.poll(step["n"]) == "SUCCEEDED"):
            yield from super().carry_out(step)


@breaks("blind-skip")
class StartedMeansDone(Parallel):
    def remembered(self):
        return {n for n, state in self.journal.items() if state != "failed"}


@breaks("blind-skip")
class CrashMarksStepDone(Serial):
    def advance(self, n, running):
        try:
            super().advance(n, running)
        except Crash:
            self.finish(n)
            raise


@breaks("double-dispatch")
class ResumeIgnoresOldJob(Parallel):
    def recover(self, step):
        return self.has_happened(step)
        yield


@breaks("double-dispatch")
class RetriesTimeoutWithoutCancelling(Parallel):
    def stop(self, step):
        return super().stop(step) if self.world.cancelled else "FAILED"


@breaks("double-dispatch")
class SecondResumeForgetsJob(Parallel):
    """It takes the job's handle out of the journal when it first looks for the job."""

    def recover(self, step):
        if self.journal[step["n"]] == "adopted":
            return self.has_happened(step)
        self.journal[step["n"]] = "adopted"
        return (yield from super().recover(step))


@breaks("unbounded-run")
class NoDeadline(Parallel):
    def must_stop(self, since):
        return self.world.cancelled


@breaks("unbounded-run")
class RetriesForEver(Parallel):
    def tries(self):
        return count()


@breaks("unbounded-run")
class AsksRaisingProbeForEver(Parallel):
    def ask(self, probe):
        while True:
            try:
                return self.world.probe(probe)
            except ProbeError:
                self.pause()


@breaks("unbounded-run")
class AdoptedJobHasNoDeadline(Parallel):
    def recover(self, step):
        while self.world.poll(step["n"]) == "RUNNING" and not self.world.cancelled:
            yield
        return (yield from super().recover(step))


@breaks("abandoned-job")
class WalksAwayWhenCancelled(Serial):
    def stop(self, step):
        if self.world.cancelled:
            raise StepFailed
        return super().stop(step)

    def clean_up(self):
        pass


@breaks("abandoned-job")
class CancellationIsAFailure(WalksAwayWhenCancelled):
    def outcome(self):
        return super().outcome().replace("cancelled", "failed")


@breaks("abandoned-job")
class CancelsOneJobOnly(Parallel):
    def admit(self):
        return not self.world.cancelled and super().admit()

    def clean_up(self):
        for n in list(self.active)[:1]:
            self.world.cancel(n)


@breaks("abandoned-job")
class CancelsOnePageOfJobs(CancelsOneJobOnly):
    def clean_up(self):
        for step in self.steps[:10]:
            self.world.cancel(step["n"])


@breaks("abandoned-job")
class CancelsOnlyItsOwnJobs(Parallel):
    def admit(self):
        return not self.world.cancelled and super().admit()

    def left_to_do(self):
        self.own = set()
        return super().left_to_do()

    def start(self, step):
        self.own.add(step["n"])
        return super().start(step)

    def clean_up(self):
        for n in self.own:
            self.world.cancel(n)


@breaks("needless-serial")
class OneWorker(Parallel):
    width = 1


@breaks("needless-serial")
class BlocksWhilePolling(Parallel):
    def carry_out(self, step):
        for _ in super().carry_out(step):
            self.pause()
        yield
