"""The rows that a recorded statement changes, and what it puts in them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import exp

from .statements import condition_of, names_of, parsed, pins, slots_in, tables_of


@dataclass(frozen=True, eq=False)
class RowChange:
    """An UPDATE, INSERT, upsert, DELETE, or one arm of a MERGE."""

    node: exp.Expr
    table: exp.Table
    assigned: Mapping[str, exp.Expr] = field(default_factory=dict)  # to a row that exists
    condition: exp.Expr | None = None
    inserted: Mapping[str, exp.Expr] | None = None  # "*" has the values of unnamed columns
    conflict: tuple[str, ...] | None = None  # an upsert's key; None if a conflict is an error

    @property
    def name(self) -> str:
        return self.table.name.lower()

    def value_of(self, column: str) -> exp.Expr | None:
        return self.assigned.get(column, self.assigned.get("*"))


@lru_cache(maxsize=4096)
def changes_in(text: str, dialect: str) -> tuple[RowChange, ...]:
    tree = parsed(text, dialect)
    nodes = tree.find_all(exp.Update, exp.Insert, exp.Delete) if tree else ()
    return tuple(change for node in nodes for change in _changes(node))


@lru_cache(maxsize=4096)
def row_pins(change: RowChange) -> Mapping[str, int]:
    """As `pins`, and an insert's row is the one with its values."""
    if change.inserted is None:
        return pins(change.condition, change.table)
    slots = {column: slots_in(value) for column, value in change.inserted.items()}
    wanted = change.conflict or slots
    return {
        column: each[0] for column, each in slots.items() if len(each) == 1 and column in wanted
    }


def listed_as(column: exp.Column, statement: exp.Expr) -> list[exp.Expr]:
    """What stands for `v.b` in `(VALUES (1, 2)) v(a, b)`, or in such an unnest() or WITH."""
    for source in statement.find_all(exp.Values, exp.Unnest):
        # The names may stand on what is wrapped round it.
        named = source.find_ancestor(exp.CTE) if source.alias == "_values" else source
        alias = named and (named.args.get("alias") or (named.parent or named).args.get("alias"))
        if alias and alias.name.lower() == column.table.lower():
            rows = source.expressions if isinstance(source, exp.Values) else [source]
            cells = (_paired(alias.columns, row).get(column.name.lower()) for row in rows)
            return list(filter(None, cells))
    return []


def _changes(node: exp.Expr) -> Iterator[RowChange]:
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    if merge := node.find_ancestor(exp.Merge):
        yield _merge_arm(node, merge)
    elif isinstance(table, exp.Table):
        yield from [_insert(node, table)] if isinstance(node, exp.Insert) else _updates(node, table)


def _updates(node: exp.Expr, first: exp.Table) -> Iterator[RowChange]:
    """MySQL's UPDATE ... JOIN may change any of its tables."""
    if not (joins := first.args.get("joins")) or isinstance(node, exp.Delete):
        yield RowChange(node, first, _assignments(node.expressions), condition_of(node))
        return
    inner = [join.args.get("on") for join in joins if not join.side]
    tests = [each for each in (*inner, condition_of(node)) if each]
    for table in (first, *tables_of(first)):
        names = {"", *names_of(table)}
        if own := [each for each in node.expressions if each.this.table.lower() in names]:
            yield RowChange(node, table, _assignments(own), exp.and_(*tests) if tests else None)


def _insert(node: exp.Insert, table: exp.Table) -> RowChange:
    columns = node.this.expressions if isinstance(node.this, exp.Schema) else []
    inserted = _inserted(columns, node.expression)
    if str(node.args.get("alternative")).upper() == "REPLACE":
        unnamed = {"*": inserted.get("*", exp.Placeholder())}  # the others get their defaults
        condition = node.expression and condition_of(node.expression)
        return RowChange(node, table, unnamed | inserted, condition, inserted, ())
    if conflict := node.args.get("conflict"):
        key = tuple(each.this.name.lower() for each in conflict.args.get("conflict_keys") or ())
        return RowChange(
            node, table, _assignments(conflict.expressions), condition_of(conflict), inserted, key
        )
    ignores = node.args.get("alternative") or node.args.get("ignore")
    return RowChange(node, table, inserted=inserted, conflict=() if ignores else None)


def _merge_arm(node: exp.Expr, merge: exp.Merge) -> RowChange:
    if isinstance(node, exp.Insert):
        columns = node.this.expressions if node.this else []
        return RowChange(
            merge, merge.this, inserted=_inserted(columns, node.expression), conflict=()
        )
    tests = [merge.args.get("on"), node.parent and node.parent.args.get("condition")]
    return RowChange(
        merge, merge.this, _assignments(node.expressions), exp.and_(*filter(None, tests))
    )


def _assignments(equations: list[exp.Expr]) -> dict[str, exp.Expr]:
    assigned = {}
    for each in equations:
        if not isinstance(each.this, exp.Tuple):
            assigned[each.this.unnest().name.lower()] = each.expression
        else:
            assigned |= _paired(each.this.expressions, each.expression)
    return assigned


def _inserted(columns: list[exp.Expr], source: exp.Expr | None) -> dict[str, exp.Expr]:
    if source is None:
        return {}
    if not columns:
        return {"*": source}
    if isinstance(source, exp.Values) and len(source.expressions) == 1:
        return _paired(columns, source.expressions[0])
    return _paired(columns, (source.is_star and source.find(exp.Unnest)) or source)


def _paired(columns: list[exp.Expr], row: exp.Expr) -> dict[str, exp.Expr]:
    """Where values cannot be told apart, each column may have any of them."""
    is_even = len(row.expressions) == len(columns) and not isinstance(row, exp.Values)
    values = row.expressions if is_even else [row] * len(columns)
    return {column.name.lower(): value for column, value in zip(columns, values, strict=True)}
