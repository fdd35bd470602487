"""Adds, drops and renames the parts of a table."""

from collections.abc import Sequence

from sqlglot import exp

from .calls import hidden_calls
from .catalog import (
    CatalogEntry,
    Constraint,
    EntryPart,
    Name,
    Removal,
    Routine,
    column,
    is_made_up,
    renamed,
)
from .changes import reader
from .cursor import TokenCursor
from .footprint import Action, LockMode
from .scopes import QueryScope
from .session import SqlSession


def index_name(session: SqlSession, table: Name, name: str) -> Name:
    """MySQL's indexes are named within their table, and the others' within its schema."""
    if session.grammar.name == "mysql":
        return Name("index", str(table), name.lower())
    return table._replace(name=name)


def need_index(session: SqlSession, name: Name, *, optional: bool = False) -> CatalogEntry:
    """An index. We keep no entry for one that belongs to a constraint."""
    if not (optional or session.find(name)):
        part, entries = EntryPart("constraint", name.name), session.catalog.entries.values()
        optional = is_made_up(name.name) or any(part in each.parts for each in entries)
    return session.need(name, optional=optional)


class TableEditor:
    """Edits one table. One that `is_new` is not in the catalog yet, and needs no notes."""

    def __init__(self, session: SqlSession, entry: CatalogEntry, *, is_new: bool = False) -> None:
        self.session, self.entry, self.is_new = session, entry, is_new
        self.name, self.reads_rows = entry.name, True

    def set(self, entry: CatalogEntry) -> None:
        self.entry = entry
        if not self.is_new:
            self.session.catalog.put(entry)

    def add(
        self,
        part: EntryPart,
        value: Constraint | Routine | None = None,
        *,
        guarded: bool = False,
        lock: LockMode | None = None,
    ) -> None:
        entry, session = self.entry, self.session
        if not self.is_new:
            session.event(entry, part, makes=True, guarded=guarded)
            session.touch(Action.MAKES, self.name, part, lock)
        removed = {key: each for key, each in entry.removed.items() if key != part}
        if part.kind != "column":
            self.set(entry._replace(parts={**entry.parts, part: value}, removed=removed))
        elif part.name not in entry.columns:
            self.set(entry._replace(columns=(*entry.columns, part.name), removed=removed))

    def drop(self, part: EntryPart, *, guarded: bool = False, how: str = "dropped it") -> None:
        entry, session = self.entry, self.session
        if not guarded:
            self.need(part)
        session.event(entry, part, makes=False, guarded=guarded)
        session.touch(Action.REMOVES, self.name, part)
        parts = {key: each for key, each in entry.parts.items() if key != part}
        columns = tuple(each for each in entry.columns if column(each) != part)
        removed = {**entry.removed, part: Removal(session.step, how)}
        self.set(entry._replace(columns=columns, parts=parts, removed=removed))

    def rename(self, part: EntryPart, new: str) -> None:
        before, session = self.entry, self.session
        self.drop(part, how=f"renamed it to {new}")
        self.add(part._replace(name=new), before.parts.get(part))
        session.hazard(self.name, "changes-again", f"it renames {part.name} again")
        if part.kind == "column" and part.name in before.columns:
            constraints = {
                key: each._replace(columns=renamed(each.columns, part.name, new))
                for key, each in before.constraints().items()
            }
            columns = renamed(before.columns, part.name, new)
            self.set(self.entry._replace(columns=columns).with_parts(constraints))
            views = session.grammar.views_follow_renames
            session.catalog.redirect_column(self.name, part.name, new, views=views)

    def note_calls(self, definition: TokenCursor) -> None:
        if calls := hidden_calls(self.session, definition, "INSERT", "UPDATE"):
            self.set(self.entry.with_parts(calls))

    def need(self, part: EntryPart) -> None:
        is_postgres = self.session.grammar.name == "postgres"
        is_sure = part.kind == "column" or (is_postgres and not is_made_up(part.name))
        self.session.need_part(self.entry, part, certain=is_sure or part in self.entry.removed)

    def use(self, columns: Sequence[str], *, reads: bool = True) -> None:
        for name in () if self.is_new else columns:
            self.need(column(name))
            if reads and self.reads_rows:
                self.session.read(self.name, name)
            self.session.touch(Action.NAMES, self.name, column(name))

    def expression(self, code: TokenCursor, *, reads: bool = True) -> list[str]:
        """Resolve an expression over this table's rows. Returns the columns that it uses."""
        if self.is_new or self.session.step < 0:
            return []
        reading = reader(self.session)
        scope = QueryScope(sources=[(self.session.grammar.column(self.name.name), self.entry)])
        reading.walk([code.parse(exp.Condition)], scope)
        action = Action.READS if reads else Action.NAMES
        for name, used in reading.uses:
            self.session.touch(action, name, column(used) if used else None)
        return [used for name, used in reading.uses if used and name == self.name]
