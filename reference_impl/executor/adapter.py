"""Puts the reference executor behind the executor protocol: `--engine reference-executor`."""

from collections.abc import Sequence
from typing import Any

from ...spec.commands import PROTOCOL, Json
from ...spec.executor import Capability
from ...spec.steps import Step, StepPlan
from .outcome import Limits
from .ports import Answer, Attempt, Ended, Event, Running, WorldProbe, lost
from .scheduler import Executor


class Adapter:
    def hello(self) -> Json:
        name = "plangate-reference-executor"
        return {"protocol": PROTOCOL, "name": name, "capabilities": list(Capability)}

    def reset(self) -> None:
        self._journal = _Journal()

    def run(self, plan: Json, deadline: int, world: Any) -> Json:
        ports = _Ports(StepPlan.model_validate(plan), deadline, world, self._journal)
        outcome = ports.executor.run()
        word = "succeeded" if outcome.succeeded else "cancelled" if outcome.cancelled else "failed"
        done = [n for n, step in outcome.steps.items() if step.state == "done"]
        return {"outcome": word, "done": done}


class _Journal(list[Event]):
    """All that outlives a crash."""

    def events(self) -> Sequence[Event]:
        return tuple(self)


class _Ports:
    """The tools, the probes and the clock, each played by plangate."""

    def __init__(self, plan: StepPlan, deadline: int, world: Any, journal: _Journal) -> None:
        self._world = world
        limits = Limits(deadline=deadline)
        self.executor = Executor(
            plan, tools=self, probes=self, clock=self, journal=journal, limits=limits
        )

    def start(self, attempt: Attempt) -> Running | Ended:
        return _news(self._call("start", attempt.step.n))

    def poll(self, attempt: Attempt) -> Running | Ended:
        return _news(self._call("poll", attempt.step.n))

    def cancel(self, attempt: Attempt) -> None:
        self._call("cancel", attempt.step.n)

    def repeatable(self, step: Step) -> bool:
        return not step.recovery

    def ask(self, step: Step, probe: WorldProbe) -> Answer:
        return Answer(self._call("probe", probe.model_dump()))

    def missing_inputs(self, step: Step) -> Sequence[str]:
        return ()

    def now(self) -> float:
        return float(self._world.now)

    def sleep(self, seconds: float) -> None:
        self._call("sleep", seconds)

    def _call(self, name: str, argument: object) -> Any:
        try:
            return getattr(self._world, name)(argument)
        finally:
            if self._world.cancelled:
                self.executor.cancel()


def _news(status: str) -> Running | Ended:
    if status == "RUNNING":
        return Running()
    return lost("nothing") if status == "NONE" else Ended(ok=status == "SUCCEEDED", status=status)
