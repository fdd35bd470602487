"""Turns the rows of one id in a plain status log into its history."""

from collections.abc import Iterable
from functools import lru_cache, partial

from ..model.history import UNREADABLE, History, Instant, LogRow
from ..model.states import StateNames
from .layout import Relation
from .rows import RowReader, move_in
from .scan import Row
from .times import instant


class LogReader(RowReader):
    def __init__(self, states: StateNames, relation: Relation, time_format: str | None) -> None:
        super().__init__(relation.label, time_format)
        self._kind, self._is_timed = states.kind, "at" in relation.columns
        self._move = lru_cache(4_096, typed=True)(partial(move_in, states))

    def read(self, key: str, rows: Iterable[Row]) -> Iterable[History]:
        history, move_of, time_format = History(self._kind, key), self._move, self._time_format
        for row in rows:
            _, previous, status, actor, at, seq, place = row
            if not key:
                self._flaw(history, row, "id is empty")
                continue
            if (move := move_of(previous, status, actor)).target == UNREADABLE:
                self._flaw(history, row, "status is empty")
            try:
                time: Instant | None = instant(at, time_format) if self._is_timed else None
            except ValueError:
                time = self._field(history, row, "at", self._instant, at)
            if seq is not None and type(seq) is not int:
                seq = self._optional(history, row, "seq", seq)
            if seq is None and not self._is_timed:
                self._flaw(history, row, "it has neither `at` nor `seq`")
            history.hops.append(LogRow(move, time, seq, place, actor))
        return [history]
