"""sqlite3, and aiosqlite on top of it."""

import asyncio
import re
import sqlite3
import weakref
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from typing import Any

from ..loop import is_on_shared_loop, shared_loop
from ..points import hooked
from ..strands import StoreCall, StoreSession, Strand
from ..waits import retry_when_freed
from .statements import classify

_connect, _Connection, _Cursor = sqlite3.connect, sqlite3.Connection, sqlite3.Cursor
_ARGUMENTS = ["detect_types", "isolation_level", "check_same_thread", "factory"]
_ARGUMENTS += ["cached_statements", "uri"]  # those after the timeout
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY, sqlite3.SQLITE_LOCKED_SHAREDCACHE)
_TAKES_LOCK = re.compile(r"(?i)\bbegin\s+(immediate|exclusive)")
_SETS_TIMEOUT = re.compile(r"(?i)\bbusy_timeout\s*[=(]\s*(\d+)")


class SqliteSession(StoreSession):
    is_remote = False

    def __init__(self, connection: "Connection", timeout: float) -> None:
        super().__init__("SQLite", sqlite3.OperationalError)
        self._connection, self.timeout = weakref.ref(connection), timeout
        self.has_read = self.has_written = False  # in the open transaction

    @property
    def holds_store(self) -> bool:  # type: ignore[override]
        return self.has_written and self.in_transaction()

    def in_transaction(self) -> bool:
        with suppress(sqlite3.ProgrammingError):  # it is closed
            return getattr(self._connection(), "in_transaction", False)
        return False

    def roll_back(self) -> None:
        if (connection := self._connection()) is not None and self.in_transaction():
            _Connection.rollback(connection)


class Connection(sqlite3.Connection):
    """SQLite's own wait for a lock would keep the baton, so it is turned off and done here."""

    def __init__(self, database: Any, timeout: float = 5.0, *args: Any, **kwargs: Any) -> None:
        # Only one thread runs at a time, and a crash is rolled back from any.
        options: dict[str, Any] = dict(zip(_ARGUMENTS, args, strict=False), **kwargs)
        options["check_same_thread"] = False
        super().__init__(database, timeout=0, **options)
        self._session = SqliteSession(self, timeout)
        with suppress(sqlite3.Error):  # no crash here is the machine's
            _Cursor(self).execute("PRAGMA synchronous = OFF")

    def cursor(self, factory: Any = None) -> Any:
        return super().cursor(factory or Cursor)

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return Cursor.execute(Connection.cursor(self), sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Any:
        return Cursor.executemany(Connection.cursor(self), sql, parameters)

    def executescript(self, script: str, /) -> Any:
        return Cursor.executescript(Connection.cursor(self), script)

    def commit(self) -> None:
        _commit(self)
        self._session.has_read = self._session.has_written = False

    def rollback(self) -> None:
        _rollback(self)
        self._session.has_read = self._session.has_written = False
        self._session.uncommitted.clear()

    def __exit__(self, kind: object, *_: object) -> Any:
        try:
            if kind is None:
                Connection.commit(self)
        finally:
            if self.in_transaction:
                Connection.rollback(self)
        return False


class Cursor(sqlite3.Cursor):
    """A write with RETURNING is committed only when its rows are all read, so they are read now."""

    _rows: deque[Any] | None = None

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return _statement(self, _Cursor.execute, sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Any:
        return _statement(self, _Cursor.executemany, sql, list(parameters))

    def executescript(self, script: str, /) -> Any:
        return _statement(self, _Cursor.executescript, script)

    def fetchone(self) -> Any:
        return super().fetchone() if self._rows is None else next(iter(self._take(1)), None)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        size = self.arraysize if size is None else size
        return super().fetchmany(size) if self._rows is None else self._take(size)

    def fetchall(self) -> list[Any]:
        return super().fetchall() if self._rows is None else self._take(len(self._rows))

    def __next__(self) -> Any:
        return super().__next__() if self._rows is None else next(iter(self._take(1)))

    def _take(self, most: int) -> list[Any]:
        rows = self._rows or deque()
        return [rows.popleft() for _ in range(min(most, len(rows)))]


def _describe(cursor: Any, _: object, sql: str, values: object = None) -> StoreCall:
    label, kind = classify(sql, functions_write=False)
    connection = cursor.connection
    before = connection.total_changes
    return StoreCall(
        label, kind, connection._session, sql, values, lambda _: connection.total_changes != before
    )


def _run(cursor: Any, method: Callable[..., object], sql: str, *values: object) -> Any:
    connection, kind = cursor.connection, classify(sql, functions_write=False)[1]
    session = connection._session
    if not connection.in_transaction:
        session.has_read = session.has_written = False

    def attempt() -> None:
        cursor._rows = None
        method(cursor, sql, *values)
        if kind == "write" and cursor.description:
            cursor._rows = deque(_Cursor.fetchall(cursor))

    _patiently(connection, attempt)
    session.has_read |= kind == "read" and connection.in_transaction
    session.has_written |= kind == "write" or (kind == "begin" and bool(_TAKES_LOCK.search(sql)))
    if kind != "read" and (found := _SETS_TIMEOUT.search(sql)):
        session.timeout = int(found[1]) / 1000
        _Cursor(connection).execute("PRAGMA busy_timeout = 0")
    return cursor


def _patiently(connection: Any, attempt: Callable[[], object]) -> None:
    session, changes = connection._session, connection.total_changes

    def is_busy(error: Exception) -> bool:
        if session.has_read and not session.has_written:
            return False  # SQLite lets no reader wait to become a writer
        may_repeat = session.timeout > 0 and connection.total_changes == changes
        return may_repeat and getattr(error, "sqlite_errorcode", None) in _BUSY

    wait = shared_loop().wait if is_on_shared_loop() else Strand.wait
    retry_when_freed(attempt, is_busy, wait, session.timeout)


_statement = hooked(_run, _describe)
_commit = hooked(
    lambda it: _patiently(it, partial(_Connection.commit, it)),
    lambda it: StoreCall("COMMIT", "commit", it._session) if it.in_transaction else None,
)
_rollback = hooked(_Connection.rollback, lambda it: StoreCall("ROLLBACK", None, it._session))


def _connect_hooked(*args: Any, **kwargs: Any) -> Any:
    return _connect(*args, **kwargs if len(args) > 5 else {"factory": Connection, **kwargs})


def install() -> None:
    """The classes are replaced too, so that the subclasses of Django and others inherit ours."""
    for module in (sqlite3, sqlite3.dbapi2):
        vars(module).update(connect=_connect_hooked, Connection=Connection, Cursor=Cursor)


class _InPlace:
    """Takes the place of aiosqlite's queue: the caller runs each call, and no thread is needed."""

    def put_nowait(self, item: Any) -> None:
        if not isinstance(item, tuple):  # an older version's word to its thread to stop
            return
        future, function = item
        settle: Callable[[Any, Any], object]
        try:
            result, settle = function(), asyncio.Future.set_result
        except Exception as error:  # noqa: BLE001 (the future carries it)
            result, settle = error, asyncio.Future.set_exception
        if future is not None:
            future.get_loop().call_soon(lambda: future.done() or settle(future, result))


def _install_aiosqlite(aiosqlite: Any) -> None:
    def connected(connection: Any) -> Generator[Any, None, Any]:
        connection._tx = _InPlace()
        return connection._connect().__await__()  # type: ignore[no-any-return]

    aiosqlite.Connection.__await__ = connected


DRIVERS = {"aiosqlite": _install_aiosqlite}
