"""Where a statement stores the done state."""

import logging
import re
from collections.abc import Iterator

import sqlglot
from sqlglot import exp

from .strings import DONE, UNKNOWN
from .subject import Subject

_DIALECTS = ("postgres", "sqlite", "mysql", "tsql")
_WRITTEN_PART = re.compile(
    r"""(?is)\b(?:update(?!\s+(?:of|on)\b)|into)\s+(?:\S+\.)?["`\[]?(\w+)"""
    r"(.*?)(?=\bwhere\b|;|\Z)"
)


def places(subject: Subject, sql: str) -> Iterator[tuple[str, str]]:
    """Each as its table and column."""
    values = {DONE, *subject.spellings, *subject.numbers}
    statements = _parse(sql)
    if statements is None:
        yield from _places_by_eye(sql, values)
    for statement in statements or ():
        for write in statement.find_all(exp.Update, exp.Insert, exp.Create, exp.Alter):
            owner = write.find_ancestor(exp.Merge) or write
            table = owner.this.find(exp.Table) if isinstance(owner.this, exp.Expr) else None
            for column, value in _assignments(write, subject):
                if _can_be(value, values) or (
                    isinstance(value, exp.Column) and _is_drawn_from(statement, value, values)
                ):
                    yield table.name.casefold() if table else UNKNOWN, column.casefold()


def _parse(sql: str) -> list[exp.Expr] | None:
    sql = re.sub(r"(?i)\A\s*(replace|(insert)\s+or\s+\w+)\s+into", "INSERT INTO", sql)
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        for dialect in _DIALECTS:
            try:
                statements = [each for each in sqlglot.parse(sql, read=dialect) if each]
            except (sqlglot.errors.SqlglotError, RecursionError):
                continue
            is_opaque = any(
                each.find(exp.Command, exp.Heredoc, exp.RawString) for each in statements
            )
            if not is_opaque and not re.search(rf"(?i)\bset\s+{UNKNOWN}(?!\s*=)", sql):
                return statements
    finally:
        logger.disabled = was_disabled
    return None


def _declared_columns(subject: Subject) -> list[str]:
    """The columns of the configured table in order, if the project's SQL leaves no doubt."""
    creates = rf"(?i)create\s+table\s+(?:if\s+not\s+exists\s+)?\W?{re.escape(subject.table)}\b"
    orders = set()
    for module in subject.names.project.matching(creates) if subject.table else ():
        for text in filter(re.compile(creates).search, module.by_text):
            for schema in (s for each in _parse(text) or () for s in each.find_all(exp.Schema)):
                if schema.this and schema.this.name.casefold() == subject.table:
                    orders.add(tuple(each.name for each in schema.find_all(exp.ColumnDef)))
    orders.discard(())
    return list(orders.pop()) if len(orders) == 1 else []


def _assignments(write: exp.Expr, subject: Subject) -> Iterator[tuple[str, exp.Expr]]:
    conflict = write.args.get("conflict")
    for each in [*write.expressions, *(conflict.expressions if conflict else ())]:
        if isinstance(each, exp.EQ) and isinstance(each.left, exp.Tuple):
            yield from zip((c.name for c in each.left.expressions), _row(each.right), strict=False)
        elif isinstance(each, exp.EQ):
            yield each.left.name, each.right
    if isinstance(write, exp.Insert) and write.expression:
        columns = [column.name for column in write.this.expressions] if write.this else []
        columns = columns or _declared_columns(subject)
        source = write.expression
        rows = source.expressions if isinstance(source, exp.Values) else [source]
        for row in source.find_all(exp.Select) if isinstance(source, exp.SetOperation) else rows:
            is_known = UNKNOWN not in columns and len(columns) == len(_row(row))
            names = columns if is_known else [UNKNOWN] * len(_row(row))
            yield from zip(names, _row(row), strict=False)
    if isinstance(write, exp.Create | exp.Alter):
        for default in write.find_all(exp.DefaultColumnConstraint):
            if column := default.find_ancestor(exp.ColumnDef):
                yield column.name, default.this
        for change in write.find_all(exp.AlterColumn):
            yield from [(change.name, change.args["default"])] if change.args.get("default") else []


def _row(source: exp.Expr) -> list[exp.Expr]:
    return list(source.unnest().expressions)


def _can_be(value: exp.Expr, values: set[str]) -> bool:
    """Whether an expression can have one of the values, rather than only test for one."""
    if isinstance(value, exp.Literal | exp.Column):
        return value.name in values
    if isinstance(value, exp.Predicate | exp.Where | exp.Join | exp.From):
        return False
    if isinstance(value, exp.Case | exp.If):
        arms = [value.args.get(name) for name in ("true", "false", "default")]
        return any(_can_be(arm, values) for arm in [*arms, *value.args.get("ifs", ())] if arm)
    parts = [value.this] if isinstance(value, exp.Nullif) else value.iter_expressions()
    return any(_can_be(part, values) for part in parts)


def _is_drawn_from(statement: exp.Expr, column: exp.Expr, values: set[str]) -> bool:
    """As in `WITH new AS (SELECT 'done' AS status) UPDATE plans SET status = new.status`."""
    aliases = (each for each in statement.find_all(exp.Alias) if each.alias == column.name)
    rows = (
        each for each in statement.find_all(exp.Values) if column.name in each.alias_column_names
    )
    return isinstance(column, exp.Column) and any(_can_be(e, values) for e in (*aliases, *rows))


def _places_by_eye(sql: str, values: set[str]) -> Iterator[tuple[str, str]]:
    """For triggers, and statements with unknown parts: what lies between a write and its WHERE."""
    spelt = "|".join(map(re.escape, values))
    for table, body in _WRITTEN_PART.findall(sql):
        columns = re.findall(rf"""(\w+)["`\]]?\s*=\s*["']?(?:{spelt})\b""", body)
        is_there = re.search(rf"\b(?:{spelt})\b", body) or (UNKNOWN in body and DONE not in sql)
        for column in columns or ([UNKNOWN] if is_there else []):
            yield table.casefold(), column.casefold()
