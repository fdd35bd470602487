"""`[tool.plangate.conform]`."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from .table import RuleName, Table

DEFAULT_STEPS = 55_000  # the tour, and over 50,000 in walks
DEFAULT_PROFILE_STEPS = 70_000  # so that walks with no profile on still come to 50,000
DEFAULT_EXECUTOR_STEPS = 4_000  # each is a reset, or a whole run of a plan
DEFAULT_TIMEOUT = 10.0

Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class KnownFailure(Table):
    """A fault that the team knows of, pinned to a trace that must go on showing it."""

    rule: RuleName
    trace: str | Annotated[tuple[str, ...], Field(min_length=1)]  # one for each way that it shows
    reason: Reason

    @property
    def traces(self) -> tuple[str, ...]:
        return (self.trace,) if isinstance(self.trace, str) else self.trace


class CoverageOptions(Table):
    enforce: tuple[Literal["untaken-edge", "unexecuted-write"], ...] = ()
    plan: str | None = None  # the machine, where it has another name
    project: str | None = None
    statuses: dict[str, str] = Field(default_factory=dict)  # as the adapter reports them


class ConformOptions(Table):
    engine: str | None = None
    command: str | None = None
    seed: int = 0
    steps: int | None = Field(None, ge=1)  # each contract has its default
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, le=86_400)
    waive: dict[RuleName, Reason] = Field(default_factory=dict)
    coverage: CoverageOptions | None = None
    known_failures: tuple[KnownFailure, ...] = ()
