"""COPY, LOAD DATA and EXPORT DATA."""

from .catalog import EVERY_COLUMN, CatalogEntry, Name
from .commands import setting
from .cursor import TokenCursor, UnreadableSql
from .files import file_name, location
from .footprint import Action
from .rows import note_added_rows, write
from .session import SqlSession
from .tables import TableEditor


def _load(
    session: SqlSession, table: CatalogEntry, columns: list[str], *, repeats: bool = True
) -> None:
    TableEditor(session, table).use(columns, reads=False)
    if repeats:
        note_added_rows(session, table, columns)
    write(session, table, Action.INSERTS, columns)


def _unload(session: SqlSession, code: TokenCursor) -> None:
    if code.word == "(":
        session.run(code.group())
        return
    table = TableEditor(session, session.relation(code.name()))
    if code.word == "(":
        table.use(code.columns())
    else:
        session.read(table.name, EVERY_COLUMN.name)


def copy(session: SqlSession, code: TokenCursor) -> None:
    is_snowflake = bool(code.take("INTO"))
    if is_snowflake and (target := location(code)):
        code.expect("FROM")
        _unload(session, code)
        session.touch(Action.MAKES, target)
        return
    subject = code.until("FROM", "TO")
    is_export = code.expect("FROM", "TO") == "TO"
    if code.take("PROGRAM"):
        raise UnreadableSql("it runs a program")
    if path := location(code):
        session.touch(Action.MAKES if is_export else Action.READS, path)
    if is_export:
        _unload(session, subject)
    else:
        table = session.relation(subject.name())
        # Snowflake remembers the files that it has loaded, and skips them.
        repeats = not is_snowflake or code.has("FORCE = TRUE")
        _load(session, table, subject.columns() if subject else [], repeats=repeats)


def _paths(code: TokenCursor) -> list[Name]:
    return [file_name(t.text) for t in code.tokens if "://" in t.text]


def load(session: SqlSession, code: TokenCursor) -> None:
    """MySQL's and BigQuery's LOAD DATA; or else the loading of an extension."""
    if not code.take("DATA"):
        setting(session, code)
    elif session.grammar.name == "bigquery":
        overwrites = code.expect("INTO", "OVERWRITE") == "OVERWRITE"
        name = session.resolve(code.name())
        session.make(CatalogEntry(name, open=True), if_absent=True)
        session.reruns.renewed.discard(name)
        _load(session, session.need(name), [], repeats=not overwrites)
        for path in _paths(code):
            session.touch(Action.READS, path)
    else:
        code.before("INFILE")
        if source := location(code):
            session.touch(Action.READS, source)
        skips = code.take("REPLACE", "IGNORE")
        code.expect("INTO TABLE")
        _load(session, session.relation(code.name()), [], repeats=not skips)


def export(session: SqlSession, code: TokenCursor) -> None:
    code.expect("DATA")
    for path in _paths(code.until("AS")):
        session.touch(Action.MAKES, path)
    code.expect("AS")
    session.run(code.rest())
