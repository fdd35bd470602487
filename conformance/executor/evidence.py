"""What the executor has been told of each step, beside what is true of it."""

from dataclasses import dataclass, field

from ...spec.executor import JobStatus
from .simulation import StepTruth


@dataclass(slots=True)
class Cancellation:
    """How the word that the run is cancelled found one step, and what came of that."""

    unfinished: str  # how, if it was
    may_cross_a_start: bool  # another thread or task may have sent one before it heard
    looks: int = 0  # answers since then that said that its job runs
    first_look: int = 0
    waited: int = 0  # from the first of those to the last call about that job


@dataclass(slots=True, eq=False)
class Evidence:
    work: StepTruth
    parents: list["Evidence"]
    dependents: list["Evidence"] = field(default_factory=list, repr=False)
    tries: int = 0  # calls of `start`, also those that never arrived
    held: set[str] = field(default_factory=set)  # probes that were answered true, in any run
    is_proven: bool = False
    # Since its last start:
    answers: dict[str, bool | None] = field(default_factory=dict)  # None for an error
    told: JobStatus = "NONE"
    bad_news: str = ""
    # In this run:
    was_started: bool = False
    asked: list[tuple[str, bool | None]] = field(default_factory=list)
    had_receipt: bool = False  # it began with word that the last job had succeeded
    waiting_since: int | None = None  # when it first heard that the job runs
    cancellation: Cancellation | None = None

    @property
    def n(self) -> int:
        return self.work.script.n

    @property
    def is_in_trouble(self) -> bool:
        """Whether the executor may take it to have failed."""
        has_come_to_nothing = self.tries > 0 and not (self.is_proven or self.work.running)
        return bool(self.bad_news) or None in self.answers.values() or has_come_to_nothing

    def begin_run(self) -> None:
        self.was_started, self.asked = False, []
        self.waiting_since = self.cancellation = None
        self.had_receipt = self.told == "SUCCEEDED" and not self.bad_news

    def note_start(self) -> None:
        self.was_started, self.answers, self.told, self.bad_news = True, {}, "NONE", ""

    def note_status(self, status: JobStatus, now: int) -> None:
        if (word := self.cancellation) and "RUNNING" in (status, self.told):
            word.first_look = word.first_look if word.looks else now
            word.looks += status == "RUNNING"
            word.waited = now - word.first_look
        if status == "RUNNING" and self.waiting_since is None:
            self.waiting_since = now
        self.told = status
        if status in ("FAILED", "CANCELLED"):
            self.bad_news = f"its job ended {status}"

    def note_answer(self, probe: str, holds: bool | None) -> None:
        work = self.work
        self.answers[probe] = holds
        self.asked.append((probe, holds))
        if holds:
            self.held.add(probe)
        elif probe in work.script.success and work.jobs and not work.running:
            self.bad_news = f"its success probe {probe!r} {_came_out(holds)}"

    def note_cancellation(self, *, is_at_rest: bool) -> None:
        """`is_at_rest`: the executor was only waiting, so no step was about to start."""
        work = self.work
        unfinished = "" if work.has_worked else "was not done"
        is_ready = all(parent.is_proven for parent in self.parents)
        may_cross = is_ready and (self.was_started or not is_at_rest)
        self.cancellation = Cancellation("was running" if work.running else unfinished, may_cross)

    def built_on_by(self) -> "Evidence | None":
        """A step that has started on the strength of this one."""
        return next((each for each in self.dependents if self.is_proven and each.work.jobs), None)

    def update(self) -> None:
        """Proof lasts: probes never turn false again."""
        work = self.work
        if not (self.is_proven or work.running):
            self.is_proven = work.has_worked and self.held.issuperset(work.script.success)

    def failed_ancestor(self) -> "Evidence | None":
        """A step that the executor knows to have failed, and that this one still waits on."""
        waiting, seen = list(self.parents), set()
        while waiting:
            other = waiting.pop(0)
            if not other.is_proven and other.n not in seen:
                if other.bad_news:
                    return other
                seen.add(other.n)
                waiting += other.parents
        return None

    def lack(self) -> str:
        """Why the step is not proven."""
        work = self.work
        if work.running:
            return "its job was still running"
        if not work.jobs:
            return "it had never started"
        for probe in work.script.success:
            if probe not in self.held:
                how = _came_out(self.answers[probe]) if probe in self.answers else "was not asked"
                return f"its success probe {probe!r} {how}"
        return f"its job ended {work.status}"


def _came_out(holds: bool | None) -> str:
    return "raised" if holds is None else "was false"
