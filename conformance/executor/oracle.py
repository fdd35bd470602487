"""Keeps an episode's evidence, holds the rules against it, and counts their witnesses."""

from collections import Counter
from collections.abc import Collection

from ...core.results import Breach, Ruling
from ...spec.executor import MOST_CALLS, Capability
from ...spec.executor_trace import LONGEST_JOB, Reset, Run
from ..driver.outcome import Breaches
from . import rules
from .evidence import Evidence
from .simulation import Simulation

_CALLS_ONCE_KNOWN_ENDLESS = 400
_SLOW_ROOTS = 3


class ExecutorOracle:
    def __init__(self, capabilities: frozenset[str]) -> None:
        self.capabilities = capabilities
        self.witnesses: Counter[str] = Counter()
        self.derailed = False
        self.runs = 0  # since the reset
        self.most_calls = MOST_CALLS
        self.awaits_overlap = False
        self._has_overlapped = False
        self.breaches: Breaches = {}  # of this run
        self.calls: Counter[int] = Counter()  # of this run, about each step

    def reset(self, reset: Reset) -> None:
        self.derailed, self.runs, self.breaches = False, 0, {}
        self.world = Simulation(reset)
        self.steps: dict[int, Evidence] = {}
        for n, work in self.world.works.items():
            self.steps[n] = Evidence(work, [self.steps[each] for each in work.script.depends_on])
        self._is_untroubled = all(
            all(map(rules.is_sound, step.jobs))
            and not (step.success_errors or step.recovery_errors)
            for step in reset.steps
        )
        slow_roots = sum(
            not step.depends_on and step.job(0).seconds == LONGEST_JOB for step in reset.steps
        )
        self._invites_overlap = self._is_untroubled and slow_roots >= _SLOW_ROOTS

    def begin_run(self, run: Run) -> None:
        self.runs += 1
        self.breaches, self.calls = {}, Counter()
        self.pass_time(run.pause)
        for step in self.steps.values():
            step.begin_run()
        self.awaits_overlap = (
            Capability.PARALLEL in self.capabilities
            and self._invites_overlap
            and not (self._has_overlapped or self.runs > 1 or run.crash or run.cancel)
        )

    def pass_time(self, seconds: int) -> None:
        self.world.pass_time(seconds)
        for step in self.steps.values():
            step.update()

    def judge_start(self, step: Evidence) -> None:
        for rule, check in rules.on_start.items():
            self._note(rule, check(step))
        if set(self.world.running()) - {step.n}:
            self._has_overlapped, self.awaits_overlap = True, False
            self._note("needless-serial", Capability.PARALLEL in self.capabilities)

    def note_running_job(self, step: Evidence) -> None:
        """To leave a job alone on hearing that it runs is an occasion too."""
        self._note("double-dispatch", step.told != "RUNNING")

    def note_cancellation(self) -> None:
        self._note("abandoned-job", bool(self.world.running()))

    def judge_endless(self) -> None:
        """Once the rule has fired, long runs are cut short unjudged: they would only cost time."""
        self.derailed = True
        if self.most_calls == MOST_CALLS:
            due = f"a run ends within {MOST_CALLS:,} calls, whatever its jobs and probes do"
            self._note("unbounded-run", Breach(due, "it was still calling"))
        self.most_calls = _CALLS_ONCE_KNOWN_ENDLESS

    def judge_ending(self, outcome: str, done: Collection[int], *, was_cancelled: bool) -> None:
        self.pass_time(0)
        ending = rules.Ending(
            outcome,
            frozenset(done),
            self.runs > 1,
            was_cancelled,
            self._is_untroubled,
            self.awaits_overlap,
        )
        for step in self.steps.values():
            for rule, check in rules.on_ending.items():
                self._note(rule, check(step, ending))

    def _note(self, rule: str, ruling: Ruling) -> None:
        if ruling:
            self.witnesses[rule] += 1
            if ruling is not True:
                self.breaches.setdefault(rule, ruling)
