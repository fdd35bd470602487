"""What a run is allowed, and how it came out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .ports import StepId, Trace

State = Literal["done", "failed", "cancelled", "not-started"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Times are in seconds."""

    parallel: int = 4
    deadline: float = 3600  # for one job, and for one question to the world
    grace: float = 30  # for a cancelled job to stop
    poll: float = 1  # between looks at a job; a tenth of the wait so far, if that is longer
    tries: int = 3  # of a probe that raises


@dataclass(frozen=True, slots=True)
class StepOutcome:
    state: State
    detail: str = ""
    trace: Trace = "nothing"
    may_be_running: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    steps: Mapping[StepId, StepOutcome]  # every step of the plan, in its order
    cancelled: bool

    @property
    def succeeded(self) -> bool:
        return all(step.state == "done" for step in self.steps.values())
