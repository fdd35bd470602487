"""Executors that use each freedom of the contract. None may be accused."""

import asyncio
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import Context

from plangate.conformance.executor import ProbeError

from .base import Parallel, Serial, StepFailed


class Bare(Serial):
    capabilities = ("executor",)


class StopsAtFirstFailure(Parallel):
    """It cancels the other jobs when one fails, and never retries."""

    attempts = probe_tries = 1

    def admit(self):
        for n in self.active if self.failed else ():
            self.world.cancel(n)
        return not self.failed and super().admit()


class LeavesOtherJobsToAResume(Parallel):
    """It ends as soon as one step fails."""

    def admit(self):
        return (self.world.cancelled or not self.failed) and super().admit()


class NoJournal(Parallel):
    """It asks the world about every step, in every run."""

    def run(self, plan, deadline, world):
        self.journal = {step["n"]: "started" for step in plan["steps"]}
        return super().run(plan, deadline, world)

    def recover(self, step):
        status = yield from self.follow(step, self.world.poll(step["n"]))
        if step["recovery"] or status == "NONE":
            return self.has_happened(step)
        return status == "SUCCEEDED" and self.meets_criterion(step)


class CancelsOldJobs(Serial):
    def recover(self, step):
        self.world.cancel(step["n"])
        return self.has_happened(step)
        yield


class TwoTriesInAll(Parallel):
    def reset(self):
        self.tried = Counter()
        super().reset()

    def start(self, step):
        self.tried[step["n"]] += 1
        if self.tried[step["n"]] > 2:
            raise StepFailed
        return super().start(step)


class DistrustsStoppedJobs(Parallel):
    def accept_recovered(self, step):
        if self.world.poll(step["n"]) != "SUCCEEDED":
            raise StepFailed
        super().accept_recovered(step)


class CriterionHasLastWord(Parallel):
    """A job that failed may have done its work, and what is proven needs no recovery probe."""

    def has_worked(self, step, status):
        return self.meets_criterion(step) if step["success"] else status == "SUCCEEDED"

    def has_happened(self, step):
        is_proven = step["success"] and self.meets_criterion(step)
        return is_proven or super().has_happened(step)


class AsksEveryProbe(Parallel):
    """It also peeks at probes while the job runs."""

    def meets_criterion(self, step):
        answers = [self.ask(probe) for probe in reversed(step["success"])]
        return all(answers)

    def pause(self):
        for step in self.steps:
            if step["n"] in self.active and not self.world.cancelled:
                for probe in step["recovery"][:1]:
                    with suppress(ProbeError):
                        self.world.probe(probe)
        super().pause()


class GivesJobsGrace(Parallel):
    def admit(self):
        if not self.world.cancelled:
            self.last_calm = self.world.now
        return super().admit()

    def must_stop(self, since):
        is_over = self.world.cancelled and self.world.now - self.last_calm > 30
        return is_over or self.world.now - since > self.deadline


class QueuesItsCalls(Parallel):
    """Each task's call waits its turn, as promises do, so a start can cross the cancellation."""

    width = 12

    def follow(self, step, status):
        if status == "QUEUED":
            yield
            status = Context().run(super().start, step)  # as in a task of its own
        return (yield from super().follow(step, status))

    def start(self, step):
        return "QUEUED"


class NeverSleeps(Parallel):
    def pause(self):
        pass


class Impatient(Parallel):
    def must_stop(self, since):
        return self.world.cancelled or self.world.now - since > 10


class BacksOff(Parallel):
    """It keeps a deadline of its own, an hour."""

    def must_stop(self, since):
        self.interval = (self.world.now - since) / 2 + 0.1
        return self.world.cancelled or self.world.now - since > 3_600


class InWavesBackwards(Parallel):
    width = 2

    def left_to_do(self):
        return super().left_to_do()[::-1]

    def admit(self):
        return self.active or super().admit()


class FailureIsFinal(Serial):
    def left_to_do(self):
        return [] if "failed" in self.journal.values() else super().left_to_do()

    def fail(self, n):
        if not self.world.cancelled:
            super().fail(n)


class CancellationOutlivesACrash(Parallel):
    def reset(self):
        self.is_cancelling = False
        super().reset()

    def may_go_on(self):
        self.is_cancelling |= self.world.cancelled
        return not self.is_cancelling

    def outcome(self):
        if not self.is_cancelling:
            return super().outcome()
        self.clean_up()
        self.is_cancelling = False
        return "cancelled"


class Threads(Parallel):
    def run(self, plan, deadline, world):
        self.world, self.deadline, self.steps = world, deadline, plan["steps"]
        self.done, self.failed = self.remembered(), set()
        waiting, futures = self.left_to_do(), set()
        with ThreadPoolExecutor(self.width) as pool:
            while True:
                ready = [step for step in waiting if self.is_ready(step)]
                waiting = [step for step in waiting if step not in ready]
                futures |= {pool.submit(self.work, step) for step in ready}
                if not futures:
                    break
                finished, futures = wait(futures, return_when=FIRST_COMPLETED)
                for future in finished:
                    if n := future.result():
                        self.finish(*n)
        if world.cancelled:
            self.clean_up()
        return {"outcome": self.outcome(), "done": sorted(self.done)}

    def work(self, step):
        with suppress(StepFailed):
            for _ in self.carry_out(step):
                self.pause()
            return [step["n"]]


class Tasks(Parallel):
    """A task group wraps the crash in an exception group."""

    async def run(self, plan, deadline, world):
        self.world, self.deadline, self.steps = world, deadline, plan["steps"]
        self.done, self.failed, tasks = self.remembered(), set(), {}
        async with asyncio.TaskGroup() as group:
            for step in self.left_to_do():
                parents = [tasks[n] for n in step["depends_on"] if n in tasks]
                tasks[step["n"]] = group.create_task(self.work(step, parents))
        if world.cancelled:
            self.clean_up()
        return {"outcome": self.outcome(), "done": sorted(self.done)}

    async def work(self, step, parents):
        for parent in parents:
            await parent
        if self.is_ready(step):
            with suppress(StepFailed):
                for _ in self.carry_out(step):
                    self.pause()
                    await asyncio.sleep(0)
                self.finish(step["n"])


LAWFUL = {
    name: each
    for name, each in list(globals().items())
    if isinstance(each, type) and issubclass(each, Parallel)
}
