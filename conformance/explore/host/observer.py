"""Reads the status after each commit, and finds the statement that changed it."""

import re
from functools import partial

from ....spec.errors import CannotCheck
from ..records import Point, StatusChange, Statuses
from . import main_thread
from .loading import Loaded
from .points import ExecutionState
from .strands import Actor, StoreCall, Strand, outside_task


class Observer:
    """It is a strand like any other, since status() may have to wait for a lock."""

    def __init__(self, loaded: Loaded, recording: ExecutionState, actors: list[Actor]) -> None:
        self._loaded, self._recording, self._actors = loaded, recording, actors
        self.initial: Statuses | None = None
        self.suspect = recording.observer  # for a change that no call accounts for
        self.error: CannotCheck | None = None
        self._seen: Statuses = {}
        recording.look_at_once = self.look_at_once

    def start(self) -> Strand:
        actor = self._recording.observer
        self._recording.look_is_due = False
        strand = Strand(actor, actor.site)
        main_thread.jobs.put(partial(strand.run, self._look))
        return strand

    def look_at_once(self, lender: Actor) -> None:
        """An actor that is alone lends the baton itself, which halves the switches of thread."""
        others = (each for each in self._actors if each.strands and each is not lender)
        if not (self._recording.observer.strands or any(map(Actor.may_block_others, others))):
            outside_task(self.start().lend_baton)

    def _look(self) -> None:
        recording = self._recording
        try:
            statuses = self._loaded.statuses(main_thread.completed(self._loaded.harness.status))
        except BaseException as error:  # noqa: BLE001 (even an exit is the harness's failure)
            if not recording.observer.crashed:  # or else the execution is over
                self.error = main_thread.failure("status()", error)
            return
        commits, recording.unseen = recording.unseen, []
        if self.initial is None:
            self.initial = statuses
        elif statuses != self._seen:
            commits += self._writes_under_way()
            for job in self._seen | statuses:
                if (source := self._seen.get(job)) != (target := statuses.get(job)):
                    recording.events.append(self._change(job, source, target, commits))
        self._seen = statuses

    def _writes_under_way(self) -> list[list[StoreCall]]:
        """These may have landed, though their actors have yet to hear of it."""
        calls = (call for actor in self._actors for each in actor.strands for call in each.calls)
        return [
            [call]
            for call in calls
            if call.kind == "write" and call.point is not None
            if call.session is None or call.session.progress() != "blocked"
        ]

    def _change(
        self, job: str, source: str | None, target: str | None, commits: list[list[StoreCall]]
    ) -> StatusChange:
        if not commits:
            self._recording.outside_calls += self._recording.status_uses_driver
            last = self.suspect.last
            if last is not None:
                last.decisive = True
            site = last.site if last else self.suspect.site
            return StatusChange(self.suspect.number, job, source, target, site, [])
        words = {target or "", self._loaded.members.get(target or "", target or "")}
        calls = ((commit, call) for commit in reversed(commits) for call in reversed(commit))
        writes = {call: commit for commit, call in calls if call.kind == "write"}
        writer, *others = writes
        if others:
            writer = max(writes, key=partial(_likeness, words=words, is_creation=source is None))
        commit = writes[writer]
        for call in (commit[0], writer, commit[-1]):
            _point(call).decisive = True
        points = {id(_point(commit[-1])): _point(commit[-1]) for commit in commits}
        among = [point.actor for point in points.values()] if len(points) > 1 else []
        return StatusChange(_point(writer).actor, job, source, target, _point(writer).site, among)


def _point(call: StoreCall) -> Point:
    assert call.point is not None
    return call.point


def _likeness(call: StoreCall, words: set[str], *, is_creation: bool) -> tuple[bool, ...]:
    """How much a statement looks like the one, of a transaction's, that stored a status."""
    statement = str(call.statement or "")
    assigned = re.split(r"(?i)\bwhere\b", statement)[0]
    text = f"{assigned} {call.values!r}"
    names_status = any(re.search(rf"(?i)\b{re.escape(word)}\b", text) for word in words)
    suits = call.label.startswith("INSERT" if is_creation else "UPDATE")
    names_column = re.search(r"(?i)status|state", assigned) is not None
    return names_status and suits, names_column and suits, names_status, suits
