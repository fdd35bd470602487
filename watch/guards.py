"""Decides whether anything would stop a write from landing on a row that has just ended."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from .recorder import GENERATED
from .records import Earlier
from .rows import Row
from .statements import (
    Change,
    changes_in,
    condition_of,
    locked_by,
    names_of,
    parsed,
    pins,
    reads_of,
    row_pins,
)
from .values import Value
from .writes import StatusWrite

Others = dict[str, list[Value]] | None
_REFUSING = {
    "IMMEDIATE": "BEGIN IMMEDIATE",
    "EXCLUSIVE": "BEGIN EXCLUSIVE",
    "SERIALIZABLE": "SERIALIZABLE",
    "REPEATABLE READ": "REPEATABLE READ",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    result: Literal["guarded", "doubtful", "unreadable", "unguarded"]
    reason: str  # the guard, or the doubt
    overwritten: str | None = None
    written: str | None = None  # None: a value that is no known state
    rival: StatusWrite | None = None


def verdict_on(
    write: StatusWrite, rivals_by_state: Mapping[str, Sequence[StatusWrite]], *, may_reopen: bool
) -> Verdict:
    return _Judge(write, rivals_by_state, may_reopen).verdict()


class _Judge:
    def __init__(
        self, write: StatusWrite, by_state: Mapping[str, Sequence[StatusWrite]], may_reopen: bool
    ) -> None:
        self._write, self._may_reopen = write, may_reopen
        self._column, self._dialect = write.column, write.record.dialect
        self._keys = self._column.keys or {frozenset({"id"})}
        machine = self._column.machine
        ended = [*machine.in_order(machine.interrupts), machine.done]
        self._open = [state for state in ended if self._harm(state)]
        self._rivals = [(state, each) for state in self._open for each in by_state.get(state, ())]
        self._doubt: str | None = None

    def verdict(self) -> Verdict:
        if not self._open:
            return Verdict("guarded", self._own_guard())
        if guard := next(self._earlier_guards(), None):
            return Verdict("guarded", guard)
        passed = [
            (state, rival) for state, rival in self._rivals if self._harm(state, rival.leaves)
        ]
        tested = self._tested_beyond_key()
        if self._rivals and not passed:
            changed = {name for _, rival in self._rivals for name in rival.leaves}
            return Verdict("guarded", f"WHERE on {', '.join(sorted(tested & changed or tested))}")
        if consulted := self._shared(self._tables_in_condition()):
            return Verdict("guarded", f"WHERE on {consulted}")
        state, rival = passed[0] if passed else (self._open[0], None)
        (row := self._write.on(state)).new_values()
        if row.is_unsure or self._lacks_number(state):
            return Verdict("unreadable", f"it cannot be told whether it rules {state} out")
        if any(map(self._may_hide_a_lock, self._write.record.before)):
            return Verdict("unreadable", "a lock before it, in its transaction, cannot be read")
        if rival is None and tested:
            self._doubt = (
                f"its WHERE tests {', '.join(sorted(tested))}, but no write of {state} ran to show"
                " whether that would stop it"
            )
        elif rival and all(self._is_bounded_by(each) for _, each in passed):
            self._doubt = (
                "its WHERE bounds a column that the rival sets, which may or may not stop it"
            )
        written = self._harm(state, rival.leaves if rival else None)[0]
        result: Literal["doubtful", "unguarded"] = "doubtful" if self._doubt else "unguarded"
        return Verdict(result, self._doubt or "", state, written, rival)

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

    def _earlier_guards(self) -> Iterator[str]:
        table = self._column.table
        is_row_locked = False
        held: set[str] = set()  # the other tables in which it has locked a row
        for earlier in self._write.record.before:
            locked = locked_by(earlier.text, self._dialect, earlier.locks)
            for select, source in reads_of(table, earlier.text, self._dialect):
                if not self._is_same_row(earlier, pins(condition_of(select), source)):
                    continue
                if is_row_locked or table in locked:
                    yield "read under a lock"
                is_snapshot_only = (self._dialect, earlier.level) == ("mysql", "REPEATABLE READ")
                if earlier.level in _REFUSING and not is_snapshot_only:
                    yield f"read under {_REFUSING[earlier.level]}"
                if self._shows_status(select) and (shared := self._shared(held)):
                    yield f"read under a lock on {shared}"
            is_row_locked |= table in locked and earlier.text.upper().startswith("LOCK")
            held |= locked - {table}
            for change in changes_in(earlier.text, self._dialect):
                if change.name != table:
                    if change.inserted is None or change.assigned:
                        held.add(change.name)
                    if self._is_swap(change) and self._shared({change.name}):
                        yield f"compare-and-swap on {change.name}"
                elif earlier.is_same_call and change.inserted is not None and not change.assigned:
                    if change.conflict is None and self._is_inserted_row(earlier, change):
                        yield "inserted in this transaction"
                elif earlier.is_same_call and self._changed_this_row(earlier, change):
                    is_row_locked = True
                    if change.node.args.get("returning") and self._shows_status(change.node):
                        yield "read under a lock"
                    if self._misses_ended_rows(earlier, change):
                        yield "compare-and-swap on this row"

    def _shared(self, tables: set[str]) -> str | None:
        """One of these tables that every rival's transaction writes or locks."""
        if tables and not self._rivals:
            self._doubt = (
                f"it depends on {min(tables)}, but no write of {self._open[0]} ran to show whether"
                " that would stop it"
            )
            return None
        return min(tables.intersection(*(r.transaction[1] for _, r in self._rivals)), default=None)

    def _is_swap(self, change: Change) -> bool:
        """Whether only one of this and a rival can succeed in a change of another table."""
        tested = _columns_in(change.condition)
        if tested & change.assigned.keys():
            return True
        if isinstance(change.node, exp.Delete):
            if len(tested) > 1 or change.node.args.get("returning"):
                return True
            if self._rivals and self._shared({change.name}):
                self._doubt = f"its DELETE on {change.name} is a guard only if the count is checked"
            return False
        theirs = [
            c for _, rival in self._rivals for c in rival.transaction[0] if c.name == change.name
        ]
        return len(tested) > 1 and any(
            isinstance(each.node, exp.Delete) or tested & each.assigned.keys() for each in theirs
        )

    def _misses_ended_rows(self, earlier: Earlier, change: Change) -> bool:
        def matches(state: str, others: Others = None) -> bool:
            return Row(self._column, change, earlier.slots, state, others).matches()

        if not any(map(matches, self._open)):
            return True
        return bool(self._rivals) and not any(matches(s, each.leaves) for s, each in self._rivals)

    def _may_hide_a_lock(self, earlier: Earlier) -> bool:
        is_lock = earlier.locks or " FOR " in earlier.text.upper()
        return bool(is_lock) and parsed(earlier.text, self._dialect) is None

    def _changed_this_row(self, earlier: Earlier, change: Change) -> bool:
        names_row = self._identifying(row_pins(change)) or change.node.args.get("returning")
        return bool(names_row) and self._is_same_row(earlier, row_pins(change))

    def _is_same_row(self, earlier: Earlier, theirs: Mapping[str, int]) -> bool:
        """A read that names no key, such as that of the next job, is taken to give this row."""
        mine = self._identifying(row_pins(self._write.change))
        theirs = self._identifying(theirs)
        if common := mine.keys() & theirs.keys():
            keys = [key for key in self._keys if key <= common] or [frozenset(common)]
            return any(all((mine[c], theirs[c]) in earlier.shared for c in key) for key in keys)
        if not any(key <= theirs.keys() for key in self._keys):
            return True
        # They read one row by its key. This must name one row, and not by referring to that one.
        is_one_row = any(key <= mine.keys() for key in self._keys)
        refers = any((a, b) in earlier.shared for a in mine.values() for b in theirs.values())
        return is_one_row or (bool(mine) and not refers and not self._column.keys)

    def _is_inserted_row(self, earlier: Earlier, insert: Change) -> bool:
        mine, theirs = self._identifying(row_pins(self._write.change)), row_pins(insert)
        keys = [key for key in self._keys if key <= mine.keys()] or [frozenset(mine)]
        unnamed = {slot for _, slot in earlier.shared} if "*" in (insert.inserted or ()) else set()
        is_generated = {name for name in mine if name not in theirs}

        def agrees(name: str) -> bool:
            slots = {GENERATED, *unnamed} if name in is_generated else {theirs[name]}
            return any((mine[name], slot) in earlier.shared for slot in slots)

        return any(key and all(map(agrees, key)) for key in keys)

    def _identifying(self, pinned: Mapping[str, int]) -> dict[str, int]:
        return {name: slot for name, slot in pinned.items() if name != self._column.name}

    def _shows_status(self, node: exp.Expr) -> bool:
        shown = (node.args.get("returning") or node).expressions
        tested = _columns_in(condition_of(node)) if isinstance(node, exp.Select) else set()
        names = tested.union(*map(_columns_in, shown))
        return self._column.name in names or any(each.is_star for each in shown)

    def _tested_beyond_key(self) -> set[str]:
        change = self._write.change
        assigned = change.value_of(self._column.name)
        cases = [each.this for each in assigned.find_all(exp.If)] if assigned else []
        tested = set().union(*map(_columns_in, [change.condition, *cases])) - {self._column.name}
        if change.inserted is not None:
            return tested
        if keys := [key for key in self._keys if key <= tested]:
            return tested - min(keys, key=sorted)
        pinned = [name for name in pins(change.condition, change.table) if name in tested]
        return tested - set(pinned[:1])

    def _tables_in_condition(self) -> set[str]:
        change = self._write.change
        tables = change.condition.find_all(exp.Table) if change.condition else ()
        joined = (clause := change.node.args.get("from_")) and clause.find_all(exp.Table)
        queries = {each.alias.lower() for each in change.node.find_all(exp.CTE)}
        names = {each.name.lower() for each in (*tables, *(joined or ()))}
        return names - names_of(change.table) - queries - {""}

    def _is_bounded_by(self, rival: StatusWrite) -> bool:
        condition = self._write.change.condition
        bounds = condition.find_all(exp.LT, exp.LTE, exp.GT, exp.GTE) if condition else ()
        return any(_columns_in(each) & rival.leaves.keys() for each in bounds)

    def _lacks_number(self, state: str) -> bool:
        """The WHERE holds a number that may well be this state's."""
        slots = self._write.record.slots
        atoms = [atom for number in self._write.status_slots for atom in slots[number].atoms]
        is_tested = self._column.name in _columns_in(self._write.change.condition)
        has_stranger = any(isinstance(a, int) and not self._column.state(a) for a in atoms)
        return is_tested and has_stranger and state not in self._column.numbers


def _columns_in(node: exp.Expr | None) -> set[str]:
    return {each.name.lower() for each in node.find_all(exp.Column)} if node else set()
