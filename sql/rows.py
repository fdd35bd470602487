"""What follows from a change of rows: through views, partitions, keys and triggers."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from .calls import fire_triggers
from .catalog import EVERY_COLUMN, CatalogEntry, Constraint, Name, column
from .footprint import Action, LockMode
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
            own = [column(c) for c in columns if table is entry or c in table.columns]
            for part in (own or [EVERY_COLUMN]) if action == Action.UPDATES else [None]:
                session.touch(action, table.name, part)
        further = catalog.linked("child", table.name)
        if table.kind == "view" and table.parent:
            further.append(session.need(table.parent))
        if session.grammar.enforces_keys:
            with session.within("indirect"):
                further += _follow_keys(session, table, action, columns)
        fire_triggers(session, table, _EVENTS[action], again=again)
        pending += [each for each in further if each.name not in seen]
        seen.update(each.name for each in further)


def cascade(session: SqlSession, table: CatalogEntry) -> None:
    """Rows go by other means than DELETE, and take those that refer to them along."""
    with session.within("indirect"):
        for child in session.catalog.linked("referrer", table.name):
            keys = child.keys_to(table.name).values()
            if child.name != table.name and any(key.cascades for key in keys):
                write(session, child, Action.DELETES, again=False)


def _follow_keys(
    session: SqlSession, table: CatalogEntry, action: Action, columns: Sequence[str]
) -> list[CatalogEntry]:
    """Note the rows that foreign keys look up. Returns the tables that a delete cascades to."""
    checked, cascaded = [], []
    for child in session.catalog.linked("referrer", table.name) if action != Action.INSERTS else ():
        keys = child.keys_to(table.name).values()
        if action == Action.UPDATES:
            following = (key for key in keys if set(key.follows) & set(columns or key.follows))
            for part in (column(each) for key in following for each in key.columns):
                session.touch(action, child.name, part)
        elif any(key.cascades for key in keys):
            cascaded.append(child)
        else:
            checked.append(child.name)
    for key in table.constraints().values() if action != Action.DELETES else ():
        if key.references and (not columns or set(key.columns) & set(columns)):
            checked.append(key.references)
    for name in checked:
        session.touch(Action.READS, name, lock=LockMode.ROW_SHARE)
    return cascaded


def note_added_rows(
    session: SqlSession,
    target: CatalogEntry,
    columns: Sequence[str],
    sources: Iterable[Name] = (),
    insert: exp.Expr | None = None,
) -> None:
    """Note what adding the same rows a second time does."""
    name, sources = target.name, {*sources} - {target.name}
    if not session.may_repeat(name):
        return
    if session.grammar.enforces_keys and supplies_a_key(session, target, columns):
        reason = f"its rows are already in {name}, which has a unique key"
        session.reruns.note_hazard("error", reason, insert, sources)
    else:
        reason = f"it adds its rows to {name} a second time"
        session.reruns.note_hazard("changes-again", reason, insert, sources)


def supplies_a_key(session: SqlSession, table: CatalogEntry, columns: Sequence[str]) -> bool:
    keys = unique_keys(session, table)
    return any(not columns or set(key.columns) <= set(columns) for key in keys)


def unique_keys(session: SqlSession, table: CatalogEntry) -> list[Constraint]:
    indexes = session.catalog.linked("index", table.name)
    built = [Constraint(e.columns, e.unique, nulls_collide=e.nulls_collide) for e in indexes]
    return [key for key in (*table.constraints().values(), *built) if key.unique]
