"""DROP and TRUNCATE, with what they take along."""

from .calls import fire_triggers
from .catalog import EVERY_COLUMN, CatalogEntry, EntryPart, Name, column, is_made_up
from .cursor import TokenCursor
from .footprint import Access, Action, LockMode
from .kinds import OTHER_KINDS, ROUTINE_KINDS, other_kind
from .rows import cascade
from .session import SqlSession
from .tables import TableEditor, index_name, need_index

_HOLD_DATA = (
    *("TABLE", "TEMPORARY TABLE", "MATERIALIZED VIEW", "DYNAMIC TABLE", "SNAPSHOT TABLE"),
    "ICEBERG TABLE",
)
_HOLD_NONE = ("VIEW", "FOREIGN TABLE", "EXTERNAL TABLE", "SEQUENCE", "STREAM")
_ON_TABLES = ("INDEX", "TRIGGER", "POLICY", "RULE")


def drop(session: SqlSession, code: TokenCursor) -> None:
    if not (kind := code.take(*ROUTINE_KINDS, *_HOLD_DATA, *_HOLD_NONE, *_ON_TABLES, *OTHER_KINDS)):
        raise code.unexpected("something to drop")
    lock = LockMode.SHARE_UPDATE_EXCLUSIVE if code.take("CONCURRENTLY") else None
    guarded, cascades = bool(code.take("IF EXISTS")), code.has("CASCADE")
    if not code:
        raise code.unexpected("a name")
    for item in code.items():
        parts = item.name()
        table = session.relation(item.name(), optional=guarded) if item.take("ON") else None
        if kind == "INDEX":
            name = index_name(session, table.name, parts[-1]) if table else session.resolve(parts)
            drop_index(session, name, table, guarded, lock)
        elif kind in _ON_TABLES:
            _drop_part(session, EntryPart(kind.lower(), parts[-1]), table, guarded)
        elif kind in _HOLD_DATA or kind in _HOLD_NONE:
            made_up = kind == "SEQUENCE" and is_made_up(parts[-1])
            entry = session.relation(parts, optional=guarded or made_up)
            if kind in _HOLD_DATA or kind == "VIEW":
                session.destroy(entry.name, f"drops {entry.name}")
            if session.grammar.name == "sqlite":  # which deletes the rows first
                cascade(session, entry)
            _release(session, entry)
            _drop_relation(session, entry, guarded=guarded, cascades=cascades)
            item.take("CASCADE CONSTRAINTS", "CASCADE", "RESTRICT")
            item.end()
        else:
            dropped = _drop_other(session, parts, other_kind(kind, session.grammar.name), guarded)
            for name, held in dropped.holders if cascades else ():
                if (holder := session.find(name)) and held in holder.columns:
                    with session.within("indirect"):
                        TableEditor(session, holder).drop(column(held), guarded=True)
                    session.destroy(name, f"drops the column {name}.{held}")


def drop_index(
    session: SqlSession,
    name: Name,
    table: CatalogEntry | None,
    guarded: bool,
    lock: LockMode | None = None,
) -> None:
    if table and not session.find(name):  # MySQL's, declared with the table
        TableEditor(session, table).drop(EntryPart("constraint", name.name), guarded=guarded)
        return
    index = need_index(session, name, optional=guarded)
    session.remove(index, if_present=guarded)
    if index.parent:
        session.touch(Action.INDEXES, index.parent, lock=lock or LockMode.ACCESS_EXCLUSIVE)
        session.footprint.related.append((index.parent, name))


def _drop_part(
    session: SqlSession, part: EntryPart, table: CatalogEntry | None, guarded: bool
) -> None:
    name = session.resolve([part.name], part.kind)
    if table is None and (known := session.find(name)) and known.parent:
        table = session.find(known.parent)
    if table is None:
        session.remove(CatalogEntry(name, part.kind), if_present=guarded)
    else:
        TableEditor(session, table).drop(part, guarded=guarded)


def _release(session: SqlSession, view: CatalogEntry) -> None:
    """Until a view has gone, what it uses can be neither dropped nor retyped. No lock is taken."""
    for name, used in view.all_uses() if session.grammar.views_follow_renames else ():
        part = column(used) if used and used != EVERY_COLUMN.name else None
        session.footprint.accesses.setdefault(Access(Action.NAMES, name, part), False)


def _drop_relation(
    session: SqlSession, entry: CatalogEntry, *, guarded: bool, cascades: bool
) -> None:
    catalog = session.catalog
    session.remove(entry, if_present=guarded)
    session.reruns.renewed.discard(entry.name)
    with session.within("indirect"), session.within("guarded"):
        for each in (*catalog.linked("index", entry.name), *catalog.linked("child", entry.name)):
            _drop_relation(session, each, guarded=True, cascades=cascades)
        for key in entry.constraints().values():
            if key.references:
                session.touch(Action.NAMES, key.references, lock=LockMode.ACCESS_EXCLUSIVE)
        if cascades:
            drop_views_on(session, entry.name)
            for child in catalog.linked("referrer", entry.name):
                session.touch(Action.NAMES, child.name, lock=LockMode.ACCESS_EXCLUSIVE)
                keys = child.keys_to(entry.name)
                kept = {part: each for part, each in child.parts.items() if part not in keys}
                catalog.put(child._replace(parts=kept))


def drop_views_on(session: SqlSession, table: Name, used: str | None = None) -> None:
    for view in session.catalog.linked("view", table):
        uses = view.all_uses()
        if used is None or (table, used) in uses or (table, EVERY_COLUMN.name) in uses:
            with session.within("indirect"):
                _drop_relation(session, view, guarded=True, cascades=True)


def _drop_other(session: SqlSession, parts: list[str], kind: str, guarded: bool) -> CatalogEntry:
    name = session.resolve(parts, kind)
    known = session.find(name) if guarded else session.mention(parts, kind)
    session.remove(dropped := known or CatalogEntry(name, kind), if_present=guarded)
    if kind in ("schema", "database"):
        session.destroy(name, f"drops the {name}")
        with session.within("indirect"):
            for entry in session.catalog.in_schema(name.name):
                _drop_relation(session, entry, guarded=True, cascades=True)
    return dropped


def truncate(session: SqlSession, code: TokenCursor) -> None:
    code.take("TABLE")
    optional, cascades = bool(code.take("IF EXISTS")), code.has("CASCADE")
    if not code:
        raise code.unexpected("a name")
    for item in code.items():
        item.take("ONLY")
        table = session.relation(item.name(), optional=optional)
        item.take("RESTART IDENTITY", "CONTINUE IDENTITY")
        item.take("CASCADE", "RESTRICT")
        item.end()
        session.destroy(table.name, f"truncates {table.name}")
        names = [table.name]
        for name in names:
            with session.within("indirect", name != table.name):
                session.touch(Action.REPLACES, name)
            if entry := session.find(name):
                fire_triggers(session, entry, "TRUNCATE", again=True)
            session.reruns.drain(name)
            session.reruns.emptied.add(name)
            further = session.catalog.linked("child", name)
            further += session.catalog.linked("referrer", name) if cascades else []
            names += [each.name for each in further if each.name not in names]
