"""The `reads` and `writes` that a step declares."""

import re

from ...spec.steps import Step
from ...sql.catalog import EVERY_COLUMN, CatalogEntry, Name, column
from ...sql.files import file_name, looks_like_file
from ...sql.footprint import Action, Missing
from ...sql.session import SqlSession
from ...sql.tables import TableEditor

_PIECE = re.compile(r'"([^"]+)"|`([^`.]+)`|([^.`"]+)')


def apply_declared(session: SqlSession, step: Step) -> None:
    for text in step.reads:
        name, column_name = resource(session, text)
        if name.kind == "file":
            session.touch(Action.READS, name)
            continue
        entry = session.need(name)
        if column_name:
            session.need_part(entry, column(column_name))
        session.read(name)
        session.read(name, column_name or EVERY_COLUMN.name)
    derived = {access.name for access in session.footprint.changes()}
    for text in step.writes:
        name, column_name = resource(session, text)
        if name not in derived or session.footprint.unreadable:
            _write(session, name, column_name)
    for access in list(session.footprint.accesses):
        if access.name.kind == "file" and access.action == Action.READS:
            session.footprint.missing[Missing((access.name,), None, False)] = None


def _write(session: SqlSession, name: Name, column_name: str | None) -> None:
    entry = session.find(name)
    if name.kind == "file":
        session.touch(Action.MAKES, name)
    elif entry is None and not (column_name and not session.catalog.complete):
        session.touch(Action.MAKES, name)
        session.footprint.made[name] = made = CatalogEntry(name, open=True, planned=True)
        session.footprint.ensured.add((name, None))
        session.catalog.put(made)
    elif column_name:
        table, part = TableEditor(session, entry or session.need(name)), column(column_name)
        if not session.has(table.entry, part):
            table.add(part, guarded=True)
        session.touch(Action.UPDATES, name, part)
        session.touch(Action.ANNOTATES, name, part)
    elif entry:  # the tool may change its rows, or give it more columns
        session.touch(Action.UPDATES, name, EVERY_COLUMN)
        session.touch(Action.ALTERS if entry.kind == "view" else Action.ANNOTATES, name)
        session.catalog.put(entry._replace(open=True))


def resource(session: SqlSession, text: str) -> tuple[Name, str | None]:
    """Tell a path from `schema.table`, `table.column` and `schema.table.column`."""
    grammar, catalog = session.grammar, session.catalog
    pieces = [(a or b or c.strip(), not c) for a, b, c in _PIECE.findall(text)] or [(text, True)]
    parts = [grammar.table(*piece) for piece in pieces]

    def known(count: int) -> CatalogEntry | None:
        # Declared names are not SQL, so `public.User` may well mean the table "User".
        as_written = [piece for piece, _ in pieces[:count]]
        names = map(session.resolve, (parts[:count], as_written))
        return next(filter(None, map(session.find, names)), None)

    if re.search(r"[/\\:]|^\.\.?$", text):
        return file_name(text), None
    if table := known(len(parts)):
        return table.name, None
    in_schema = len(parts) > 1 and catalog.has_schema(parts[-2])
    table = known(len(parts) - 1) if len(parts) > 1 else None
    if looks_like_file(text) and not in_schema and not (table and parts[-1] in table.columns):
        return file_name(text), None
    has_database = grammar.name in ("snowflake", "bigquery", "duckdb") and in_schema
    if (table and not (in_schema and len(parts) == 2)) or len(parts) > 2 + has_database:
        as_written = table and pieces[-1][0] in table.columns
        name = table.name if table else session.resolve(parts[:-1])
        return name, pieces[-1][0] if as_written else grammar.column(*pieces[-1])
    return session.resolve(parts), None
