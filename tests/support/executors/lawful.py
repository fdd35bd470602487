"""Executors that use each freedom of the contract. None may be accused."""

import asyncio
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress

from plangate.conformance.executor import ProbeError

from .base import Parallel, Serial, StepFailed


class Bare(Serial):
    capabilities = ("executor",)


class StopsAtFirstFailure(Parallel):
    """It leaves other jobs running when it fails, and never retries."""

    attempts = probe_tries = 1

    def admit(self):
        return not self.failed and super().admit()


class NoJournal(Parallel):
    """It asks the world about every step, in every run."""

    def run(self, plan, deadline, world):
        self.journal = {step["n"]: "started" for step in plan["steps"]}
        return super().run(plan, deadline, world)


class CancelsOldJobs(Serial):
    def recover(self, step):
        self.world.cancel(step["n"])
        return self.has_happened(step)
        yield


class AtMostOnce(Parallel):
    attempts = 1

    def start(self, step):
        if step["n"] in self.journal:
            raise StepFailed
        return super().start(step)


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


class WaitsOutCancellation(Parallel):
    def must_stop(self, since):
        return self.world.now - since > self.deadline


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
