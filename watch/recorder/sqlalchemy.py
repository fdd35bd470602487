"""Hooks SQLAlchemy, on any database."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

from . import senders, settings
from .connections import Connection, connection_of, generated_keys, sent_by
from .log import never_raises
from .patching import after
from .transactions import Origin

_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"}
_LOCKS, _ASSIGNED = "_plangate_locks", "plangate_assigned"


def hook_engines(engine: Any) -> None:
    def made(_: Any, self: Any, *args: Any, **keywords: Any) -> None:
        # Each dialect overrides these, so they are wrapped where they end up: on the instance.
        for name in ("do_execute", "do_executemany", "do_execute_no_params"):
            if name not in vars(self.dialect):
                setattr(self.dialect, name, partial(_send, name, getattr(self.dialect, name)))

    def begun(_: Any, database: Any) -> None:
        connection = _connection(database)
        connection.end()
        connection.open("root")

    after(engine.Connection, "__init__", made)  # create_engine() reads the code of Engine.__init__
    after(engine.Connection, "begin", begun)


def hook_sqlite_compiler(base: Any) -> None:
    def dropped(_: Any, compiler: Any, select: Any, **keywords: Any) -> None:
        clause = select._for_update_arg
        if not (clause.read and clause.key_share):  # FOR KEY SHARE lets an UPDATE pass
            tables = (getattr(each, "table", each) for each in clause.of or ())
            names = tuple(str(getattr(table, "original", table).name) for table in tables)
            setattr(compiler, _LOCKS, names or ("*",))

    after(base.SQLiteCompiler, "for_update_clause", dropped)


def hook_sessions(orm: Any) -> None:
    listen = import_module("sqlalchemy.event").listen

    @never_raises
    def begun(session: Any, transaction: Any, database: Any) -> None:
        if not transaction.nested:
            _connection(database).open("session", is_own=True)

    @never_raises
    def assigned(state: Any, *change: Any) -> None:
        state.info[_ASSIGNED] = tuple(map(tuple, senders.sender().frames))

    @never_raises
    def flushing(mapper: Any, database: Any, state: Any) -> None:
        connection = _connection(database)
        frames = (*connection.origin.assigned_in, *state.info.pop(_ASSIGNED, ()))
        model = mapper.class_.__name__
        connection.origin = Origin(
            "sqlalchemy-flush", model, assigned_in=tuple(dict.fromkeys(frames))
        )

    @never_raises
    def flushed(mapper: Any, database: Any, state: Any) -> None:
        _connection(database).origin = Origin()

    @never_raises
    def configured(mapper: Any, model: Any) -> None:
        for attribute in mapper.column_attrs:
            column = attribute.columns[0]
            table = getattr(getattr(column, "table", None), "name", "")
            if [table.lower(), str(getattr(column, "name", "")).lower()] in settings.columns:
                for change in ("insert", "update"):
                    listen(mapper, f"before_{change}", flushing, raw=True)
                    listen(mapper, f"after_{change}", flushed, raw=True)
                listen(getattr(model, attribute.key), "set", assigned, raw=True)

    listen(orm.Session, "after_begin", begun)
    listen(orm.Mapper, "mapper_configured", configured)


def _connection(database: Any) -> Connection:
    name = database.dialect.name
    return connection_of(database, _DIALECTS.get(name, name))


def _style(dialect: Any) -> str:
    if dialect.paramstyle in ("qmark", "named", "numeric"):
        return "qmark"
    # Only MySQL's dialects have this.
    return "format" if getattr(dialect, "_server_ansiquotes", True) else "mysql"


def _send(name: str, send: Callable[..., Any], cursor: Any, sql: str, *args: Any, **kw: Any) -> Any:
    context = kw.get("context", args[-1] if args else None)
    if (database := getattr(context, "root_connection", None)) is None:
        return send(cursor, sql, *args, **kw)
    connection = _connection(database)
    result = sent_by(connection, send, cursor, sql, *args, **kw)
    rows = args[0] if name == "do_executemany" else args[:1] if name == "do_execute" else [()]
    _note(connection, context, cursor, sql, rows)
    return result


@never_raises
def _note(connection: Connection, context: Any, cursor: Any, sql: str, rows: Sequence[Any]) -> None:
    database, dialect = context.root_connection, context.dialect
    asked = database.get_execution_options().get("isolation_level")
    level = asked or getattr(dialect, "_on_connect_isolation_level", None)
    if level == "AUTOCOMMIT":  # only a BEGIN that the code sends itself starts a transaction
        connection.close("root")
        connection.close("session")
    flush = connection.origin
    if locks := getattr(context.compiled, _LOCKS, ()):
        connection.origin = Origin(locks=locks)
    elif not flush.model and hasattr(getattr(context.compiled, "statement", None), "table"):
        model = context.compiled.statement.table._annotations.get("parentmapper")
        connection.origin = Origin("sqlalchemy", model.class_.__name__ if model else "")
    connection.sent(
        sql,
        rows,
        style=_style(dialect),
        autocommit=level == "AUTOCOMMIT" or not database.in_transaction(),
        level=level,
        generated=partial(generated_keys, cursor) if len(rows) == 1 else tuple,
    )
    connection.origin = flush
