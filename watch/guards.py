"""Decides whether anything would stop a write from landing on a row that has just ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from .statements import columns_in, names_of, pins, tables_beside
from .transaction_guards import TransactionGuards
from .values import Others
from .writes import StatusWrite


@dataclass(frozen=True, slots=True)
class GuardVerdict:
    result: Literal["guarded", "doubtful", "unreadable", "unguarded"]
    reason: str  # the guard, or the doubt
    overwritten: str | None = None
    written: str | None = None  # None: a value that is no known state
    rival: StatusWrite | None = None


def verdict_on(
    write: StatusWrite, rivals_by_state: Mapping[str, Sequence[StatusWrite]], *, may_reopen: bool
) -> GuardVerdict:
    return _Judge(write, rivals_by_state, may_reopen).verdict()


class _Judge:
    def __init__(
        self, write: StatusWrite, by_state: Mapping[str, Sequence[StatusWrite]], may_reopen: bool
    ) -> None:
        self._write, self._may_reopen = write, may_reopen
        self._column = write.column
        machine = self._column.machine
        ended = [*machine.in_order(machine.interrupts), machine.done]
        self._open = [state for state in ended if self._harm(state)]
        self._rivals = [(state, each) for state in self._open for each in by_state.get(state, ())]

    def verdict(self) -> GuardVerdict:
        if not self._open:
            return GuardVerdict("guarded", self._own_guard())
        transaction = TransactionGuards(self._write, self._open, self._rivals)
        if guard := next(transaction.guards(), None):
            return GuardVerdict("guarded", guard)
        passed = [
            (state, rival) for state, rival in self._rivals if self._harm(state, rival.leaves)
        ]
        tested = self._tested_beyond_key()
        if self._rivals and not passed:
            changed = {name for _, rival in self._rivals for name in rival.leaves}
            named = tested & changed or tested or columns_in(self._write.change.condition)
            return GuardVerdict("guarded", f"WHERE on {', '.join(sorted(named))}")
        if consulted := transaction.shared(self._tables_in_condition()):
            return GuardVerdict("guarded", f"WHERE on {consulted}")
        state, rival = passed[0] if passed else (self._open[0], None)
        (row := self._write.on(state)).new_values()
        if row.is_unsure or self._lacks_number(state):
            return GuardVerdict("unreadable", f"it cannot be told whether it rules {state} out")
        if transaction.may_hide_a_lock():
            return GuardVerdict(
                "unreadable", "a lock before it, in its transaction, cannot be read"
            )
        doubt = transaction.doubt
        if rival is None and tested:
            doubt = (
                f"its WHERE tests {', '.join(sorted(tested))}, but no write of {state} ran to show"
                " whether that would stop it"
            )
        elif rival and all(self._is_bounded_by(each) for _, each in passed):
            doubt = "its WHERE bounds a column that the rival sets, which may or may not stop it"
        written = self._harm(state, rival.leaves if rival else None)[0]
        result: Literal["doubtful", "unguarded"] = "doubtful" if doubt else "unguarded"
        return GuardVerdict(result, doubt or "", state, written, rival)

    def _harm(self, state: str, others: Others = None) -> list[str | None]:
        """What the write must not put on a row in this state, and may."""
        machine = self._column.machine
        values = self._write.on(state, others).new_values()
        written = list(dict.fromkeys(self._column.state(each.atom) for each in values))
        if state not in machine.interrupts:
            return [each for each in written if each in machine.interrupts]
        return [
            each
            for each in written
            if each not in machine.interrupts
            and not (self._may_reopen and each != machine.done and each not in machine.ends())
        ]

    def _own_guard(self) -> str:
        machine, write = self._column.machine, self._write
        at_risk = [machine.done] if write.states <= machine.interrupts else machine.interrupts
        if not any(write.on(state).matches() for state in at_risk):
            return "WHERE"
        is_kept = not any(write.on(state).new_values() for state in at_risk)
        return "reopens" if self._may_reopen and not is_kept else "CASE"

    def _tested_beyond_key(self) -> set[str]:
        change = self._write.change
        assigned = change.value_of(self._column.name)
        cases = [each.this for each in assigned.find_all(exp.If)] if assigned else []
        tested = set().union(*map(columns_in, [change.condition, *cases])) - {self._column.name}
        if change.inserted is not None:
            return tested
        if keys := [key for key in self._column.likely_keys if key <= tested]:
            return tested - min(keys, key=sorted)
        pinned = [name for name in pins(change.condition, change.table) if name in tested]
        return tested - set(pinned[:1])

    def _tables_in_condition(self) -> set[str]:
        change = self._write.change
        tables = change.condition.find_all(exp.Table) if change.condition else ()
        queries = {each.alias.lower() for each in change.node.find_all(exp.CTE)}
        names = {each.name.lower() for each in (*tables, *tables_beside(change.node))}
        return names - names_of(change.table) - queries - {""}

    def _is_bounded_by(self, rival: StatusWrite) -> bool:
        """Whether the rival may have moved a column out of bounds, for all that is known."""
        moved = {
            name for name, left in rival.leaves.items() if any(v.atom is not None for v in left)
        }
        moved -= {self._column.name} if self._column.numbers else set()
        condition = self._write.change.condition
        for bound in condition.find_all(exp.LT, exp.LTE, exp.GT, exp.GTE) if condition else ():
            low, high = bound.left, bound.right
            if isinstance(bound, exp.GT | exp.GTE) != bool(bound.find_ancestor(exp.Not)):
                low, high = high, low
            # What was high enough before a rival raised it still is.
            if moved & (columns_in(low) | (columns_in(high) - rival.raises)):
                return True
        return False

    def _lacks_number(self, state: str) -> bool:
        """The WHERE holds a number that may well be this state's."""
        slots = self._write.record.slots
        atoms = [atom for number in self._write.status_slots for atom in slots[number].atoms]
        is_tested = self._column.name in columns_in(self._write.change.condition)
        has_stranger = any(isinstance(a, int) and not self._column.state(a) for a in atoms)
        return is_tested and has_stranger and state not in self._column.numbers
