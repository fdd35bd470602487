"""The little that is known of a value in a statement, and how two such values compare."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlglot import exp

from ..machine.model import Machine
from .project import table_and_column
from .records import Atom

Truth = frozenset[bool | None]  # what a condition may come to; None is SQL's NULL
TRUE, FALSE, NULL = (Truth({each}) for each in (True, False, None))
EITHER = TRUE | FALSE

ORDERS: Mapping[type, Callable[[Any, Any], bool]] = {
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
}


class Value(NamedTuple):
    # "status": the row's own. "part": something in the JSON that holds it. "given": in a slot.
    # "replaced": what a rival has put in another column.
    kind: Literal["status", "part", "given", "replaced", "unknown"]
    atom: Atom = ""
    digests: frozenset[str] = frozenset()
    is_constant: bool = False


UNKNOWN = Value("unknown")
Others = Mapping[str, list[Value]] | None  # what is known of a row's other columns


@dataclass
class Column:
    """The watched column."""

    machine: Machine
    keys: set[frozenset[str]] = field(default_factory=set)  # of its table, where they are known
    stored_as: dict[str, set[Atom]] = field(default_factory=dict)  # by state, as this run wrote it

    def __post_init__(self) -> None:
        self.table, self.name = table_and_column(self.machine)
        self.numbers = {
            state: int(word)
            for word, state in self.machine.spellings.items()
            if re.fullmatch(r"-?\d+", word)
        }
        self._states: dict[Atom, str | None] = {}

    @property
    def likely_keys(self) -> set[frozenset[str]]:
        return self.keys or {frozenset({"id"})}

    def state(self, atom: Atom) -> str | None:
        if atom not in self._states:
            self._states[atom] = self.machine.state(int(atom) if isinstance(atom, bool) else atom)
        return self._states[atom]

    def holds(self, state: str, atom: Atom) -> bool:
        """'cancelled' rules nothing out where the rows say 'CANCELLED'."""
        written = {str(each) for each in self.stored_as.get(state, ())}
        return self.state(atom) == state and (not written or str(atom) in written)


def equality(column: Column, a: Value, b: Value, *, is_negated: bool) -> Truth:
    if b.kind in ("status", "part") or (b.kind == "replaced" and a.kind == "given"):
        a, b = b, a
    if a.atom is None or b.atom is None:
        return NULL
    if "unknown" in (a.kind, b.kind):
        return EITHER
    if a.kind in ("status", "part"):
        if b.kind != "given":
            return TRUE if a == b else EITHER
        if a.kind == "status":
            return Truth({column.holds(str(a.atom), b.atom)})
        return Truth({column.state(b.atom) == a.atom}) if column.state(b.atom) else EITHER
    is_same = a.atom == b.atom != "" or bool(a.digests & b.digests)
    if a.kind == "replaced" and b.kind == "given":
        if is_negated:
            return TRUE if is_same else FALSE if a.atom != "" != b.atom else EITHER
        # A new version or token equals no earlier one, whatever the tests' values happen to be.
        return Truth({is_same and a.is_constant and b.is_constant})
    return EITHER if "" in (a.atom, b.atom) else Truth({a.atom == b.atom})


def order(column: Column, kind: type, a: Value, b: Value) -> Truth:
    numbers = [
        column.numbers.get(str(each.atom), "") if each.kind in ("status", "part") else each.atom
        for each in (a, b)
    ]
    if None in numbers:
        return NULL
    is_known = all(isinstance(each, int) for each in numbers) and "replaced" not in (a.kind, b.kind)
    return Truth({ORDERS[kind](*numbers)}) if is_known else EITHER


def likeness(column: Column, a: Value, pattern: Value) -> Truth:
    if a.kind not in ("status", "part") or not isinstance(pattern.atom, str) or not pattern.atom:
        return NULL if a.atom is None else EITHER
    spellings = [word for word, state in column.machine.spellings.items() if state == a.atom]
    like = re.escape(pattern.atom).replace("%", ".*").replace("_", ".")
    return Truth(
        {any(re.fullmatch(like, each, re.IGNORECASE) for each in [str(a.atom), *spellings])}
    )


def negation(truth: Truth) -> Truth:
    return Truth(None if each is None else not each for each in truth)


def conjunction(a: Truth, b: Truth) -> Truth:
    return Truth(False if False in (x, y) else x and y for x in a for y in b)


def disjunction(a: Truth, b: Truth) -> Truth:
    return negation(conjunction(negation(a), negation(b)))
