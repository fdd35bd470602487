"""Reads the cells of a row, and notes in its history each that is malformed."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..model.history import UNREADABLE, Flaw, History, Instant, Move
from ..model.states import States
from .scan import Row
from .times import instant
from .values import as_text, shortened, whole

Value = TypeVar("Value")
_NO_STATUS = ("", "NULL", "NONE", "NAN")


def state_in(states: States, stored: Any) -> str:
    """Empty if the cell holds none."""
    state = "" if stored is None else states.state(as_text(stored))
    return "" if state.upper() in _NO_STATUS and not states.knows(state) else state


def move_in(states: States, source: Any, target: Any, actor: Any) -> Move:
    target = state_in(states, target) or UNREADABLE
    actor = "" if actor is None else as_text(actor).strip().lower()
    return Move(
        state_in(states, source), target, actor if states.is_done(target) else actor and "*"
    )


class RowReader:
    def __init__(self, labels: Mapping[int, str], time_format: str | None) -> None:
        self._labels, self._time_format = labels, time_format

    def _instant(self, stored: Any) -> Instant:
        return instant(stored, self._time_format)

    def _time_or_none(self, stored: Any) -> Instant | None:
        try:
            return None if stored is None else self._instant(stored)
        except ValueError:
            return None

    def _optional(self, history: History, row: Row, column: str, stored: Any) -> int | None:
        if stored is None or stored == "":
            return None
        return self._field(history, row, column, whole, stored)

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
        values = (*cells, time, seq)
        flaw = Flaw(problem, self._time_or_none(time), place, self._labels[table], values)
        history.flaws.append(flaw)
