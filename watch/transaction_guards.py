"""The guards that lie in what a write's transaction did before it."""

from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from .changes import RowChange, changes_in, row_pins
from .recorder import GENERATED
from .records import Earlier
from .rows import SupposedRow
from .statements import columns_in, condition_of, locked_by, parsed, pins, reads_of
from .values import Others
from .writes import StatusWrite

_REFUSING = {
    "IMMEDIATE": "BEGIN IMMEDIATE",
    "EXCLUSIVE": "BEGIN EXCLUSIVE",
    "SERIALIZABLE": "SERIALIZABLE",
    "REPEATABLE READ": "REPEATABLE READ",
}


class TransactionGuards:
    def __init__(
        self, write: StatusWrite, at_risk: Sequence[str], rivals: Sequence[tuple[str, StatusWrite]]
    ) -> None:
        """`at_risk` has the states that the statement alone would overwrite."""
        self.doubt: str | None = None  # about something that was not taken for a guard
        self._write, self._open, self._rivals = write, at_risk, rivals
        self._column, self._dialect = write.column, write.record.dialect

    def guards(self) -> Iterator[str]:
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
                if self._shows_status(select) and (shared := self.shared(held)):
                    yield f"read under a lock on {shared}"
            is_row_locked |= table in locked and earlier.text.upper().startswith("LOCK")
            held |= locked - {table}
            for change in changes_in(earlier.text, self._dialect):
                if change.name != table:
                    if change.inserted is None or change.assigned:
                        held.add(change.name)
                    if self._is_swap(change) and self.shared({change.name}):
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

    def shared(self, tables: set[str]) -> str | None:
        """One of these tables that every rival's transaction writes or locks."""
        if tables and not self._rivals:
            self.doubt = (
                f"it depends on {min(tables)}, but no write of {self._open[0]} ran to show whether"
                " that would stop it"
            )
            return None
        return min(tables.intersection(*(r.transaction[1] for _, r in self._rivals)), default=None)

    def may_hide_a_lock(self) -> bool:
        locks = (e for e in self._write.record.before if e.locks or " FOR " in e.text.upper())
        return any(parsed(each.text, self._dialect) is None for each in locks)

    def _is_swap(self, change: RowChange) -> bool:
        """Whether only one of this and a rival can succeed in a change of another table."""
        tested = columns_in(change.condition)
        if tested & change.assigned.keys():
            return True
        if isinstance(change.node, exp.Delete):
            if len(tested) > 1 or change.node.args.get("returning"):
                return True
            if self._rivals and self.shared({change.name}):
                self.doubt = f"its DELETE on {change.name} is a guard only if the count is checked"
            return False
        theirs = [
            c for _, rival in self._rivals for c in rival.transaction[0] if c.name == change.name
        ]
        return len(tested) > 1 and any(
            isinstance(each.node, exp.Delete) or tested & each.assigned.keys() for each in theirs
        )

    def _misses_ended_rows(self, earlier: Earlier, change: RowChange) -> bool:
        def matches(state: str, others: Others = None) -> bool:
            return SupposedRow(self._column, change, earlier.slots, state, others).matches()

        if not any(map(matches, self._open)):
            return True
        return bool(self._rivals) and not any(matches(s, each.leaves) for s, each in self._rivals)

    def _changed_this_row(self, earlier: Earlier, change: RowChange) -> bool:
        names_row = self._identifying(row_pins(change)) or change.node.args.get("returning")
        return bool(names_row) and self._is_same_row(earlier, row_pins(change))

    def _is_same_row(self, earlier: Earlier, theirs: Mapping[str, int]) -> bool:
        """A read that names no key, such as that of the next job, is taken to give this row."""
        mine = self._identifying(row_pins(self._write.change))
        theirs = self._identifying(theirs)
        if common := mine.keys() & theirs.keys():
            keys = [key for key in self._column.likely_keys if key <= common] or [frozenset(common)]
            return any(all((mine[c], theirs[c]) in earlier.shared for c in key) for key in keys)
        if not any(key <= theirs.keys() for key in self._column.likely_keys):
            return True
        # They read one row by its key. This must name one row, and not by referring to that one.
        is_one_row = any(key <= mine.keys() for key in self._column.likely_keys)
        refers = any((a, b) in earlier.shared for a in mine.values() for b in theirs.values())
        return is_one_row or (bool(mine) and not refers and not self._column.keys)

    def _is_inserted_row(self, earlier: Earlier, insert: RowChange) -> bool:
        mine, theirs = self._identifying(row_pins(self._write.change)), row_pins(insert)
        keys = [key for key in self._column.likely_keys if key <= mine.keys()] or [frozenset(mine)]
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
        tested = columns_in(condition_of(node)) if isinstance(node, exp.Select) else set()
        names = tested.union(*map(columns_in, shown))
        return self._column.name in names or any(each.is_star for each in shown)
