"""Renames."""

from .catalog import CatalogEntry, Name
from .cursor import TokenCursor
from .footprint import LockMode
from .recomputation import take_place
from .session import SqlSession
from .tables import index_name


def move(session: SqlSession, entry: CatalogEntry, name: Name, *, optional: bool = False) -> None:
    """Give an object another name or schema."""
    is_renewed = entry.name in session.reruns.renewed
    with session.within("guarded", optional):
        session.hazard(entry.name, "changes-again", f"it renames {entry.name} again")
        session.remove(entry, how=f"renamed it to {name}")
        session.make(entry._replace(name=name))
    take_place(session, name, session.reruns.recomputed.get(entry.name, set()))
    session.reruns.renewed.discard(entry.name)
    if not is_renewed:
        session.reruns.renewed.discard(name)
    if entry.kind == "index":
        session.footprint.locks[entry.name] = LockMode.SHARE_UPDATE_EXCLUSIVE
    session.footprint.related.append((entry.name, name))
    session.catalog.redirect(entry.name, name, views=session.grammar.views_follow_renames)
    for index in session.catalog.linked("index", name) if name.schema != entry.name.schema else ():
        with session.within("indirect"):
            move(session, index, index_name(session, name, index.name.name), optional=True)


def rename(
    session: SqlSession, entry: CatalogEntry, parts: list[str], *, optional: bool = False
) -> None:
    """Under a bare name it stays in its schema."""
    name = session.new_name(parts) if parts[1:] else entry.name._replace(name=parts[0])
    move(session, entry, name, optional=optional)


def rename_tables(session: SqlSession, code: TokenCursor) -> None:
    code.expect("TABLE", "TABLES")
    for item in code.items():
        entry = session.relation(item.name())
        item.expect("TO")
        rename(session, entry, item.name())
