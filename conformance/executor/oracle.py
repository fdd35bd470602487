"""Keeps an episode's evidence, holds the rules against it, and counts their witnesses."""

from collections import Counter
from collections.abc import Collection

from ...core.results import Breach, Result
from ...spec.commands import Command
from ...spec.executor import MOST_CALLS, Capability, JobStatus
from ...spec.executor_trace import LONGEST_JOB, Reset, Run
from ..driver.contract import Oracle
from ..driver.outcome import Breaches
from . import rules
from .evidence import Evidence
from .simulation import Simulation

_CALLS_ONCE_KNOWN_ENDLESS = 400
_SLOW_ROOTS = 3
_POLLS_AT_REST = 3  # of one job, with no other news
_SHORTEST_DEADLINE = 5  # a job that is cancelled after this long has timed out
_FEWEST_TRIES = 2  # that a step gets, over all runs


class ExecutorOracle(Oracle):
    def __init__(self, capabilities: frozenset[str]) -> None:
        super().__init__()
        self.capabilities = capabilities
        self.runs = 0  # since the reset
        self.most_calls = MOST_CALLS
        self.awaits_overlap = self.is_cancelled = False
        self.breaches: Breaches = {}  # of this run
        self.calls: Counter[int] = Counter()  # of this run, about each step
        self._most_jobs = 0  # that the executor has ever had running at once

    def why_invalid(self, command: Command) -> str | None:
        if command["op"] == "reset":
            return None
        if lacking := needs_of(command, is_resume=self.runs > 0) - self.capabilities:
            return f"the executor lacks the capability {min(lacking)}"
        for key in ("crash", "cancel"):
            if key in command and command[key]["step"] not in self.steps:
                return f"there is no step {command[key]['step']} to {key} at"
        return None

    def judge(self, command: Command, reply: object) -> Breaches:
        """A run is judged call by call, as it is played."""
        return self.breaches

    def reset(self, reset: Reset) -> None:
        self.derailed, self.runs, self.breaches, self.is_cancelled = False, 0, {}, False
        self.world = Simulation(reset)
        self.steps: dict[int, Evidence] = {}
        for n, work in self.world.works.items():
            self.steps[n] = Evidence(work, [self.steps[each] for each in work.script.depends_on])
            for parent in self.steps[n].parents:
                parent.dependents.append(self.steps[n])
        self._is_untroubled = all(step.is_untroubled for step in reset.steps)
        self._is_only_interrupted = self._is_untroubled  # no run has failed, timed out or finished
        slow_roots = sum(
            not step.depends_on and step.job(0).seconds == LONGEST_JOB for step in reset.steps
        )
        self._invites_overlap = self._is_untroubled and slow_roots >= _SLOW_ROOTS

    def begin_run(self, run: Run) -> None:
        self.runs += 1
        # The last run crashed while it was being cancelled, and this one may see that through.
        self._is_only_interrupted &= not self.is_cancelled
        self.breaches, self.calls, self.is_cancelled = {}, Counter(), False
        self._idle_polls: Counter[int] = Counter()
        self.pass_time(run.pause)
        for step in self.steps.values():
            step.begin_run()
        self._may_give_up = self.runs == 1 or any(map(_is_past_trying, self.steps.values()))
        self.awaits_overlap = (
            Capability.PARALLEL in self.capabilities
            and self._invites_overlap
            and not (self._most_jobs > 1 or self.runs > 1 or run.crash or run.cancel)
        )

    def pass_time(self, seconds: int) -> None:
        self.world.pass_time(seconds)
        for step in self.steps.values():
            step.update()

    def judge_start(self, step: Evidence) -> None:
        for rule, check in rules.on_start.items():
            self._note(rule, check(step))
        others = set(self.world.running()) - {step.n}
        self._most_jobs = max(self._most_jobs, len(others) + 1)
        if others:
            self.awaits_overlap = False
            self._note("needless-serial", Capability.PARALLEL in self.capabilities)

    def note_call(self, call: str, step: Evidence) -> None:
        """Before it takes effect, which in a crash it may never do."""
        self.calls[step.n] += 1
        step.tries += call == "start"
        if call == "poll" and step.work.running:
            self._idle_polls[step.n] += 1
        else:
            self._idle_polls.clear()
        if call == "cancel" and step.waiting_since is not None and not self.is_cancelled:
            self._is_only_interrupted &= self.world.now - step.waiting_since < _SHORTEST_DEADLINE

    def note_cancellation(self) -> None:
        self.is_cancelled, jobs = True, len(self.world.running())
        self._note("abandoned-job", bool(jobs))
        is_idle = max(self._idle_polls.values(), default=0) >= _POLLS_AT_REST
        for step in self.steps.values():
            step.note_cancellation(is_at_rest=is_idle and jobs == self._most_jobs)

    def judge_answer(self, call: str, step: Evidence, status: JobStatus | None) -> None:
        """`status` is None for a probe."""
        if status:
            # To leave a job alone on hearing that it runs is an occasion too.
            self._note("double-dispatch", status == "RUNNING" != step.told)
            step.note_status(status, self.world.now)
        # Whoever asked about the step has now heard. A sweep that cancels all may be another's.
        if step.cancellation and (call != "cancel" or step.was_started):
            step.cancellation.may_cross_a_start = False
        for rule, check in rules.on_answer.items():
            self._note(rule, check(step))

    def judge_endless(self) -> None:
        """Once the rule has fired, long runs are cut short unjudged: they would only cost time."""
        self.derailed = True
        if self.most_calls == MOST_CALLS:
            due = f"a run ends within {MOST_CALLS:,} calls, whatever its jobs and probes do"
            self._note("unbounded-run", Breach(due, "it was still calling"))
        self.most_calls = _CALLS_ONCE_KNOWN_ENDLESS

    def judge_ending(self, outcome: str, done: Collection[int]) -> None:
        self.pass_time(0)
        ending = rules.Ending(
            outcome=outcome,
            done=frozenset(done),
            is_resume=self.runs > 1,
            is_untroubled=self._is_untroubled,
            is_all_proven=all(step.is_proven for step in self.steps.values()),
            in_trouble=frozenset(n for n, step in self.steps.items() if step.is_in_trouble),
            must_finish=self._is_only_interrupted and not (self.is_cancelled or self._may_give_up),
            awaits_overlap=self.awaits_overlap,
        )
        self._is_only_interrupted &= self.is_cancelled
        self.is_cancelled = False
        for step in self.steps.values():
            for rule, check in rules.on_ending.items():
                self._note(rule, check(step, ending))

    def _note(self, rule: str, result: Result) -> None:
        if result:
            self.witnesses[rule] += 1
            if result is not True:
                self.breaches.setdefault(rule, result)


def needs_of(run: Command, *, is_resume: bool) -> set[str]:
    uses = {Capability.RESUME: is_resume or "crash" in run, Capability.CANCEL: "cancel" in run}
    return {capability for capability, is_used in uses.items() if is_used}


def _is_past_trying(step: Evidence) -> bool:
    """A limit on attempts may be used up; or its job was stopped, and yet it may not run again."""
    # A job that still runs counts too, as a resume may cancel it.
    return step.tries >= _FEWEST_TRIES or (step.work.has_happened and not step.work.has_succeeded)
