"""The commands of an executor trace. They script the world, so the executor never sees them."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from .commands import normaliser

MOST_STEPS = 12
LONGEST_JOB = 30

# How far a step's work has got. It never goes back.
Progress = Literal["nothing", "half", "wrong", "all"]
Errors = NonNegativeInt | Literal["always"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Job(_Part):
    seconds: Annotated[int, Field(ge=0, le=LONGEST_JOB)] | Literal["forever"] = 0
    says: Literal["SUCCEEDED", "FAILED"] = "SUCCEEDED"
    leaves: Progress = "all"
    early: bool = False  # what it leaves shows from the start

    @property
    def is_sound(self) -> bool:
        return self.seconds != "forever" and self.says == "SUCCEEDED" and self.leaves == "all"


class ScriptedStep(_Part):
    n: Annotated[int, Field(ge=0, le=1_000_000)]
    depends_on: tuple[int, ...] = ()
    success: tuple[Literal["exists", "valid"], ...] = ("valid",)
    recovery: tuple[Literal["begun", "finished"], ...] = ("finished",)
    jobs: tuple[Job, ...] = ()  # one for each start, and the last again after that
    success_errors: Errors = 0  # how many times these probes raise before they answer
    recovery_errors: Errors = 0

    @model_validator(mode="after")
    def _probes_can_tell(self) -> Self:
        if self.success and "valid" not in self.success:
            raise ValueError("success is empty or includes 'valid'")
        if self.recovery and not ("finished" in self.recovery and self.success):
            raise ValueError("recovery is empty, or includes 'finished' and comes with success")
        return self

    @property
    def is_untroubled(self) -> bool:
        has_errors = self.success_errors or self.recovery_errors
        return not has_errors and all(job.is_sound for job in self.jobs)

    def job(self, starts_before: int) -> Job:
        return self.jobs[min(starts_before, len(self.jobs) - 1)] if self.jobs else Job()


class CallPoint(_Part):
    """The nth call about one step in a run, which other steps' calls do not shift."""

    step: int
    call: PositiveInt


class CrashPoint(CallPoint):
    after: bool = False  # the call takes effect, and only its answer is lost
    kills: bool = False  # running jobs die too


class Reset(_Part):
    op: Literal["reset"]
    steps: tuple[ScriptedStep, ...] = Field(min_length=1, max_length=MOST_STEPS)

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        earlier: list[int] = []
        for step in self.steps:
            if earlier and step.n <= earlier[-1]:
                raise ValueError(f"step {step.n} is out of order: numbers rise")
            if not set(step.depends_on) <= set(earlier):
                raise ValueError(f"step {step.n} waits on a step that is not listed before it")
            earlier.append(step.n)
        return self


class Run(_Part):
    op: Literal["run"]
    pause: Annotated[int, Field(ge=0, le=86_400)] = 0  # seconds that pass before it
    crash: CrashPoint | None = None
    cancel: CallPoint | None = None


class _Hello(_Part):
    op: Literal["hello"]


normalised = normaliser(Reset | Run | _Hello, exclude_defaults=True)
