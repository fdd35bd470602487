"""The executor protocol: what an executor writes during a run. See docs/executors.md."""

from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct

DEADLINE = 60  # simulated seconds; twice the longest job that ends
GRACE = 40  # for which a cancelled run may go on waiting for a job
MOST_CALLS = 5_000  # in one run

JobStatus = Literal["NONE", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED"]


class Capability(StrEnum):
    EXECUTOR = "executor"
    RESUME = "resume"
    CANCEL = "cancel"
    PARALLEL = "parallel"


class Acknowledgement(Struct, frozen=True):
    """The reply to `reset`: any object but an error."""

    error: Any = None

    def __post_init__(self) -> None:
        if self.error is not None:
            raise ValueError("an error")


class Line(Acknowledgement, frozen=True):
    """A line of a run: a call to the world, or the outcome."""

    call: Literal["start", "poll", "cancel", "probe", "sleep"] | None = None
    step: int | None = None
    told: bool = False  # the thread or task that sends this start has itself heard `cancelled`
    probe: dict[str, Any] | None = None
    seconds: float | None = None
    outcome: Literal["succeeded", "failed", "cancelled", "crashed"] | None = None
    done: list[int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.call is None) == (self.outcome is None):
            raise ValueError("a line of a run has either `call` or `outcome`")
        needed = _NEEDS.get(self.call or self.outcome)
        if needed and getattr(self, needed) is None:
            raise ValueError(f"{self.call or self.outcome!r} needs the field `{needed}`")


_NEEDS: dict[str | None, str] = {
    **dict.fromkeys(("start", "poll", "cancel"), "step"),
    **dict.fromkeys(("succeeded", "failed", "cancelled"), "done"),
    "probe": "probe",
    "sleep": "seconds",
}
