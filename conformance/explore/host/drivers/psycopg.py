"""psycopg 2 and 3."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..points import hook, hooked
from ..strands import StoreCall, StoreSession
from .postgres import PostgresSession, Probe, call_of, housekeeping, session_of

_IDLE, _UNKNOWN = 0, 4  # libpq's transaction statuses
_UNLOCK = "SELECT pg_advisory_unlock_all()"


class LibpqSession(PostgresSession):
    """Of psycopg 2 or 3, which tell of a connection in the same words."""

    def __init__(self, connection: Any, driver: Any, send: Callable[[Any, str], object]) -> None:
        info = connection.info
        self._login = {"host": info.host, "port": info.port, "user": info.user}
        self._login |= {"dbname": info.dbname, "password": info.password}
        super().__init__(
            connection, driver.OperationalError, info.backend_pid, (info.host, info.port)
        )
        self._driver, self._send = driver, send

    def in_transaction(self) -> bool:
        connection = self.connection()
        if connection is None or connection.closed:
            return False
        return connection.info.transaction_status not in (_IDLE, _UNKNOWN)

    def roll_back(self) -> None:
        if self.in_transaction():
            self._tell("ROLLBACK")

    def abandon(self) -> None:
        self.roll_back()
        if self.took_advisory_lock:
            self._tell(_UNLOCK)

    def _tell(self, statement: str) -> None:
        connection = self.connection()
        if connection is None or connection.closed:
            return
        with suppress(self._driver.Error):
            if self.was_blocked:  # it may still be waiting, on another thread
                connection.cancel()
            self._send(connection, statement)

    def open_probe(self) -> Probe:
        connection = self._driver.connect(**self._login)
        connection.autocommit = True

        def ask(statement: str) -> Any:
            with connection.cursor() as cursor:
                cursor.execute(statement)
                return (cursor.fetchone() or [None])[0]

        return Probe(ask, connection.close)


def _libpq_describers(make: Callable[[Any], PostgresSession]) -> tuple[Callable[..., Any], ...]:
    def statement(
        cursor: Any, query: Any = "", values: object = None, *_: Any, **named: Any
    ) -> Any:
        if cursor.connection.closed:
            return None
        session = session_of(cursor.connection, make)
        return call_of(session, query, values or named, lambda _: cursor.rowcount)

    def command(connection: Any, query: Any, *_: Any, **__: Any) -> StoreCall | None:
        return None if connection.closed else call_of(session_of(connection, make), query, None, id)

    return statement, command


def _install_psycopg(psycopg: Any) -> None:
    def send(connection: Any, statement: str) -> None:
        connection.pgconn.exec_(statement.encode())  # blocks, on an async connection too

    statement, command = _libpq_describers(partial(LibpqSession, driver=psycopg, send=send))
    for name in ("Cursor", "AsyncCursor", "ServerCursor", "AsyncServerCursor"):
        for method in {"execute", "executemany"} & vars(getattr(psycopg, name)).keys():
            hook(getattr(psycopg, name), method, statement)
    for method in ("_start_copy_gen", "_stream_send_gen"):
        hook(psycopg._cursor_base.BaseCursor, method, statement)
    hook(psycopg.BaseConnection, "_exec_command", command)  # BEGIN, COMMIT and savepoints
    connect = vars(psycopg.AsyncConnection)["connect"].__func__
    server = StoreSession("PostgreSQL", psycopg.OperationalError)
    psycopg.AsyncConnection.connect = classmethod(hooked(connect, housekeeping(server)))


def _install_psycopg2(psycopg2: Any) -> None:
    """Its classes are in C, so subclasses take their place before others derive from them."""
    extensions, connect = psycopg2.extensions, psycopg2._connect
    base_connection, base_cursor = extensions.connection, extensions.cursor

    def send(connection: Any, statement: str) -> None:
        if statement != "ROLLBACK" or connection.autocommit:
            base_cursor(connection).execute(statement)
        base_connection.rollback(connection)

    statement, command = _libpq_describers(partial(LibpqSession, driver=psycopg2, send=send))

    def ending(word: str) -> Callable[[Any], StoreCall | None]:
        return lambda it: None if it.closed or not it.info.transaction_status else command(it, word)

    def cursor(
        self: Any, name: Any = None, cursor_factory: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        factory = cursor_factory or self.cursor_factory or extensions.cursor
        return base_connection.cursor(self, name, factory, *args, **kwargs)

    methods = {
        name: hooked(getattr(base_cursor, name), statement) for name in ("execute", "executemany")
    }
    methods["callproc"] = hooked(
        base_cursor.callproc, lambda it, name, *values: statement(it, f"CALL {name}()", values)
    )
    methods["copy_expert"] = hooked(base_cursor.copy_expert, statement)
    extensions.cursor = type("cursor", (base_cursor,), methods)
    methods = {
        word.lower(): hooked(getattr(base_connection, word.lower()), ending(word))
        for word in ("COMMIT", "ROLLBACK")
    }
    extensions.connection = type("connection", (base_connection,), methods | {"cursor": cursor})
    psycopg2._connect = lambda dsn, connection_factory=None, **options: connect(
        dsn, connection_factory=connection_factory or extensions.connection, **options
    )


DRIVERS = {"psycopg": _install_psycopg, "psycopg2": _install_psycopg2}
