"""What a recorded statement changes, reads and locks."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.dialects import Dialect

from .records import Schema

ADVISORY = "an advisory lock"  # stands for a table, since it serves as a row of one does
TRANSPARENT = (exp.Paren, exp.Cast, exp.Alias, exp.Collate, exp.Trim, exp.Any, exp.All)
SLOT = re.compile(r"'_(\d+)'")

# sqlglot takes this statement as opaque text.
_LOCK_TABLE = re.compile(
    r"LOCK (?:TABLE )?(?:ONLY )?(.*?)(?: IN (.*) MODE| NOWAIT|$)", re.IGNORECASE
)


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
def parsed(text: str, dialect: str) -> exp.Expr | None:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    text = re.sub(r"(?i)^REPLACE ", "INSERT OR REPLACE ", text)
    for reading in (dialect if Dialect.get(dialect) else None, "sqlite"):
        try:
            tree = sqlglot.parse_one(text, read=reading)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        return None if isinstance(tree, exp.Command) else tree.transform(_by_column)
    return None


@lru_cache(maxsize=4096)
def changes_in(text: str, dialect: str) -> tuple[RowChange, ...]:
    tree = parsed(text, dialect)
    nodes = tree.find_all(exp.Update, exp.Insert, exp.Delete) if tree else ()
    return tuple(change for node in nodes for change in _changes(node))


def reads_of(table: str, text: str, dialect: str) -> list[tuple[exp.Select, exp.Table]]:
    """The SELECTs on a table whose rows go to the program."""
    tree = parsed(text, dialect)
    selects = tree.find_all(exp.Select) if isinstance(tree, exp.Query) else ()
    return [(s, each) for s in selects for each in tables_of(s) if each.name.lower() == table]


@lru_cache(maxsize=4096)
def locked_by(text: str, dialect: str, intent: tuple[str, ...]) -> frozenset[str]:
    """The tables of which it locks rows against an UPDATE, without changing them."""
    if found := _LOCK_TABLE.match(text):
        is_weak = re.match("(?i)ROW|ACCESS SHARE", found[2] or "")
        names = (name.rpartition(".")[2].strip('"` ').lower() for name in found[1].split(","))
        return frozenset(() if is_weak else names)
    locked = {ADVISORY} if re.search(r"(?i)advisory_(?:xact_)?lock\(", text) else set()
    tree = parsed(text, dialect)
    for select in tree.find_all(exp.Select) if tree else ():
        wanted = {name.lower() for name in intent}
        for lock in select.args.get("locks") or ():
            if lock.args.get("update") or not lock.args.get("key"):
                wanted |= {each.name.lower() for each in lock.expressions} or {"*"}
        for table in tables_of(select):
            if wanted & {"*", *names_of(table)}:
                locked.add(table.name.lower())
    return frozenset(locked)


def keys_of(table: str, schemas: set[Schema]) -> set[frozenset[str]]:
    """The primary and unique keys, if the run created the table."""
    keys = set()
    for schema in schemas:
        tree = parsed(schema.text, schema.dialect)
        if tree is None or tree.find(exp.Table).name.lower() != table:  # type: ignore[union-attr]
            continue
        kinds = exp.PrimaryKey, exp.PrimaryKeyColumnConstraint, exp.UniqueColumnConstraint
        for key in tree.find_all(*kinds):
            column = key.find_ancestor(exp.ColumnDef)
            names = [column.this] if column else key.find_all(exp.Identifier)
            keys.add(frozenset(each.name.lower() for each in names))
    return keys


def tables_of(select: exp.Expr) -> list[exp.Table]:
    return [each for each in sources_of(select) if isinstance(each, exp.Table)]


def sources_of(select: exp.Expr) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def tables_beside(update: exp.Expr) -> list[exp.Table]:
    """Those of an UPDATE's FROM, or of MySQL's UPDATE ... JOIN."""
    clauses = filter(None, (update.this, update.args.get("from_")))
    return [table for clause in clauses for table in clause.find_all(exp.Table)]


def names_of(table: exp.Table) -> set[str]:
    return {table.name.lower(), table.alias_or_name.lower()}


def condition_of(node: exp.Expr) -> exp.Expr | None:
    where = node.args.get("where")
    return where.this if where else None


def columns_in(node: exp.Expr | None) -> set[str]:
    return {each.name.lower() for each in node.find_all(exp.Column)} if node else set()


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


def conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    pending = [condition] if condition else []
    while pending:
        if isinstance(each := pending.pop().unnest(), exp.And):
            pending += [each.expression, each.this]
        else:
            yield each


def pins(condition: exp.Expr | None, table: exp.Table) -> dict[str, int]:
    """The columns that must equal a value, or one of a list, with the slot that has it."""
    pinned = {}
    for test in conjuncts(condition):
        if isinstance(test, exp.EQ | exp.In) and not test.find(exp.Select):
            columns, slots = list(test.find_all(exp.Column)), slots_in(test)
            if len(columns) == len(slots) == 1 and columns[0].table.lower() in {
                "",
                *names_of(table),
            }:
                pinned[columns[0].name.lower()] = slots[0]
    return pinned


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


def slots_in(node: exp.Expr) -> list[int]:
    return [n for each in node.find_all(exp.Literal) if (n := slot_number(each)) is not None]


def slot_number(node: exp.Expr) -> int | None:
    found = isinstance(node, exp.Literal) and re.fullmatch(r"_(\d+)", node.name)
    return int(found[1]) if found else None


def _by_column(test: exp.Expr) -> exp.Expr:
    """Spells `(a, b) = (1, 2)` as `a = 1 AND b = 2`, and likewise for IN."""
    if not isinstance(test, exp.EQ | exp.In) or not isinstance(test.this, exp.Tuple):
        return test
    if test.arg_key == "expressions":  # an assignment
        return test
    rows = []
    for row in filter(None, (test.expression, test.args.get("query"), *test.expressions)):
        row = row.unnest()
        if len(row.expressions) != len(test.this.expressions):
            return test
        pairs = zip(test.this.expressions, row.expressions, strict=True)
        if isinstance(row, exp.Select):
            rows.append(
                exp.and_(*(a.isin(query=row.select(b.copy(), append=False)) for a, b in pairs))
            )
        else:
            rows.append(exp.and_(*(a.eq(b) for a, b in pairs)))
    return exp.paren(exp.or_(*rows)) if rows else test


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
    tests = list(
        filter(None, [*(j.args.get("on") for j in joins if not j.side), condition_of(node)])
    )
    for table in (first, *tables_of(first)):
        own = [
            each for each in node.expressions if each.this.table.lower() in {"", *names_of(table)}
        ]
        if own:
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
