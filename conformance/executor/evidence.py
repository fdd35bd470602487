"""What the executor has been told of each step, beside what is true of it."""

from dataclasses import dataclass, field

from ...spec.executor import JobStatus
from .simulation import Work


@dataclass(slots=True)
class Evidence:
    work: Work
    parents: list["Evidence"]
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

    @property
    def n(self) -> int:
        return self.work.script.n

    def begin_run(self) -> None:
        self.was_started, self.asked = False, []
        self.had_receipt = self.told == "SUCCEEDED" and not self.bad_news

    def note_start(self) -> None:
        self.was_started, self.answers, self.told, self.bad_news = True, {}, "NONE", ""

    def note_status(self, status: JobStatus) -> None:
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
