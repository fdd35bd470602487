"""Probes to offer in a finding.

One that is offered whole is false before its step and true after it. Where the plan does not show
such a probe, the offer has a part in angle brackets for the writer to fill in.
"""

import json
import re
from collections.abc import Mapping

from ...sql.catalog import EntryPart, Name
from ...sql.dialects import grammar
from ...sql.footprint import ROW_CHANGES, Access, Action, Presence
from .analysis import Analysed
from .world import World

_LOCAL_PATH = re.compile(r"(?![/~]|\.\.)[^:@]+")
_PLAIN_FILE = re.compile(r"[^*]+\.\w+")


def probe_advice(each: Analysed, world: World, first_users: Mapping[Name, int]) -> str:
    footprint, changes = each.footprint, each.aims
    if not changes:
        return 'probe what it changes, as {"sql": "<a query>", "equals": 0} or {"file": "<a path>"}'
    words = (each.step.sql or "").lower()
    # A guarded statement may find its work done, and then shows nothing of the step's others.
    is_alone = sum(c.action != Action.INDEXES for c in footprint.changes(direct=True)) == 1
    for _, name, part in reversed(changes):
        presence = footprint.presence.get((name, part))
        if not presence or presence.before == presence.after:
            continue
        if presence.before is None and not is_alone:
            continue
        if part and (name, None) in footprint.presence:  # its table may be another one by the end
            continue
        is_named = (part or name).name.lower() in words  # or else the server chooses the name
        if is_named and (rows := _catalog_rows(name, part, presence, world.dialect)):
            return _use(sql=f"select count(*) from {rows}", equals=int(presence.after))
    action, name, _ = changes[-1]
    if name.kind == "file":
        is_read = Access(Action.READS, name) in footprint.accesses
        return _file_advice(name.name, is_new=first_users[name] == each.at and not is_read)
    table = _spelt(name, world.dialect)
    is_loaded = not words and action == Action.MAKES and name in footprint.made
    if is_loaded and world.catalog.complete:
        return _use(sql=f"select count(*) > 0 from {table}", equals=True)
    if action in ROW_CHANGES or is_loaded:
        return _use(sql=f"select count(*) from {table} where <the row is still to do>", equals=0)
    return f"probe a property of {name} that holds only after the step"


def _use(**probe: object) -> str:
    return f"use {json.dumps(probe, ensure_ascii=False)}"


def _file_advice(path: str, *, is_new: bool) -> str:
    if not _LOCAL_PATH.fullmatch(path):
        return f"probe {path} with a query or an HTTP read, or have the tool leave a local file"
    if not _PLAIN_FILE.fullmatch(path):
        return _use(file=f"<the file that it writes last in {path}>")
    if is_new:
        return _use(file=path, min_bytes=1)
    return _use(file=path, contains="<text that only the new file has>")


def _catalog_rows(
    name: Name, part: EntryPart | None, presence: Presence, dialect: str
) -> str | None:
    """A system table and a condition that finds one row if the thing is there."""
    if name.kind not in ("relation", "index"):
        return None
    if part:
        return _part_rows(name, part, dialect)
    if dialect == "postgres":
        valid = f"pg_index where indexrelid = {_regclass(name)} and indisvalid"
        is_built = presence.kind == "index" and presence.after
        return valid if is_built else f"pg_class where oid = {_regclass(name)}"
    if dialect == "sqlite":
        master = _spelt(name._replace(name="sqlite_master"), dialect)
        return f"{master} where lower(name) = {_text(name.name)}"
    if presence.kind != "index":
        return _listing("tables", name, dialect) if presence.kind in ("table", "view") else None
    if dialect == "duckdb":
        return f"duckdb_indexes() where lower(index_name) = {_text(name.name)}"
    if dialect != "mysql":
        return None
    schema, _, table = name.schema.rpartition(".")
    listing = _listing("statistics", Name("relation", schema, table), dialect)
    return f"{listing} and seq_in_index = 1 and index_name = {_text(name.name)}"


def _part_rows(table: Name, part: EntryPart, dialect: str) -> str | None:
    name = _text(part.name)
    if part.kind == "column" and dialect == "sqlite":
        columns = f"pragma_table_xinfo({_text(table.name)}, {_text(table.schema)})"
        return f"{columns} where lower(name) = {name}"
    if part.kind == "column" and dialect == "postgres":
        return f"pg_attribute where attrelid = {_regclass(table)} and attname = {name}"
    if part.kind == "column":
        listed = "column_name" if dialect == "snowflake" else "lower(column_name)"
        return f"{_listing('columns', table, dialect)} and {listed} = {name}"
    if part.kind == "constraint" and dialect == "postgres":
        return f"pg_constraint where conrelid = {_regclass(table)} and conname = {name}"
    return None


def _listing(what: str, table: Name, dialect: str) -> str:
    listed = "lower(table_name)" if dialect == "duckdb" else "table_name"
    condition = f"{listed} = {_text(table.name)}"
    if dialect == "bigquery":
        return f"{table.schema}.INFORMATION_SCHEMA.{what.upper()} where {condition}".lstrip(".")
    schema = _text(table.schema) if table.schema else "database()"
    return f"information_schema.{what} where table_schema = {schema} and {condition}"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _regclass(name: Name) -> str:
    return f"to_regclass({_text(_spelt(name, 'postgres'))})"


def _spelt(name: Name, dialect: str) -> str:
    """Quoted where it would otherwise be folded or misread."""
    quote, fold = "`" if dialect in ("mysql", "bigquery") else '"', grammar(dialect).table
    return ".".join(
        part
        if part.isidentifier() and fold(part) == part
        else quote + part.replace(quote, 2 * quote) + quote
        for part in (*filter(None, name.schema.split(".")), name.name)
    )
