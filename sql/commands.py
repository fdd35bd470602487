"""Maintenance, grants and settings."""

from .blocks import run_block
from .calls import fire_triggers, run_body
from .catalog import EVERY_COLUMN, Name, column
from .cursor import TokenCursor, UnreadableSql, tokenize
from .files import location, may_open
from .footprint import Action, LockMode
from .kinds import OTHER_KINDS, ROUTINE_KINDS, other_kind
from .session import SqlSession
from .tables import TableEditor, need_index


def refresh(session: SqlSession, code: TokenCursor) -> None:
    code.expect("MATERIALIZED VIEW")
    lock = LockMode.EXCLUSIVE if code.take("CONCURRENTLY") else LockMode.ACCESS_EXCLUSIVE
    view = session.relation(code.name())
    session.touch(Action.REPLACES, view.name, lock=lock)
    with session.within("indirect"):
        for use in session.behind(view, EVERY_COLUMN.name):
            session.read(*use)
    fire_triggers(session, view, "SELECT", again=True)
    code.take("WITH NO DATA", "WITH DATA")
    code.end()


def maintain(session: SqlSession, code: TokenCursor) -> None:
    """VACUUM, ANALYZE, CLUSTER and OPTIMIZE."""
    verb = code.ahead(-1)
    rewrites = verb in ("CLUSTER", "OPTIMIZE") or code.has("FULL")
    session.footprint.side_effects.append(f"runs {verb}")
    if code.word == "(":
        code.skip()
    while code.take("FULL", "FREEZE", "VERBOSE", "ANALYZE", "TABLE", "LOCAL"):
        pass
    if code.take("INTO") and (path := location(code)):
        session.touch(Action.MAKES, path)
    for item in code.items():
        table = session.relation(item.name(), optional=session.grammar.name == "sqlite")
        TableEditor(session, table).use(item.columns_if_listed(), reads=False)
        session.touch(Action.ALTERS if rewrites else Action.ANNOTATES, table.name)
        if "ANALYZE" in code.words:  # statistics describe the rows
            session.read(table.name)
        if item.take("USING"):
            session.touch(Action.NAMES, table.name._replace(name=item.name()[-1]))


def reindex(session: SqlSession, code: TokenCursor) -> None:
    lock = LockMode.SHARE_UPDATE_EXCLUSIVE if code.has("CONCURRENTLY") else LockMode.SHARE
    if code.word == "(":
        code.skip()
    kind = code.take("INDEX", "TABLE", "SCHEMA", "DATABASE", "SYSTEM")
    code.take("CONCURRENTLY")
    session.footprint.side_effects.append("runs REINDEX")
    if code and kind in ("", "INDEX", "TABLE"):
        entry = need_index(session, session.resolve(code.name()))
        is_index = entry.kind == "index" or kind == "INDEX"
        for index in [entry] if is_index else session.catalog.linked("index", entry.name):
            session.touch(Action.ALTERS, index.name)
            session.footprint.related.append((index.parent or index.name, index.name))
        if table := entry.parent if is_index else entry.name:
            session.touch(Action.INDEXES, table, lock=lock)


def lock(session: SqlSession, code: TokenCursor) -> None:
    code.take("TABLE", "TABLES")
    tables = code.until("IN", "NOWAIT")
    mode = "_".join(code.until("MODE").words) if code.take("IN") else "ACCESS_EXCLUSIVE"
    if mode not in LockMode.__members__:
        raise UnreadableSql("it names no lock mode")
    session.footprint.side_effects.append("takes a lock")
    for item in tables.items():
        item.take("ONLY")
        session.touch(Action.NAMES, session.relation(item.name()).name, lock=LockMode[mode])


def comment(session: SqlSession, code: TokenCursor) -> None:
    code.take("IF EXISTS")
    code.expect("ON")
    if code.take("COLUMN"):
        *parts, _ = code.name()
        if not parts:
            raise code.unexpected("table.column")
        table = TableEditor(session, session.relation(parts))
        name = code.slice(code.at - 1, code.at).column()
        table.need(column(name))
        session.touch(Action.ANNOTATES, table.name, column(name))
    else:
        _annotate(session, code.until("IS"), LockMode.SHARE_UPDATE_EXCLUSIVE)


