"""Hooks sqlite3, and aiosqlite, which runs it on a thread."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import partial, wraps
from typing import Any

from . import frames
from .connections import connection_of, generated_keys, noting_each, sending, sent_by
from .log import never_raises
from .patching import disguised, watched


def hook_sqlite3(dbapi: Any) -> None:
    class Cursor(dbapi.Cursor):  # type: ignore[misc]
        def execute(self, sql: str, parameters: Any = (), /) -> Any:
            super().execute(sql, parameters)
            _note(self, sql, (parameters,))
            return self

        def executemany(self, sql: str, rows: Any, /) -> Any:
            rows, left = noting_each(rows, partial(_note, self, sql, is_single=False))
            super().executemany(sql, rows)
            _note(self, sql, left, is_single=False)
            return self

        def executescript(self, script: str, /) -> Any:
            super().executescript(script)
            _note(self, script, ((),), is_single=False)
            return self

    class Connection(dbapi.Connection):  # type: ignore[misc]
        def cursor(self, factory: Any = None) -> Any:
            return super().cursor(watched(factory, Cursor))

        def execute(self, sql: str, parameters: Any = (), /) -> Any:
            return super().cursor(Cursor).execute(sql, parameters)

        def executemany(self, sql: str, rows: Any, /) -> Any:
            return super().cursor(Cursor).executemany(sql, rows)

        def executescript(self, script: str, /) -> Any:
            return super().cursor(Cursor).executescript(script)

        def commit(self) -> None:
            super().commit()
            connection_of(self, "sqlite").end()

        def rollback(self) -> None:
            super().rollback()
            connection_of(self, "sqlite").end()

        def __exit__(self, *failure: object) -> Any:
            connection_of(self, "sqlite").end()
            return super().__exit__(*failure)

    original = dbapi.connect

    @wraps(original)
    def connect(*args: Any, **keywords: Any) -> Any:
        if len(args) > 5:
            return original(*args[:5], watched(args[5], Connection), *args[6:], **keywords)
        keywords["factory"] = watched(keywords.get("factory"), Connection)
        return original(*args, **keywords)

    for module in (dbapi, sys.modules["sqlite3"]):
        vars(module).update(
            connect=connect, Connection=disguised(Connection), Cursor=disguised(Cursor)
        )


def hook_aiosqlite(core: Any) -> None:
    original = core.Connection._execute

    @wraps(original)
    async def _execute(self: Any, fn: Any, *args: Any, **keywords: Any) -> Any:
        if args and isinstance(args[0], str):
            if (orm := sending.get()) is not None:
                fn = partial(sent_by, orm, fn)
            elif args[0].lstrip()[:6].upper() != "SELECT":
                fn = frames.carrying(fn)
        return await original(self, fn, *args, **keywords)

    core.Connection._execute = _execute


@never_raises
def _note(cursor: Any, sql: str, rows: Iterable[Any], *, is_single: bool = True) -> None:
    database = cursor.connection
    connection = connection_of(database, "sqlite")
    is_open, mode = database.in_transaction, database.isolation_level
    if not is_open:
        connection.end()
    level = mode if is_open else None
    if (orm := sending.get()) is not None:
        connection.carried(orm, sql, "qmark", level)
        return
    connection.sent(
        sql,
        rows,
        style="qmark",
        autocommit=not is_open or (mode is None and getattr(database, "autocommit", True)),
        level=level,
        generated=partial(generated_keys, cursor) if is_single else tuple,
    )
