"""ALTER, for what is not a table or a part of one."""

from .catalog import CatalogEntry, EntryPart, Name
from .cursor import TokenCursor
from .footprint import Action
from .moves import move
from .session import SqlSession


def alter_object(session: SqlSession, code: TokenCursor, kind: str) -> None:
    optional = bool(code.take("IF EXISTS"))
    parts = code.name()
    entry = session.mention(parts, kind) or CatalogEntry(session.resolve(parts, kind), kind)
    if code.word == "(":
        code.skip()
    if code.take("RENAME TO"):
        new = code.name()[-1]
        move(session, entry, entry.name._replace(name=new), optional=optional)
        if kind == "schema":
            _move_contents(session, parts[-1], new)
    elif code.take("SET SCHEMA"):
        move(session, entry, entry.name._replace(schema=code.name()[-1]), optional=optional)
    elif code:
        _change(session, code, entry.name)
    else:
        raise code.unexpected("a change")


def _move_contents(session: SqlSession, old: str, new: str) -> None:
    with session.within("indirect"):
        for entry in session.catalog.in_schema(old):
            if current := session.find(entry.name):
                move(session, current, entry.name._replace(schema=new), optional=True)


def _change(session: SqlSession, code: TokenCursor, name: Name) -> None:
    session.touch(Action.ANNOTATES if code.word == "OWNER" else Action.ALTERS, name)
    verb = code.take("ADD VALUE", "RENAME", "ADD", "DROP")
    if verb and code.word not in ("IF", "DEFAULT", "NOT") and not code.has("IF EXISTS"):
        session.hazard(name, "error", f"{name} has already been changed")
    code.take("IF NOT EXISTS")
    if verb == "ADD VALUE" and (label := code.string()) and session.step >= 0:
        session.touch(Action.MAKES, name, EntryPart("value", label))
        session.catalog.labels[label] = name
