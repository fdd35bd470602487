"""Hooks psycopg 3, psycopg2 and asyncpg."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Any

from .connections import Connection, connection_of, generated_keys, level_in, noting_each
from .log import never_raises
from .patching import after, disguised, watched

_IDLE = 0
_PSYCOPG2_LEVELS = {1: "READ COMMITTED", 2: "REPEATABLE READ", 3: "SERIALIZABLE"}


def hook_psycopg(psycopg: Any) -> None:
    def executed(_: Any, cursor: Any, query: Any, params: Any = None, **options: Any) -> None:
        _note(cursor, query, (params,))

    def ended(_: Any, database: Any) -> None:
        _connection(database).end()

    def entered(_: Any, block: Any) -> None:
        _connection(block.connection).open(id(block))

    def left(_: Any, block: Any, *failure: Any) -> None:
        _connection(block.connection).close(id(block))

    for prefix, enter, leave in (
        ("", "__enter__", "__exit__"),
        ("Async", "__aenter__", "__aexit__"),
    ):
        cursor, server_cursor, database, block = (
            getattr(psycopg, prefix + name)
            for name in ("Cursor", "ServerCursor", "Connection", "Transaction")
        )
        after(cursor, "execute", executed)
        after(cursor, "stream", executed)
        after(server_cursor, "execute", executed)
        _hook_executemany(cursor, _note, "query", "params_seq")
        after(database, "commit", ended)
        after(database, "rollback", ended)
        after(block, enter, entered)
        after(block, leave, left)


def hook_psycopg2(extensions: Any) -> None:
    class Cursor(extensions.cursor):  # type: ignore[misc]
        def execute(self, query: Any, vars: Any = None) -> None:
            super().execute(query, vars)
            _note(self, query, (vars,))

        def executemany(self, query: Any, vars_list: Any) -> None:
            rows, left = noting_each(vars_list, partial(_note, self, query))
            super().executemany(query, rows)
            _note(self, query, left)

    class Database(extensions.connection):  # type: ignore[misc]
        def cursor(
            self, name: Any = None, cursor_factory: Any = None, *args: Any, **kw: Any
        ) -> Any:
            factory = watched(cursor_factory or self.cursor_factory, Cursor)
            return super().cursor(name, factory, *args, **kw)

        def commit(self) -> None:
            super().commit()
            _connection(self).end()

        def rollback(self) -> None:
            super().rollback()
            _connection(self).end()

    def _connect(dsn: Any, connection_factory: Any = None, **keywords: Any) -> Any:
        return original(dsn, connection_factory=watched(connection_factory, Database), **keywords)

    package = vars(sys.modules["psycopg2"])
    original, package["_connect"] = package["_connect"], _connect
    extensions.cursor, extensions.connection = disguised(Cursor), disguised(Database)


def hook_asyncpg(asyncpg: Any) -> None:
    def note(database: Any, sql: str, rows: Iterable[Any], result: Any = None) -> None:
        connection = connection_of(database, "postgres")
        if not database.is_in_transaction():
            connection.end()
        level = (database._params.server_settings or {}).get("default_transaction_isolation")
        generated = partial(_returned_by_asyncpg, result)
        connection.sent(
            sql, rows, style="format", autocommit=True, level=level, generated=generated
        )

    def ran(result: Any, database: Any, query: str, *args: Any, **options: Any) -> None:
        note(database, query, (args,), result)

    def prepared_ran(result: Any, statement: Any, *args: Any, **options: Any) -> None:
        note(statement._connection, statement._query, (args,), result)

    def prepared_ran_many(_: Any, statement: Any, args: Any, **options: Any) -> None:
        note(statement._connection, statement._query, [()] if iter(args) is args else args)

    database, prepared = asyncpg.Connection, asyncpg.prepared_stmt.PreparedStatement
    after(database, "execute", lambda _, *args, **options: ran(None, *args, **options))
    for name in ("fetch", "fetchrow", "fetchval", "cursor"):
        after(database, name, ran)
        after(prepared, name, prepared_ran)
    _hook_executemany(database, never_raises(note), "command", "args")
    after(prepared, "executemany", prepared_ran_many)
    if hasattr(database, "fetchmany"):
        _hook_executemany(database, never_raises(note), "query", "args", "fetchmany")
        after(prepared, "fetchmany", prepared_ran_many)


def _hook_executemany(
    owner: Any, note: Callable[..., None], sql_key: str, rows_key: str, name: str = "executemany"
) -> None:
    original = getattr(owner, name)

    def split(self: Any, args: Any, keywords: Any) -> tuple[Any, Any, Callable[[], None]]:
        sql = args[0] if args else keywords.pop(sql_key)
        rows = args[1] if args[1:] else keywords.pop(rows_key)
        rows, left = noting_each(rows, partial(note, self, sql))
        return sql, rows, partial(note, self, sql, left)

    def run(self: Any, *args: Any, **keywords: Any) -> Any:
        sql, rows, done = split(self, args, keywords)
        result = original(self, sql, rows, **keywords)
        done()
        return result

    async def run_async(self: Any, *args: Any, **keywords: Any) -> Any:
        sql, rows, done = split(self, args, keywords)
        result = await original(self, sql, rows, **keywords)
        done()
        return result

    is_async = iscoroutinefunction(original)
    setattr(owner, name, wraps(original)(run_async if is_async else run))


def _connection(database: Any) -> Connection:
    return connection_of(database, "postgres")


@never_raises
def _note(cursor: Any, query: Any, rows: Iterable[Any]) -> None:
    """For both psycopgs."""
    database = cursor.connection
    connection = _connection(database)
    is_idle = database.info.transaction_status == _IDLE
    if is_idle:
        connection.end()
    level = database.isolation_level
    if hasattr(cursor, "pgresult"):
        autocommit, options = database.autocommit, database.pgconn.options.decode()
    else:
        level, autocommit, options = _PSYCOPG2_LEVELS.get(level), is_idle, database.info.options
    connection.sent(
        text_of(query, cursor),
        rows,
        style="format",
        autocommit=autocommit,
        level=level or level_in(options),
        generated=partial(generated_keys, cursor),
    )


def text_of(query: Any, cursor: Any) -> str:
    if isinstance(query, str):
        return query
    if isinstance(query, bytes):
        return query.decode(errors="replace")
    if hasattr(query, "as_string"):
        return str(query.as_string(cursor))
    return str(sys.modules["psycopg.sql"].as_string(query, cursor))  # a template string


def _returned_by_asyncpg(result: Any) -> list[Any]:
    rows = result if isinstance(result, list) else [] if result is None else [result]
    return [each for row in rows for each in (row.values() if hasattr(row, "values") else [row])]
