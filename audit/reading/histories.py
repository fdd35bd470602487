"""Turns the rows of one id in the lifecycle's tables into histories."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ...core.options.audit import AuditOptions
from ..model.history import UNREADABLE, History, Instant, LogRow, Move, StoredReport
from ..model.states import StateNames
from . import values
from .layout import Layout
from .rows import RowReader, move_in, state_in
from .scan import PLAN, PROJECT, REPORT, TRANSITION, Row, relations
from .times import instant, instant_or_none
from .values import as_text, shortened

_OWNERS = {REPORT: "plan", PLAN: "plan", PROJECT: "project"}


class LifecycleReader(RowReader):
    def __init__(
        self,
        states: Mapping[str, StateNames],
        layout: Layout,
        options: AuditOptions,
        first_round: int,
    ) -> None:
        labels = {table: relation.label for table, relation in relations(layout).items()}
        super().__init__(labels.pop(TRANSITION), options.time_format)
        self._tagged_labels = labels
        self._states, self._first_round = states, first_round
        self._other_kinds = {kind.lower() for kind in options.other_kinds} - states.keys()
        self._move = lru_cache(4_096)(self._read_move)
        self._state = lru_cache(256)(state_in)
        self.passed_over: Counter[str] = Counter()  # ledger rows, by their other kind

    def read(self, key: str, rows: Iterable[Row]) -> Iterable[History]:
        """A plan and a project may have the same id."""
        found: dict[str, History] = {}
        move_of, time_format, last = self._move, self._time_format, None
        for row in rows:
            _, kind, source, target, actor, stored_time, seq, place = row
            if kind not in _OWNERS:
                name, move, problem = move_of(kind, source, target, actor)
                if move is None:
                    self.passed_over[name] += 1
                    continue
            else:
                name, move, problem = _OWNERS[kind], None, None
            if name != last:
                history = found[name] = found.get(last := name) or History(name, key)
            if key and move:
                if problem:
                    self._flaw(history, row, problem)
                try:  # the usual row, of which there are millions
                    time: Instant | None = instant(stored_time, time_format)
                except ValueError:
                    time = self._field(history, row, "occurred_at", self._instant, stored_time)
                if seq is not None and type(seq) is not int:
                    seq = self._optional(history, row, "seq", seq)
                history.hops.append(LogRow(move, time, seq, place, actor))
            elif not key:
                column = "entity_id" if move else "plan_id" if kind == REPORT else "id"
                self._flaw(history, row, f"{column} is empty")
            elif kind == REPORT:
                self._read_report(history, row)
            else:
                self._read_status(history, row)
        return found.values() if len(found) == 1 else [found[name] for name in sorted(found)]

    def _read_move(self, kind: Any, *cells: Any) -> tuple[str, Move | None, str | None]:
        """Whose row it is, its move unless it is to be passed over, and what is wrong with it."""
        kind = "" if kind is None else as_text(kind).strip().lower()
        if kind in self._other_kinds:
            return kind, None, None
        if kind in self._states:
            move = move_in(self._states[kind], *cells)
            return kind, move, "to_status is empty" if move.target == UNREADABLE else None
        problem = f"{shortened(kind)} is not plan, project or in `other-kinds`"
        return "plan", Move("", UNREADABLE, ""), f"entity_kind {problem if kind else 'is empty'}"

    def _read_report(self, plan: History, row: Row) -> None:
        _, _, attempt, label, verdicts, time, seq, place = row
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
        _, _, status, criteria, _, updated, _, place = row
        if history.status:  # and neither row can be trusted over the other
            self._flaw(history, row, "another row has the same id")
            history.status, history.criteria = UNREADABLE, None
            return
        history.status = self._state(self._states[history.kind], status) or UNREADABLE
        history.updated = updated and instant_or_none(updated, self._time_format)
        history.place = place
        if history.status == UNREADABLE:
            self._flaw(history, row, "status is empty")
        if history.kind == "plan":
            read = values.criteria
            history.criteria = self._field(history, row, "objective_criteria", read, criteria)
