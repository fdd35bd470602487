"""Follows a row into the joins and subqueries of the statement that would change it."""

from collections.abc import Callable, Collection, Sequence

from sqlglot import exp

from .changes import RowChange, row_pins
from .records import Slot, slot_at
from .statements import (
    TRANSPARENT,
    condition_of,
    conjuncts,
    names_of,
    slot_number,
    sources_of,
    tables_of,
)
from .values import EITHER, FALSE, TRUE, Column, Truth, conjunction

_ROW_IDS = ("rowid", "ctid")


class ThisRow:
    def __init__(
        self,
        column: Column,
        change: RowChange,
        slots: Sequence[Slot],
        known: Collection[str],
        truth: Callable[[exp.Expr], Truth],
    ) -> None:
        """`known` has the columns whose values are known, and `truth` tests the row."""
        self.names = {"", *names_of(change.table)}  # what the row's table is called just here
        self._column, self._change, self._slots = column, change, slots
        self._known, self._truth = known, truth
        self._pins = row_pins(change)
        self._join_aliases(change.condition)

    def compares_key(self, key: exp.Expr, other: exp.Expr) -> Truth | None:
        """For a comparison that only says which row is meant."""
        if not isinstance(key, exp.Column) or key.table.lower() not in self.names:
            return None
        if (name := key.name.lower()) in self._known:
            return None
        while isinstance(other, (*TRANSPARENT, exp.Subquery, exp.Array)) and (
            inner := other.this or other.find(exp.Select)
        ):
            other = inner
        if (slot := slot_number(other)) is not None and name in self._pins:
            digests = slot_at(self._slots, slot).digests
            return (
                TRUE
                if digests and digests == slot_at(self._slots, self._pins[name]).digests
                else None
            )
        shown = None
        if isinstance(other, exp.Column):
            if other.name.lower() == name and other.table.lower() in self.names:
                return TRUE
            shown, other = other.name, self._query_named(other.table) or other
        if not isinstance(other, exp.Select) or _selected_column(other, shown) != name:
            return None
        keys = self._column.keys
        is_key = not keys or name in _ROW_IDS or any(name in each for each in keys)
        return self._keeps_row(other) if is_key else None

    def is_found_by(self, select: exp.Expr) -> Truth:
        """EXISTS, where the subquery is about this very row."""
        if not isinstance(select, exp.Select):
            return EITHER
        queries = filter(None, (self._query_named(each.name) for each in tables_of(select)))
        is_own = any(map(self._names_row, (select, *queries)))
        return self._keeps_row(select, is_alone=True) if is_own else EITHER

    def column_behind(self, column: exp.Column) -> str | None:
        """The row's own column, where this is one of a query that is joined to it by its key."""
        query = self._query_named(column.table)
        if not isinstance(query, exp.Select) or len(sources := sources_of(query)) != 1:
            return None
        is_own = self._is_joined(column.table) or self._names_row(query)
        if sources[0].name.lower() != self._column.table or not is_own:
            return None
        return _selected_column(query, column.name)

    def _names_row(self, select: exp.Expr) -> bool:
        tests = [each for each in select.find_all(exp.EQ) if isinstance(each.this, exp.Column)]
        names = {each.alias_or_name.lower() for each in sources_of(select)}
        outer, self.names = self.names, self.names | names
        is_own = any(self.compares_key(each.this, each.expression) == TRUE for each in tests)
        self.names = outer
        return is_own

    def _is_joined(self, alias: str) -> bool:
        joined = set()
        for test in conjuncts(self._change.condition):
            a, b = test.this, test.expression
            if isinstance(test, exp.EQ) and isinstance(a, exp.Column) and isinstance(b, exp.Column):
                ends = {a.table.lower(), b.table.lower()}
                if a.name == b.name and alias.lower() in ends and ends & self.names:
                    joined.add(a.name.lower())
        return any(key <= joined for key in self._column.likely_keys)

    def _keeps_row(self, select: exp.Select, depth: int = 0, *, is_alone: bool = False) -> Truth:
        """Whether a query on its table gives this row. If it `is_alone`, no LIMIT crowds it out."""
        outer, found = self.names, EITHER
        self.names = {*outer}
        for source in sources_of(select):
            if isinstance(source, exp.Table) and source.name.lower() == self._column.table:
                self.names |= names_of(source)
                found = TRUE
                break
            inner = self._query_named(source.name) if isinstance(source, exp.Table) else source.this
            if isinstance(inner, exp.Select) and depth < 8:
                found = self._keeps_row(inner, depth + 1)
        if self.names != outer or found == TRUE:
            found = conjunction(found, self._truth(condition_of(select) or exp.true()))
        self.names = outer
        is_narrowed = (select.args.get("limit") and not is_alone) or select.args.get("joins")
        return Truth(map(bool, found)) | (FALSE if is_narrowed else Truth())

    def _join_aliases(self, condition: exp.Expr | None) -> None:
        """A table that is joined to itself on one column stands for the same row."""
        tables = self._change.node.find_all(exp.Table)
        aliases = {t.alias.lower() for t in tables if t.name.lower() == self._column.table}
        for test in condition.find_all(exp.EQ) if condition else ():
            a, b = test.this, test.expression
            if isinstance(a, exp.Column) and isinstance(b, exp.Column) and a.name == b.name:
                ends = {a.table.lower(), b.table.lower()}
                if not test.parent_select and ends & self.names:
                    self.names |= ends & aliases

    def _query_named(self, name: str) -> exp.Expr | None:
        queries = self._change.node.root().find_all(exp.CTE, exp.Subquery)
        return next((each.this for each in queries if each.alias.lower() == name.lower()), None)


def _selected_column(query: exp.Select, shown: str | None) -> str | None:
    """The column that a query gives under this name, or with no name, its first."""
    for each in query.expressions:
        if shown is None or each.alias_or_name.lower() == shown.lower():
            return each.unalias().name.lower() if isinstance(each.unalias(), exp.Column) else None
    return shown.lower() if shown and query.is_star else None
