"""Reads the cells of a row, and notes in its history each that is malformed."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..model.history import UNREADABLE, Flaw, History, Instant, Move
from ..model.states import StateNames
from .scan import Row
from .times import instant, instant_or_none
from .values import as_text, plain_word, shortened, whole

Value = TypeVar("Value")
_NO_STATUS = ("", "NULL", "NONE", "NAN")


def state_in(states: StateNames, stored: Any) -> str:
    """Empty if the cell holds none."""
    word = "" if stored is None else as_text(stored)
    state = states.state(word if states.knows(word) else plain_word(word))
    return "" if state.upper() in _NO_STATUS and not states.knows(state) else state


def move_in(states: StateNames, source: Any, target: Any, actor: Any) -> Move:
    target = state_in(states, target) or UNREADABLE
    actor = "" if actor is None else plain_word(as_text(actor)).lower()
    return Move(
        state_in(states, source), target, actor if states.is_done(target) else actor and "*"
    )


class RowReader:
    def __init__(self, label: str, time_format: str | None) -> None:
        self._label, self._time_format = label, time_format
        self._tagged_labels: Mapping[str, str] = {}

    def _instant(self, stored: Any) -> Instant:
        return instant(stored, self._time_format)

    def _optional(self, history: History, row: Row, column: str, stored: Any) -> int | None:
        if stored is None or type(stored) is int:
            return stored
        if stored == "":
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
        _, *cells, at, seq, place = row
        label = self._tagged_labels.get(cells[0])
        values = (*(cells[1:] if label else cells), at, seq)
        time = instant_or_none(at, self._time_format)
        history.flaws.append(Flaw(problem, time, place, label or self._label, values))
