"""Parses a recorded statement, and says what it reads, tests and locks."""

import logging
import re
from collections.abc import Iterator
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


@lru_cache(maxsize=4096)
def parsed(text: str, dialect: str) -> exp.Expr | None:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    text = re.sub(r"(?i)^REPLACE ", "INSERT OR REPLACE ", text)
    for reading in (dialect if Dialect.get(dialect) else None, "sqlite"):
        try:
            tree = sqlglot.parse_one(text, read=reading)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        return None if isinstance(tree, exp.Command) else tree.transform(_by_column, copy=False)
    return None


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
