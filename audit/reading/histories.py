"""Turns the rows of one id into histories, and notes each row that is malformed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from ...core.options.audit import AuditOptions
from ..history import UNREADABLE, Flaw, History, Hop, Move, StoredReport
from ..machine import Machine
from . import values
from .scan import PLAN, REPORT, TRANSITION, Row
from .values import Instant, as_text, instant

Value = TypeVar("Value")
_NO_STATUS = ("", "NULL", "NONE")
_MOST_SHOWN = 60


def shortened(value: Any) -> str:
    text = as_text(value)
    return repr(text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}...")


class Reader:
    def __init__(
        self, machines: Mapping[str, Machine], options: AuditOptions, first_round: int
    ) -> None:
        self._machines, self._first_round = machines, first_round
        self._time_format = options.time_format
        self._other_kinds = {kind.lower() for kind in options.other_kinds}
        self._move = lru_cache(4_096)(self._read_move)
        self._state = lru_cache(256)(self._read_state)
        self.passed_over: Counter[str] = Counter()  # ledger rows, by their other kind

    def read(self, key: str, rows: Iterable[Row]) -> Iterable[History]:
        """A plan and a project may have the same id."""
        plan, project = History("plan", key), History("project", key)
        move_of, time_format = self._move, self._time_format
        for row in rows:
            _, table, first, origin, to, actor, stored_time, seq, _ = row
            if table == TRANSITION:
                kind, move = move_of(first, origin, to, actor)
                history = project if kind == "project" else plan
                if move is None:
                    self._read_stray(history, kind, row)
                    continue
                try:  # the usual row, of which there are millions
                    time: Instant | None = instant(stored_time, time_format)
                except ValueError:
                    time = self._time(history, "occurred_at", row)
                if seq is not None and type(seq) is not int:
                    seq = self._optional(history, row, "seq", seq)
                history.hops.append(Hop(move, time, seq, row))
            elif table == REPORT:
                self._read_report(plan, row)
            else:
                self._read_status(plan if table == PLAN else project, row)
        return [
            each for each in (plan, project) if each.row or each.hops or each.reports or each.flaws
        ]

    def nameless(self, row: Row) -> History:
        """A row with no id, which belongs to no plan or project."""
        history = History("row", "", lost_hops=True)
        if row[1] == TRANSITION and (kind := self._move(*row[2:6])[0]) in self._other_kinds:
            self.passed_over[kind] += 1
        else:
            column = {TRANSITION: "entity_id", REPORT: "plan_id"}.get(row[1], "id")
            history.flaws.append(Flaw(f"{column} is empty", self.time_of(row), row))
        return history

    def time_of(self, row: Row) -> Instant | None:
        try:
            return instant(row[6], self._time_format)
        except ValueError:
            return None

    def _read_state(self, kind: str, stored: Any) -> str:
        state = "" if stored is None else self._machines[kind].state(as_text(stored))
        return "" if state in _NO_STATUS and not self._machines[kind].knows(state) else state

    def _read_move(self, kind: Any, origin: Any, to: Any, actor: Any) -> tuple[str, Move | None]:
        kind = "" if kind is None else as_text(kind).strip().lower()
        if kind not in self._machines or not (to := self._state(kind, to)):
            return kind, None
        actor = "" if actor is None else as_text(actor).strip().lower()
        if actor and self._machines[kind].stage(to) != "COMPLETED":
            actor = "someone"
        return kind, Move(self._state(kind, origin), to, actor)

    def _read_stray(self, history: History, kind: str, row: Row) -> None:
        if kind in self._machines:
            problem = "to_status is empty"
        elif kind in self._other_kinds:
            self.passed_over[kind] += 1
            return
        elif kind:
            problem = f"entity_kind {shortened(kind)} is not plan, project or in `other-kinds`"
        else:
            problem = "entity_kind is empty"
        history.lost_hops = True
        history.flaws.append(Flaw(problem, self.time_of(row), row))

    def _read_report(self, plan: History, row: Row) -> None:
        _, _, attempt, label, verdicts, _, _, seq, _ = row
        label = self._optional(plan, row, "round", label)
        report = StoredReport(
            self._field(plan, row, "attempt", values.whole, attempt),
            None if label is None else label + 1 - self._first_round,
            self._field(plan, row, "verdicts", values.verdicts, verdicts),
            self._time(plan, "the report's time", row),
            self._optional(plan, row, "seq", seq),
            row,
        )
        plan.reports.append(report)

    def _read_status(self, history: History, row: Row) -> None:
        if history.row:  # and neither row can be trusted over the other
            history.flaws.append(Flaw("another row has the same id", None, row))
            history.status, history.criteria = UNREADABLE, None
            return
        history.row, history.status = row, self._state(history.kind, row[2])
        if not history.status:
            history.flaws.append(Flaw("status is empty", None, row))
            history.status = UNREADABLE
        if history.kind == "plan":
            read = values.criteria
            history.criteria = self._field(history, row, "objective_criteria", read, row[3])

    def _time(self, history: History, column: str, row: Row) -> Instant | None:
        try:
            return instant(row[6], self._time_format)
        except ValueError as error:
            self._note(history, row, column, row[6], error)
            return None

    def _optional(self, history: History, row: Row, column: str, stored: Any) -> int | None:
        if stored is None or stored == "":
            return None
        return self._field(history, row, column, values.whole, stored)

    def _field(
        self, history: History, row: Row, column: str, read: Callable[[Any], Value], stored: Any
    ) -> Value | None:
        try:
            return read(stored)
        except ValueError as error:
            self._note(history, row, column, stored, error)
            return None

    def _note(self, history: History, row: Row, column: str, stored: Any, why: Exception) -> None:
        problem = (
            f"{column} is empty" if stored in (None, "") else f"{column} {shortened(stored)} {why}"
        )
        history.flaws.append(Flaw(problem, self.time_of(row), row))
