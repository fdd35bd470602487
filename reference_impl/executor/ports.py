"""All that the executor knows of the outside: tools, probes, a clock and a journal.

No call may wait for long. The executor treats an `Exception` from a tool or a probe as that
step's problem, and lets any other `BaseException` through untouched, as a crash.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ...spec.steps import FileProbe, HttpProbe, SqlProbe, Step

StepId = int | str
WorldProbe = SqlProbe | FileProbe | HttpProbe
# What an attempt is known to have done to the world. A receipt is not knowledge; a commit is.
# After "part", the tool knows which part is left, and the next attempt does only that.
Trace = Literal["nothing", "unknown", "part", "applied"]


@dataclass(slots=True)
class Attempt:
    """One start of one step. It is in the journal before any tool hears of it."""

    step: Step
    number: int  # from 1, and counted across resumes
    write_down: Callable[[Any], None]
    results: Mapping[StepId, Any]  # what finished steps returned
    handle: Any = None  # what the tool last saved, as JSON data
    earlier: Any = None  # the last handle of the attempts before this one
    earlier_trace: Trace = "nothing"  # what they left in the world
    looks_done: bool = False  # a part is left to do, and yet the probes say that it has happened

    def save(self, handle: Any) -> None:
        """Make `handle` durable, so that a later process can find the job. Any thread may."""
        self.write_down(handle)
        self.handle = handle


@dataclass(frozen=True, slots=True)
class Running:
    """The job may still change the world."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Ended:
    """The job changes nothing more. `ok` is its own claim, which probes have yet to bear out."""

    ok: bool
    status: str = "SUCCEEDED"
    returned: Any = None
    error: str | None = None
    trace: Trace = "unknown"

    @property
    def is_lost(self) -> bool:
        return not self.ok and self.status == "LOST"


def lost(trace: Trace = "unknown") -> Ended:
    """The end of a job that is not running and left no word: it died, or never began."""
    return Ended(ok=False, status="LOST", error="it was interrupted", trace=trace)


class Tools(Protocol):
    def start(self, attempt: Attempt) -> Running | Ended:
        """Call the step's tool. If this raises, `poll` is asked what became of the call."""

    def poll(self, attempt: Attempt) -> Running | Ended:
        """Find the job, also one from before a crash, which may have no handle yet."""

    def cancel(self, attempt: Attempt) -> None:
        """Ask the job to stop. It has stopped when `poll` says so."""

    def repeatable(self, step: Step, /) -> bool:
        """Whether running the step again now is known to double nothing."""


@dataclass(frozen=True, slots=True)
class Answer:
    holds: bool
    seen: str = ""  # what the probe found, for people


class Probes(Protocol):
    """Either method may return None for "not yet", and is then called again."""

    def ask(self, step: Step, probe: WorldProbe) -> Answer | None:
        """A probe of something that does not exist yet is false. Raise if there is no answer."""

    def missing_inputs(self, step: Step) -> Sequence[str] | None:
        """Name what the step reads that does not exist now."""


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep(self, seconds: float) -> None:
        """May return early, as when a job has news."""


@dataclass(frozen=True, slots=True)
class Event:
    """A line of the journal. `data` is JSON: an action, a handle, an `Ended`, or a reason."""

    kind: Literal["started", "handle", "ended", "done", "failed"]
    step: StepId
    data: Any = None


class Journal(Protocol):
    def events(self) -> Sequence[Event]:
        """All that earlier runs appended, oldest first."""

    def append(self, event: Event, /) -> None:
        """Return only once the event would survive a crash."""
