"""Turns the rows of one id into histories, and notes each row that is malformed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from ...core.options.audit import AuditOptions
from ..model.history import UNREADABLE, Flaw, History, Instant, LogRow, Move, StoredReport
from ..model.stages import StageMap
from . import values
from .scan import PROJECT, REPORT, TRANSITION, Row
from .values import as_text, instant

Value = TypeVar("Value")
_NO_STATUS = ("", "NULL", "NONE")
_MOST_SHOWN = 60


def shortened(value: Any) -> str:
    text = as_text(value)
    return repr(text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}...")


class Reader:
    def __init__(
        self, stages: Mapping[str, StageMap], options: AuditOptions, first_round: int
    ) -> None:
        self._stages, self._first_round = stages, first_round
        self._time_format = options.time_format
        self._other_kinds = {kind.lower() for kind in options.other_kinds}
        self._move = lru_cache(4_096)(self._read_move)
        self._state = lru_cache(256)(self._read_state)
        self.passed_over: Counter[str] = Counter()  # ledger rows, by their other kind

    def read(self, key: str, rows: Iterable[Row]) -> Iterable[History]:
        """Entities of different machines may have the same id."""
        found: dict[str, History] = {}
        move_of, time_format = self._move, self._time_format
        for row in rows:
            _, table, kind, source, target, actor, stored_time, seq, place = row
            if table == TRANSITION:
                kind, move = move_of(kind, source, target, actor)
                if move is None and kind in self._other_kinds and kind not in self._stages:
                    self.passed_over[kind] += 1
                    continue
                name = kind if kind in self._stages else "plan"
            else:
                name = "project" if table == PROJECT else "plan"
            history = found.get(name) or found.setdefault(name, History(name, key))
            if not key:
                column = {TRANSITION: "entity_id", REPORT: "plan_id"}.get(table, "id")
                self._flaw(history, row, f"{column} is empty")
            elif table == REPORT:
                self._read_report(history, row)
            elif table != TRANSITION:
                self._read_status(history, row)
            elif move is None:
                self._read_stray(history, kind, row)
            else:
                try:  # the usual row, of which there are millions
                    time: Instant | None = instant(stored_time, time_format)
                except ValueError:
                    time = self._field(history, row, "occurred_at", self._instant, stored_time)
                if seq is not None and type(seq) is not int:
                    seq = self._optional(history, row, "seq", seq)
                history.hops.append(LogRow(move, time, seq, place, actor))
        return found.values() if len(found) == 1 else [found[name] for name in sorted(found)]

    def _instant(self, stored: Any) -> Instant:
        return instant(stored, self._time_format)

    def _time_or_none(self, stored: Any) -> Instant | None:
        try:
            return None if stored is None else self._instant(stored)
        except ValueError:
            return None

    def _read_state(self, kind: str, stored: Any) -> str:
        state = "" if stored is None else self._stages[kind].state(as_text(stored))
        return "" if state in _NO_STATUS and not self._stages[kind].knows(state) else state

    def _read_move(self, kind: Any, source: Any, to: Any, actor: Any) -> tuple[str, Move | None]:
        kind = "" if kind is None else as_text(kind).strip().lower()
        if kind not in self._stages or not (to := self._state(kind, to)):
            return kind, None
        actor = "" if actor is None else as_text(actor).strip().lower()
        if actor and self._stages[kind].stage(to) != "COMPLETED":
            actor = "someone"
        return kind, Move(self._state(kind, source), to, actor)

    def _read_stray(self, history: History, kind: str, row: Row) -> None:
        if kind in self._stages:
            problem = "to_status is empty"
        elif kind:
            problem = f"entity_kind {shortened(kind)} is not plan, project or in `other-kinds`"
        else:
            problem = "entity_kind is empty"
        history.lost_hops = True
        self._flaw(history, row, problem)

    def _read_report(self, plan: History, row: Row) -> None:
        _, _, attempt, label, verdicts, _, time, seq, place = row
        label = self._optional(plan, row, "round", label)
        report = StoredReport(
            self._field(plan, row, "attempt", values.whole, attempt),
            None if label is None else label + 1 - self._first_round,
            self._field(plan, row, "verdicts", values.verdicts, verdicts),
            self._field(plan, row, "the report's time", self._instant, time),
            self._optional(plan, row, "seq", seq),
            place,
        )
        plan.reports.append(report)

    def _read_status(self, history: History, row: Row) -> None:
        _, _, status, criteria, _, _, updated, _, place = row
        if history.status:  # and neither row can be trusted over the other
            self._flaw(history, row, "another row has the same id")
            history.status, history.criteria = UNREADABLE, None
            return
        history.status = self._state(history.kind, status) or UNREADABLE
        history.updated, history.place = self._time_or_none(updated), place
        if history.status == UNREADABLE:
            self._flaw(history, row, "status is empty")
        if history.kind == "plan":
            read = values.criteria
            history.criteria = self._field(history, row, "objective_criteria", read, criteria)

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
            problem = "is empty" if stored in (None, "") else f"{shortened(stored)} {error}"
            self._flaw(history, row, f"{column} {problem}")
            return None

    def _flaw(self, history: History, row: Row, problem: str) -> None:
        _, table, *cells, time, seq, place = row
        flaw = Flaw(problem, self._time_or_none(time), place, table, (*cells, time, seq))
        history.flaws.append(flaw)
