"""`run_sql`: runs a step's statements so that a later process can tell how far they got."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from ....checkers.steps import World
from ..ports import Ended, Trace, lost
from ..step_run import explain
from .backend import STOPPED, Disconnected, LostRace, NeedsAutocommit, SqlError, StepSession
from .index_builds import IndexBuild
from .jobs import Assignment, failure
from .scripts import Batch, Statement, batches, end_of_work

TRIES_AFTER_DEADLOCK = 3


class Progress(msgspec.Struct, frozen=True, omit_defaults=True):
    """The handle of a SQL step. It is saved before each commit, and so is a stored format."""

    done: int = 0  # statements that have surely taken effect
    doubt: int | None = None  # where `done` stands if what was about to commit has committed
    xid: int | None = None  # the transaction to ask about
    indexes: list[int] | None = None  # those present before a concurrent build
    returned: dict[str, Any] | None = None
    again: bool = False  # an earlier attempt had an effect, and this one began at the top


class SqlTool:
    def __init__(self, script: Sequence[Statement], *, only_reads: bool, most_rows: int) -> None:
        self._script, self.only_reads, self.most_rows = list(script), only_reads, most_rows
        self._end = end_of_work(script)

    def run(self, job: Assignment) -> Ended:
        earlier = _settled(job, job.attempt.earlier)
        if earlier.done >= self._end and not (job.is_repeatable or job.is_forced):
            return _success(earlier)
        run = _ScriptRun(self, job, list(self._script), earlier)
        try:
            with job.backend.link(job.tag, job.stop) as link:
                run.take_up(link, self._end)
                run.finish(link)
        except SqlError as error:
            try:
                job.end_sessions()
                reached = _settled(job, run.progress)
            except SqlError:
                return replace(lost(), error=explain(error))
            if reached.done >= self._end > 0 and run.progress is not earlier:
                return _success(reached)  # only the reply to its commit was lost
            return failure(error, self._trace(reached))
        return replace(_success(run.progress), trace=self._trace(run.progress))

    def find(self, job: Assignment) -> Ended:
        job.end_sessions()
        handle = job.attempt.handle
        reached = _settled(job, job.attempt.earlier if handle is None else handle)
        is_whole = handle is not None and reached.done >= self._end
        return _success(reached) if is_whole else lost(self._trace(reached))

    def _trace(self, reached: Progress) -> Trace:
        if self.only_reads:
            return "nothing"
        if reached.done >= self._end:
            return "applied"
        if reached.again or (reached.doubt or 0) >= self._end:
            return "unknown"
        return "part" if reached.done or reached.doubt else "nothing"


class _ScriptRun:
    """One attempt at a script."""

    def __init__(
        self, tool: SqlTool, job: Assignment, script: list[Statement], progress: Progress
    ) -> None:
        self._tool, self._job, self._script = tool, job, script
        self.progress = progress

    def take_up(self, link: StepSession, end: int) -> None:
        """Go on from where an earlier attempt stopped, or from the top where that is harmless."""
        job, earlier = self._job, self.progress
        done, unsure = earlier.done, self._script[earlier.done : earlier.doubt or 0]
        doubtful = [each for each in unsure if each.role != "setting"]
        is_free = job.is_forced or job.is_repeatable
        if doubtful and (build := IndexBuild.of(doubtful[0].text)):
            self._restore_settings(link, done + len(unsure))  # its search path, above all
            done += len(unsure) if build.repair(link, earlier.indexes, job.tell) else 0
            link.execute("reset all")
        elif doubtful and not is_free:
            # The recovery probe speaks for the whole step, and so only for its last commit.
            is_last = all(each.role != "work" for each in self._script[earlier.doubt :])
            if is_last and job.attempt.looks_done:
                done += len(unsure)
            elif (
                not (is_last and job.attempt.step.recovery) and self._second_run(doubtful) != "same"
            ):
                raise SqlError(
                    f"nothing can tell whether its statement {earlier.doubt} took effect"
                )
        rest = self._script[done:]
        if job.attempt.looks_done and not is_free and self._second_run(rest) == "changes-again":
            raise SqlError(f"its probes hold, though it stopped before its statement {done + 1}")
        if job.is_repeatable or earlier.done >= end:
            self._save(Progress(again=bool(earlier.done or earlier.doubt or earlier.again)))
            return
        self._save(Progress(done=done, returned=earlier.returned, again=earlier.again))
        self._restore_settings(link, done)

    def _second_run(self, script: Sequence[Statement]) -> str:
        world = World.unknown(self._job.backend.database.dialect)
        footprint = world.footprint("\n;".join(each.text for each in script))
        return "changes-again" if script and footprint.unreadable else footprint.rerun.verdict

    def _restore_settings(self, link: StepSession, end: int) -> None:
        for statement in self._script[:end]:
            if statement.role == "setting":
                link.execute(statement.text)

    def finish(self, link: StepSession) -> None:
        at, races_lost = self.progress.done, 0
        while batch := next(batches(self._script, at), None):
            try:
                (self._in_transaction if batch.is_transaction else self._alone)(link, batch)
                at = batch.end
            except LostRace:
                races_lost += 1
                if races_lost >= TRIES_AFTER_DEADLOCK or not batch.is_transaction:
                    raise
                link.execute("rollback")
            except _Regroup:
                link.execute("rollback")

    def _in_transaction(self, link: StepSession, batch: Batch) -> None:
        before, returned = self.progress, self.progress.returned
        link.begin(batch.opener, read_only=self._tool.only_reads)
        for at, statement in enumerate(batch.body, batch.start):
            try:
                found = self._execute(link, statement.text)
            except NeedsAutocommit:
                if (
                    batch.opener
                    or batch.closer != "commit"
                    or statement.text.lower().startswith("set")
                ):
                    raise
                self._script[at] = Statement(statement.text, "alone")
                raise _Regroup from None
            returned = returned if statement.role == "setting" else found
        xid = None if self._tool.only_reads else link.prepare_commit()
        self._job.backend.confirm_claim()
        self._save(Progress(before.done, batch.end, xid, returned=returned, again=before.again))
        try:
            self._execute(link, batch.closer)
        except SqlError as error:
            if not isinstance(error, Disconnected):  # a refused commit has changed nothing
                self._save(before)
            raise
        self._save(Progress(batch.end, returned=returned, again=before.again))

    def _alone(self, link: StepSession, batch: Batch) -> None:
        before, (statement,) = self.progress, batch.body
        if statement.role == "setting":
            self._execute(link, statement.text)
            return
        indexes = None
        if build := IndexBuild.of(statement.text):
            build.repair(link, None, self._job.tell)
            indexes = build.present(link)
        self._save(Progress(before.done, batch.end, indexes=indexes, again=before.again))
        returned = self._execute(link, statement.text)
        self._save(Progress(batch.end, returned=returned, again=before.again))

    def _execute(self, link: StepSession, sql: str) -> dict[str, Any]:
        if self._job.stop.is_set():
            raise SqlError(STOPPED)
        return link.execute(sql, self._tool.most_rows)

    def _save(self, progress: Progress) -> None:
        if progress != Progress() or self._job.attempt.handle or self._job.attempt.earlier:
            self._job.attempt.save(msgspec.to_builtins(progress))
        self.progress = progress


class _Regroup(Exception):
    """A statement has turned out to need a batch of its own."""


def _settled(job: Assignment, handle: Any) -> Progress:
    """Turn doubt into knowledge, where the database remembers the transaction."""
    progress = handle if isinstance(handle, Progress) else msgspec.convert(handle or {}, Progress)
    if progress.xid is None or (committed := job.backend.committed(progress.xid)) is None:
        return progress
    done = progress.doubt if committed and progress.doubt else progress.done
    return Progress(done, returned=progress.returned, again=progress.again)


def _success(progress: Progress) -> Ended:
    returned = {"status": "SUCCEEDED", **(progress.returned or {})}
    return Ended(ok=True, returned=returned, trace="applied")
