"""Probes to offer in a finding."""

import json

from ...sql.catalog import Name, Part
from ...sql.footprint import ROW_CHANGES, Access, Action, Footprint


def probe_advice(footprint: Footprint, dialect: str) -> str:
    """Name a probe of the property that the step is for, or say what one should look at."""
    changes = [c for c in footprint.changes(direct=True) if c.name not in footprint.scaffolding]
    if not changes:
        return 'probe what it changes, as {"sql": "select ...", "equals": 0} or {"file": "path"}'
    for change in reversed(changes):
        if rows := _catalog_rows(change, footprint, dialect):
            count = int(change.action == Action.MAKES)
            return _use(sql=f"select count(*) from {rows}", equals=count)
    action, name, _ = changes[-1]
    if name.kind == "file":
        return _use(file=name.name)
    if action == Action.MAKES and name.kind == "relation":
        return _use(sql=f"select count(*) > 0 from {name}", equals=True)
    if action in ROW_CHANGES:
        return _use(sql=f"select count(*) from {name} where <the row is still to do>", equals=0)
    return f"ask the system catalog for the property that it gives {name}"


def _use(**probe: object) -> str:
    return f"use {json.dumps(probe, ensure_ascii=False)}"


def _catalog_rows(change: Access, footprint: Footprint, dialect: str) -> str | None:
    """A system table and a condition that finds one row if the thing is there."""
    action, name, part = change
    made = footprint.made.get(name)
    if action not in (Action.MAKES, Action.REMOVES) or name.kind not in ("relation", "index"):
        return None
    if part:
        return _part_rows(name, part, dialect)
    if name in footprint.destroys and made:
        return None  # the old one has the same name
    if made and made.kind == "table" and not made.columns:
        return None  # a tool loads it, so its rows are the point
    is_index = name.kind == "index" or (made is not None and made.kind == "index")
    if dialect == "postgres":
        valid = f"pg_index where indexrelid = {_regclass(name)} and indisvalid"
        return valid if is_index else f"pg_class where oid = {_regclass(name)}"
    if dialect == "sqlite":
        return f"sqlite_master where lower(name) = {_text(name.name)}"
    if not is_index:
        return _listing("tables", name, dialect)
    if dialect == "duckdb":
        return f"duckdb_indexes() where index_name = {_text(name.name)}"
    first_column = "information_schema.statistics where seq_in_index = 1"
    return f"{first_column} and index_name = {_text(name.name)}"


def _part_rows(table: Name, part: Part, dialect: str) -> str | None:
    if part.kind == "column" and dialect == "sqlite":
        return f"pragma_table_info({_text(table.name)}) where lower(name) = {_text(part.name)}"
    if part.kind == "column":
        return f"{_listing('columns', table, dialect)} and column_name = {_text(part.name)}"
    if part.kind == "constraint" and dialect == "postgres":
        return f"pg_constraint where conrelid = {_regclass(table)} and conname = {_text(part.name)}"
    return None


def _listing(what: str, table: Name, dialect: str) -> str:
    condition = f"table_name = {_text(table.name)}"
    if dialect == "bigquery":
        return f"{table.schema}.INFORMATION_SCHEMA.{what.upper()} where {condition}".lstrip(".")
    schema = f"table_schema = {_text(table.schema)} and " if table.schema else ""
    return f"information_schema.{what} where {schema}{condition}"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _regclass(name: Name) -> str:
    parts = (
        part if part.isidentifier() and part.islower() else '"' + part.replace('"', '""') + '"'
        for part in (name.schema, name.name)
    )
    return f"to_regclass({_text('.'.join(parts))})"
