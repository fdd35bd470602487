"""The tools, jobs and probes that plangate plays, on a simulated clock. It judges nothing."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf
from typing import get_args

from ...spec.commands import Json
from ...spec.executor import JobStatus
from ...spec.executor_trace import Job, Progress, Reset, ScriptedStep

_RANK = {progress: rank for rank, progress in enumerate(get_args(Progress))}
# The progress from which each probe holds.
_HOLDS_FROM = {"exists": "half", "begun": "half", "finished": "wrong", "valid": "all"}


@dataclass(slots=True, eq=False)
class _Started:
    script: Job
    ends: float
    status: JobStatus = "RUNNING"


@dataclass(slots=True)
class StepTruth:
    """The truth about one step."""

    script: ScriptedStep
    jobs: list[_Started] = field(default_factory=list)
    running: list[_Started] = field(default_factory=list)
    progress: Progress = "nothing"
    has_succeeded: bool = False  # some job of it said so
    errors: Counter[bool] = field(default_factory=Counter)  # by whether of a success probe

    @property
    def status(self) -> JobStatus:
        return self.jobs[-1].status if self.jobs else "NONE"

    @property
    def has_happened(self) -> bool:
        """Whether it has recovery probes and they all hold."""
        return bool(self.script.recovery) and self.holds("finished")

    @property
    def has_worked(self) -> bool:
        return self.holds("valid") if self.script.success else self.has_succeeded

    def holds(self, probe: str) -> bool:
        return _RANK[self.progress] >= _RANK[_HOLDS_FROM[probe]]

    def ask(self, probe: str) -> bool | None:
        """None if the probe raises."""
        script = self.script
        is_success = probe in script.success
        errors = script.success_errors if is_success else script.recovery_errors
        if errors == "always" or self.errors[is_success] < errors:
            self.errors[is_success] += 1
            return None
        return self.holds(probe)

    def start(self, now: int) -> None:
        script = self.script.job(len(self.jobs))
        job = _Started(script, inf if script.seconds == "forever" else now + script.seconds)
        self.jobs.append(job)
        self.running.append(job)
        self._reach(script.leaves if script.early or script.leaves == "nothing" else "half")
        self.settle(now)

    def settle(self, now: int) -> None:
        for job in [each for each in self.running if each.ends <= now]:
            self.running.remove(job)
            job.status = job.script.says
            self.has_succeeded |= job.status == "SUCCEEDED"
            self._reach(job.script.leaves)

    def stop(self, status: JobStatus) -> None:
        while self.running:
            self.running.pop().status = status

    def _reach(self, progress: Progress) -> None:
        if _RANK[progress] > _RANK[self.progress]:
            self.progress = progress


class Simulation:
    def __init__(self, reset: Reset) -> None:
        self.now = 0
        self.works = {step.n: StepTruth(step) for step in reset.steps}
        self.plan = {"steps": [_planned(step) for step in reset.steps]}
        self.probes = {
            _path(step, name): (step.n, name)
            for step in reset.steps
            for name in (*step.success, *step.recovery)
        }

    def pass_time(self, seconds: int) -> None:
        self.now += seconds
        for work in self.works.values():
            if work.running:
                work.settle(self.now)

    def running(self) -> list[int]:
        return [n for n, work in self.works.items() if work.running]


def _planned(step: ScriptedStep) -> Json:
    """The step as the executor sees it, in the format of any plan."""
    return {
        "n": step.n,
        "tool": "job",
        "effect": "write" if step.success else "read",
        "args": {"step": step.n},
        "depends_on": list(step.depends_on),
        "success": [{"file": _path(step, name)} for name in step.success],
        "recovery": [{"file": _path(step, name)} for name in step.recovery],
        "writes": [f"step-{step.n}"] if step.success else [],
    }


def _path(step: ScriptedStep, probe: str) -> str:
    return f"step-{step.n}/{probe}"
