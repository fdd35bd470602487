"""What a run shows of one machine, and what it leaves open."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from .changes import changes_in
from .guards import GuardVerdict, verdict_on
from .project import Watched, WatchedProject
from .records import Frame, Recorded, Write
from .statements import keys_of, parsed
from .values import Column
from .writes import StatusWrite


class MachineWrites:
    def __init__(self, project: WatchedProject, watched: Watched, recorded: Recorded) -> None:
        self.project, self.watched, self.recorded = project, watched, recorded
        self.machine = watched.machine
        self._column = column = Column(self.machine)
        column.keys = keys_of(column.table, recorded.schemas)
        # In one order, however the tests were shared out.
        records = sorted(recorded.writes, key=lambda each: (each.test or "", each.text))
        self.writes = [write for record in records for write in self._status_writes(record)]
        self.updates = [write for write in self.writes if write.is_update]
        for value in (value for write in self.writes for value in write.values):
            if state := column.state(value.atom):
                column.stored_as.setdefault(state, set()).add(value.atom)
        self.has_states = bool(column.stored_as)

    @cached_property
    def verdicts(self) -> dict[StatusWrite, GuardVerdict]:
        if not self.machine.interrupts or not self.has_states:
            return {}
        rivals = {
            state: self._rivals(state) for state in (*self.machine.interrupts, self.machine.done)
        }
        return {
            write: verdict_on(write, rivals, may_reopen=self.is_under(write, self.watched.reopens))
            for write in self.updates
        }

    def is_under(self, write: StatusWrite, functions: Sequence[str]) -> bool:
        """An ORM may send the statement long after the function that set the attribute returned."""
        assigned_in = () if write.writes_back else write.record.assigned_in
        return self.project.is_under([*write.record.frames, *assigned_in], functions)

    def gaps(self) -> Iterator[str]:
        """Why the run cannot be taken for a pass."""
        name, column = self.machine.name, self.machine.column
        if not self.machine.interrupts and self.watched.writers is None:
            yield f"machines.{name} has neither `interrupts` nor `writers`, so all writes pass"
        if not self.updates:
            yield (
                f"{name}: no code under `source` sent an update of {column}; check the column's"
                " name, and that the tests import these files and not an installed copy"
            )
        elif not self.has_states:
            yield (
                f"{name}: no value written to {column} stands for a state; say how each is stored,"
                f" as in values = {{ {self.machine.done} = 3 }}"
            )
        unread = {
            f"{frame.path}:{frame.line}: a statement on {self._column.table} cannot be read"
            for record in self.recorded.writes
            if (frame := _place(record)) and self._is_unreadable(record)
        }
        yield from sorted(
            unread.union(
                f"{write.frame.path}:{write.frame.line}: {verdict.reason}: {write.statement}"
                for write, verdict in self.verdicts.items()
                if verdict.result == "unreadable"
            )
        )

    def _status_writes(self, record: Write) -> Iterator[StatusWrite]:
        if (frame := _place(record)) is None:
            return
        schema = (self.machine.column or "").lower().split(".")[-3:-2]
        for change in changes_in(record.text, record.dialect):
            is_elsewhere = schema and change.table.db and [change.table.db.lower()] != schema
            if change.name == self._column.table and not is_elsewhere:
                later = self.recorded.later.get(record.id, set())
                write = StatusWrite(self._column, record, change, frame, later)
                if write.values:
                    yield write

    def _is_unreadable(self, record: Write) -> bool:
        text = record.text.lower()
        is_ours = self._column.table in text or text.startswith("do ")
        return is_ours and parsed(record.text, record.dialect) is None

    def _rivals(self, state: str) -> list[StatusWrite]:
        """One of each kind: the same line, leaving the same behind, adds nothing."""
        kinds = {
            (each.frame, repr(each.leaves), *sorted(each.transaction[1])): each
            for each in self.updates
            if state in each.states and not each.writes_back
        }
        return list(kinds.values())


def _place(record: Write) -> Frame | None:
    return next((frame for frame in record.frames if not frame.only_passes_on), None)
