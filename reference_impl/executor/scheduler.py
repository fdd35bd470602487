"""Starts each step once the criteria of its dependencies have held."""

from collections import deque
from dataclasses import dataclass

from ...spec.steps import StepPlan
from .history import fold
from .outcome import Outcome, StepOutcome
from .ports import StepId
from .step_run import RunContext, StepRun, Waiting, outcome_of


@dataclass(eq=False)
class Executor(RunContext):
    """One run of a plan, in one thread. To resume, make another on the same journal.

    After a failure nothing new starts, and the jobs under way are seen to their end. The steps
    in `rerun` start again, whatever the journal and their recovery probes say. Those in
    `mark_done` do not, and are done if their success probes hold.
    """

    plan: StepPlan

    def __post_init__(self) -> None:
        self._steps = {step.n: step for step in self.plan.steps}
        if len(self._steps) < len(self.plan.steps):
            raise ValueError("two steps share an id: check the plan first")
        self._early: set[StepId] = set()  # active only to see to their jobs
        self._pasts = fold(self.journal.events())
        self._outcomes: dict[StepId, StepOutcome] = {}
        self._active: dict[StepId, Waiting[StepOutcome]] = {}
        self._awaited = {step.n: set(step.depends_on) for step in self.plan.steps}
        self._dependents: dict[StepId, list[StepId]] = {}
        for n, parents in self._awaited.items():
            for parent in parents:
                self._dependents.setdefault(parent, []).append(n)
        self._ready: deque[StepId] = deque()

    def cancel(self) -> None:
        """Make `run` stop its jobs and return. Safe in a signal handler, or inside a port."""
        self.cancelled = True

    def run(self) -> Outcome:
        for n in self._steps:
            # A later step may have undone this one's probes, so the journal has the last word.
            if self._pasts[n].done and n not in self.rerun:
                self._settle(n, outcome_of(self._pasts[n], "done", "in an earlier run"))
        self._release([n for n, parents in self._awaited.items() if not parents])
        for n in self._steps:
            if self._pasts[n].in_flight:  # whatever else happens, its job must be seen to
                self._begin(n)
        quiet_since = self.clock.now()
        while self._admit():
            if self._advance():
                quiet_since = self.clock.now()
            else:
                pause = max(self.limits.poll, (self.clock.now() - quiet_since) / 10)
                longest = max(self.limits.poll, self.limits.grace / 3)
                self.clock.sleep(min(pause, longest))
        steps = {n: self._outcomes.get(n) or self._unreached(n) for n in self._steps}
        return Outcome(steps, self.cancelled)

    def _admit(self) -> bool:
        """Fill the free places, and say whether any step is under way."""
        while self._ready and not self.is_halted and len(self._active) < self.limits.parallel:
            if (n := self._ready.popleft()) not in self._outcomes and n not in self._active:
                self._begin(n)
        return bool(self._active)

    def _begin(self, n: StepId) -> None:
        if self._awaited[n]:
            self._early.add(n)
        run = StepRun(self._steps[n], self._pasts[n], self)
        self._active[n] = run.run(is_due=n not in self._early)

    def _advance(self) -> bool:
        """Give each active step a turn, and say whether any has finished."""
        before = len(self._active)
        for n, run in list(self._active.items()):
            try:
                next(run)
            except StopIteration as finished:
                del self._active[n]
                outcome: StepOutcome = finished.value
                if n in self._early and outcome.state == "not-started":
                    self._early.remove(n)
                    self._release([] if self._awaited[n] else [n])
                    continue
                self._settle(n, outcome)
                self._release([n])
                news = ": ".join(filter(None, (outcome.state.replace("-", " "), outcome.detail)))
                self.tell(self._steps[n], news)
        return len(self._active) < before

    def _settle(self, n: StepId, outcome: StepOutcome) -> None:
        self._outcomes[n] = outcome
        if outcome.state != "done":
            self.failed = True
        elif (ended := self._pasts[n].ended) and ended.ok:
            self.results[n] = ended.returned

    def _release(self, unblocked: list[StepId]) -> None:
        """Queue the steps that wait on nothing more, going on through those that are done."""
        for n in unblocked:  # which grows
            if n not in self._outcomes:
                self._ready.append(n)
            elif self._outcomes[n].state == "done":
                for dependent in self._dependents.pop(n, ()):
                    self._awaited[dependent].discard(n)
                    if not self._awaited[dependent]:
                        unblocked.append(dependent)

    def _unreached(self, n: StepId) -> StepOutcome:
        awaited = [str(each) for each in self._steps[n].depends_on if each in self._awaited[n]]
        detail = f"it waits on step {', '.join(awaited)}" if awaited else ""
        return outcome_of(self._pasts[n], "not-started", detail)