def grant(session: SqlSession, code: TokenCursor) -> None:
    code.until("ON", "TO", "FROM")
    if code.take("ON"):
        _annotate(session, code.until("TO", "FROM"), LockMode.ACCESS_SHARE)
    code.expect("TO", "FROM")
    code.take("ROLE", "GROUP", "USER")
    session.touch(Action.ANNOTATES, session.resolve(grantee := code.name(), "role"))
    session.mention(grantee, "role")


def _annotate(session: SqlSession, objects: TokenCursor, lock: LockMode) -> None:
    if objects.word in ("ALL", "FUTURE") or "*" in objects.words:
        name = Name("schema", "", session.grammar.table(objects.tokens[-1].text))
        session.touch(Action.ANNOTATES, name)
        for entry in session.catalog.in_schema(name.name) if objects.has("ALL TABLES") else ():
            if entry.planned:
                session.touch(Action.NAMES, entry.name)
        return
    kind = objects.take(
        *ROUTINE_KINDS, *OTHER_KINDS, "CONSTRAINT", "TRIGGER", "POLICY", "SEQUENCE", "INDEX"
    )
    objects.take("TABLE", "VIEW", "MATERIALIZED VIEW", "FOREIGN TABLE")
    for item in objects.items():
        parts = item.name()
        if item.take("ON"):
            name = session.relation(item.name()).name
        elif kind in ("", "SEQUENCE", "INDEX"):
            name = session.relation(parts, optional=bool(kind)).name
        else:
            name = session.resolve(parts, other_kind(kind, session.grammar.name))
        session.touch(Action.ANNOTATES, name, lock=lock)


def call(session: SqlSession, code: TokenCursor) -> None:
    parts = code.name()
    procedure = session.mention(parts, "function")
    if procedure is None or procedure.body is None:
        raise UnreadableSql(f"it calls {'.'.join(parts)}, whose body is not known")
    run_body(session, procedure.body)


def do(session: SqlSession, code: TokenCursor) -> None:
    if code.has("LANGUAGE") and not code.has("LANGUAGE PLPGSQL"):
        raise UnreadableSql("its body is not PL/pgSQL")
    code.take("LANGUAGE PLPGSQL")
    if (body := code.string()) is None:
        raise code.unexpected("a body in quotes")
    run_block(session, tokenize(session.grammar, body))


def explain(session: SqlSession, code: TokenCursor) -> None:
    options = code.until("SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE")
    if code and ("ANALYZE" in options.words or code.word == "SELECT"):
        session.run(code.rest())


def describe(session: SqlSession, code: TokenCursor) -> None:
    code.take("TABLE", "VIEW")
    if code.word in ("SELECT", "WITH", "FROM"):
        session.run(code.rest())
    else:
        session.touch(Action.NAMES, session.relation(code.name()).name, EVERY_COLUMN)


def attach(session: SqlSession, code: TokenCursor) -> None:
    code.take("DATABASE")
    path = code.string()
    if code.before("AS"):  # an expression
        path = None
    session.catalog.attached.add(schema := code.name()[-1])
    if may_open(path, session.catalog.file):
        session.footprint.aliases.add(schema)
    setting(session, code)


def setting(session: SqlSession, code: TokenCursor) -> None:
    """What changes only the connection or the transaction."""
    verb = code.words[0]
    if verb == "PRAGMA" and "=" not in code.words:
        session.footprint.catalogs.add("pragma")
        return
    if verb == "ROLLBACK" and not session.has_variables:
        raise UnreadableSql("it rolls its own work back")
    session.footprint.side_effects.append(f"runs {verb}")
    if verb in ("COMMIT", "END"):
        session.commit()
    code.take("LOCAL", "SESSION")
    if verb == "SET" and code.take("SEARCH_PATH", "SCHEMA"):
        code.take("TO", "=")
        names = [each for item in code.items() for each in item.name()[-1].split(",")]
        schemas = [name.strip() for name in names if name not in ("$user", "default")]
        session.search_path = schemas or [session.grammar.default_schema]
    elif verb == "USE" and not code.take("ROLE", "WAREHOUSE", "DATABASE"):
        code.take("SCHEMA")
        session.search_path = [code.name()[-1], session.grammar.default_schema]
    elif verb == "DECLARE":
        session.has_variables = True


def show(session: SqlSession, code: TokenCursor) -> None:
    session.footprint.catalogs.add("show")
