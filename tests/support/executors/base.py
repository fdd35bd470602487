"""A correct executor in small methods, so that a fault or a freedom overrides just one.

A step is a generator that yields when it must wait. It shares no code with the reference.
"""

from plangate.conformance.executor import ProbeError


class StepFailed(Exception):
    pass


class Parallel:
    capabilities = ("executor", "resume", "cancel", "parallel")
    width = 4
    attempts = 2
    probe_tries = 3
    interval = 2

    def hello(self):
        return {"protocol": 1, "name": type(self).__name__, "capabilities": self.capabilities}

    def reset(self):
        self.journal = {}  # "started", "failed" or "done" for each step

    def run(self, plan, deadline, world):
        self.world, self.deadline, self.steps = world, deadline, plan["steps"]
        self.is_resume = bool(self.journal)
        self.done, self.failed, self.active = self.remembered(), set(), {}
        self.waiting = self.left_to_do()
        while self.admit():
            for n, running in list(self.active.items()):
                self.advance(n, running)
            if self.active:
                self.pause()
        if world.cancelled:
            self.clean_up()
        return {"outcome": self.outcome(), "done": sorted(self.done)}

    def remembered(self):
        return {n for n, state in self.journal.items() if state == "done"}

    def left_to_do(self):
        return [step for step in self.steps if step["n"] not in self.done]

    def admit(self):
        for step in list(self.waiting):
            if len(self.active) < self.width and self.may_go_on() and self.is_ready(step):
                self.waiting.remove(step)
                self.active[step["n"]] = self.carry_out(step)
        return self.active

    def may_go_on(self):
        return not self.world.cancelled

    def is_ready(self, step):
        return self.done.issuperset(step["depends_on"])

    def advance(self, n, running):
        try:
            next(running)
        except StopIteration:
            del self.active[n]
            self.finish(n)
        except StepFailed:
            del self.active[n]
            self.fail(n)

    def pause(self):
        self.world.sleep(self.interval)

    def finish(self, n):
        self.journal[n] = "done"
        self.done.add(n)

    def fail(self, n):
        if n in self.journal:
            self.journal[n] = "failed"
        self.failed.add(n)

    def clean_up(self):
        for n in self.journal.keys() - self.done:
            self.world.cancel(n)

    def outcome(self):
        if self.world.cancelled:
            return "cancelled"
        return "succeeded" if len(self.done) == len(self.steps) else "failed"

    def carry_out(self, step):
        if self.was_begun(step) and (yield from self.recover(step)):
            self.accept_recovered(step)
            return
        for _ in self.tries():
            if self.world.cancelled:
                break
            status = yield from self.follow(step, self.start(step))
            if self.has_worked(step, status):
                return
        raise StepFailed

    def tries(self):
        return range(self.attempts)

    def was_begun(self, step):
        return step["n"] in self.journal

    def recover(self, step):
        yield from self.follow(step, self.world.poll(step["n"]))
        return self.has_happened(step)

    def has_happened(self, step):
        return bool(step["recovery"]) and all(map(self.ask, step["recovery"]))

    def accept_recovered(self, step):
        if not self.meets_criterion(step):
            raise StepFailed

    def start(self, step):
        self.journal[step["n"]] = "started"
        return self.world.start(step["n"])

    def follow(self, step, status):
        since = self.world.now
        while status == "RUNNING":
            if self.must_stop(since):
                return self.stop(step)
            yield
            status = self.world.poll(step["n"])
        return status

    def must_stop(self, since):
        return self.world.cancelled or self.world.now - since > self.deadline

    def stop(self, step):
        return self.world.cancel(step["n"])

    def has_worked(self, step, status):
        return status == "SUCCEEDED" and self.meets_criterion(step)

    def meets_criterion(self, step):
        return all(map(self.ask, step["success"]))

    def ask(self, probe):
        for _ in range(self.probe_tries):
            try:
                return self.world.probe(probe)
            except ProbeError:
                pass
        return self.unanswered(probe)

    def unanswered(self, probe):
        raise StepFailed


class Serial(Parallel):
    capabilities = ("executor", "resume", "cancel")
    width = 1
