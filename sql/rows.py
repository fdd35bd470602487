"""What follows from a change of rows: through views, partitions, keys and triggers."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from .calls import fire_triggers
from .catalog import EVERY_COLUMN, CatalogEntry, Constraint, Name, column
from .footprint import Action, Lock, Rerun
from .reruns import Hazard
from .session import SqlSession

_EVENTS = {Action.INSERTS: "INSERT", Action.UPDATES: "UPDATE", Action.DELETES: "DELETE"}


def write(
    session: SqlSession,
    entry: CatalogEntry,
    action: Action,
    columns: Sequence[str] = (),
    *,
    again: bool = True,
) -> None:
    """Change rows, and with them those of partitions, of a view's table, and of cascading keys."""
    pending, seen, catalog = [entry], {entry.name}, session.catalog
    while pending:
        table = pending.pop()
        with session.within("indirect", table is not entry):
            own = [c for c in columns if table is entry or c in table.columns] or [
                EVERY_COLUMN.name
            ]
            for part in map(column, own) if action == Action.UPDATES else (None,):
                session.touch(action, table.name, part)
        further = catalog.linked("child", table.name)
        if table.kind == "view" and table.parent:
            further.append(session.need(table.parent))
        if session.grammar.enforces_keys:
            further += _follow_keys(session, table, action, columns)
        fire_triggers(session, table, _EVENTS[action], again=again)
        pending += [each for each in further if each.name not in seen]
        seen.update(each.name for each in further)


def cascade(session: SqlSession, table: CatalogEntry) -> None:
    """Rows go by other means than DELETE, and take those that refer to them along."""
    with session.within("indirect"):
        for child in session.catalog.linked("referrer", table.name):
            keys = [key for key in child.constraints() if key.references == table.name]
            if child.name != table.name and any(key.cascades for key in keys):
                write(session, child, Action.DELETES, again=False)


def _follow_keys(
    session: SqlSession, table: CatalogEntry, action: Action, columns: Sequence[str]
) -> list[CatalogEntry]:
    """Note the rows that foreign keys look up. Returns the tables that a delete cascades to."""
    checked, cascaded = [], []
    if action == Action.DELETES:
        for child in session.catalog.linked("referrer", table.name):
            keys = [each for each in child.constraints() if each.references == table.name]
            if any(key.cascades for key in keys):
                cascaded.append(child)
            else:
                checked.append(child.name)
    else:
        for key in table.constraints():
            if key.references and (not columns or set(key.columns) & set(columns)):
                checked.append(key.references)
    for child in session.catalog.linked("referrer", table.name) if action == Action.UPDATES else ():
        for key in child.constraints():
            if key.references == table.name and set(key.follows) & set(columns or key.follows):
                with session.within("indirect"):
                    for part in map(column, key.columns):
                        session.touch(action, child.name, part)
    for name in checked:
        with session.within("indirect"):
            session.touch(Action.READS, name, lock=Lock.ROW_SHARE)
    return cascaded


def note_added_rows(
    session: SqlSession,
    target: CatalogEntry,
    columns: Sequence[str],
    sources: Iterable[Name] = (),
    insert: exp.Expr | None = None,
) -> None:
    """Note what adding the same rows a second time does."""
    if session.grammar.enforces_keys and supplies_a_key(session, target, columns):
        rerun = Rerun("error", f"its rows are already in {target.name}, which has a unique key")
    else:
        rerun = Rerun("changes-again", f"it adds its rows to {target.name} a second time")
    session.hazard(target.name, Hazard(rerun, frozenset(sources) - {target.name}, insert))


def supplies_a_key(session: SqlSession, table: CatalogEntry, columns: Sequence[str]) -> bool:
    keys = unique_keys(session, table)
    return any(not columns or set(key.columns) <= set(columns) for key in keys)


def unique_keys(session: SqlSession, table: CatalogEntry) -> list[Constraint | CatalogEntry]:
    keys: list[Constraint | CatalogEntry] = [
        *table.constraints(),
        *session.catalog.linked("index", table.name),
    ]
    return [key for key in keys if key.unique]
