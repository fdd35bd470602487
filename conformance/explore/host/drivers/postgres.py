"""psycopg 2 and 3, and asyncpg. The server itself is asked who waits for a lock."""

import asyncio
import inspect
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from ..points import hook, hooked
from ..strands import Call, Progress, Session, unscheduled
from ..waits import real_sleep
from .statements import classify

_IDLE, _UNKNOWN = 0, 4  # libpq's transaction statuses
_ASK = (
    "SELECT CASE WHEN cardinality(pg_blocking_pids(pid)) > 0 THEN 'blocked'"
    " WHEN state = 'active' THEN 'busy' ELSE 'answered' END FROM pg_stat_activity WHERE pid = {}"
)
_UNLOCK = "SELECT pg_advisory_unlock_all()"
_COUNTS_ROWS = ("INSERT", "UPDATE", "DELETE")


class _Probe(NamedTuple):
    ask: Callable[[str], Any]  # gives the first value, or None
    close: Callable[[], object]


_probes: dict[object, _Probe] = {}  # by server
_sessions: weakref.WeakKeyDictionary[Any, "PostgresSession"] = weakref.WeakKeyDictionary()


def close_probes() -> None:
    """After each execution, since fresh() may drop the database."""
    while _probes:
        _probes.popitem()[1].close()


class PostgresSession(Session):
    def __init__(self, connection: Any, error: type[Exception], pid: int, server: object) -> None:
        super().__init__("PostgreSQL", error)
        self.connection, self._pid, self._server = weakref.ref(connection), pid, server
        self.took_advisory_lock = False

    def open_probe(self) -> _Probe:
        raise NotImplementedError

    def progress(self) -> Progress:
        found = self.state() or "answered"
        self.was_blocked |= found == "blocked"
        return found

    def state(self) -> Progress | None:
        """None once the server has let the connection go."""
        with unscheduled():
            if self._server not in _probes:
                _probes[self._server] = self.open_probe()
            found: Progress | None = _probes[self._server].ask(_ASK.format(self._pid))
        return found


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

    def open_probe(self) -> _Probe:
        connection = self._driver.connect(**self._login)
        connection.autocommit = True

        def ask(statement: str) -> Any:
            with connection.cursor() as cursor:
                cursor.execute(statement)
                return (cursor.fetchone() or [None])[0]

        return _Probe(ask, connection.close)


def _call(
    session: PostgresSession, query: Any, values: object, rows: Callable[[Any], object]
) -> Call:
    """`rows` tells from the result how many rows the statement touched."""
    text = query.decode(errors="replace") if isinstance(query, bytes) else query
    if not isinstance(text, str):  # composed
        text = str(query)
        with suppress(Exception):
            text = query.as_string(session.connection())
    label, kind = classify(text, functions_write=True)
    session.was_blocked = False
    session.took_advisory_lock |= "advisory_lock" in text
    is_counted = label.startswith(_COUNTS_ROWS) and ";" not in text.rstrip("; \n")
    changed = (lambda result: rows(result) != 0) if is_counted else None
    return Call(label, kind, session, text, values, changed)


def _session(connection: Any, make: Callable[[Any], PostgresSession]) -> PostgresSession:
    if connection not in _sessions:
        _sessions[connection] = make(connection)
    return _sessions[connection]


def _libpq_describers(make: Callable[[Any], PostgresSession]) -> tuple[Callable[..., Any], ...]:
    def statement(
        cursor: Any, query: Any = "", values: object = None, *_: Any, **named: Any
    ) -> Any:
        if cursor.connection.closed:
            return None
        session = _session(cursor.connection, make)
        return _call(session, query, values or named, lambda _: cursor.rowcount)

    def command(connection: Any, query: Any, *_: Any, **__: Any) -> Call | None:
        return None if connection.closed else _call(_session(connection, make), query, None, id)

    return statement, command


def _housekeeping(session: Session) -> Callable[..., Call]:
    return lambda *_, **__: Call("", None, session)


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
    server = Session("PostgreSQL", psycopg.OperationalError)
    psycopg.AsyncConnection.connect = classmethod(hooked(connect, _housekeeping(server)))


def _install_psycopg2(psycopg2: Any) -> None:
    """Its classes are in C, so subclasses take their place before others derive from them."""
    extensions, connect = psycopg2.extensions, psycopg2._connect
    base_connection, base_cursor = extensions.connection, extensions.cursor

    def send(connection: Any, statement: str) -> None:
        if statement != "ROLLBACK" or connection.autocommit:
            base_cursor(connection).execute(statement)
        base_connection.rollback(connection)

    statement, command = _libpq_describers(partial(LibpqSession, driver=psycopg2, send=send))

    def ending(word: str) -> Callable[[Any], Call | None]:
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


class AsyncpgSession(PostgresSession):
    """A rollback has to be awaited. Where it cannot be, the connection is cut."""

    def __init__(self, connection: Any, driver: Any) -> None:
        pid, self._address = connection.get_server_pid(), connection._addr
        super().__init__(connection, _asyncpg_error(driver), pid, self._address)
        self._driver, self._login, self.owes_rollback = driver, connection._params, False

    def in_transaction(self) -> bool:
        connection = self.connection()
        return bool(connection and not connection.is_closed() and connection.is_in_transaction())

    def roll_back(self) -> None:
        self.owes_rollback = True

    def tidy(self) -> None:
        if self.uncommitted:
            self.abandon()

    def abandon(self) -> None:
        connection = self.connection()
        if connection and (self.in_transaction() or self.took_advisory_lock):
            connection.terminate()
            while self.state() == "answered":
                real_sleep(0.001)

    def open_probe(self) -> _Probe:
        loop, login = asyncio.SelectorEventLoop(), self._login

        def run(awaitable: Any) -> Any:
            running = asyncio._get_running_loop()
            asyncio._set_running_loop(None)
            try:
                return loop.run_until_complete(awaitable)
            finally:
                asyncio._set_running_loop(running)

        if isinstance(self._address, str):  # a socket, such as /run/.s.PGSQL.5432
            host, _, port = self._address.rpartition("/.s.PGSQL.")
        else:
            host, port = self._address
        names = {"user": login.user, "password": login.password, "database": login.database}
        connection = run(self._driver.connect(host=host, port=int(port), **names))

        def close() -> None:
            run(connection.close())
            loop.close()

        return _Probe(lambda statement: run(connection.fetchval(statement)), close)


@cache
def _asyncpg_error(asyncpg: Any) -> type[Exception]:
    """It has no OperationalError, and a lost connection comes as either of these."""
    return type("ConnectionError", (asyncpg.ConnectionDoesNotExistError, ConnectionError), {})


def _asyncpg_rows(result: Any) -> object:
    return 0 if result == [] or (isinstance(result, str) and result.endswith(" 0")) else None


def _install_asyncpg(asyncpg: Any) -> None:
    make = partial(AsyncpgSession, driver=asyncpg)
    send = asyncpg.Connection.execute

    def statement(connection: Any, query: str = "", *values: Any, **_: Any) -> Call | None:
        if connection.is_closed():
            return None
        return _call(_session(connection, make), query, values, _asyncpg_rows)

    def prepared(it: Any, *values: Any, **_: Any) -> Call | None:
        return statement(it._connection, it._query, *values)

    server = _housekeeping(Session("PostgreSQL", ConnectionError))
    points = ("execute", "executemany", "fetch", "fetchval", "fetchrow", "fetchmany")
    for owner, describe in (
        (asyncpg.Connection, statement),
        (asyncpg.prepared_stmt.PreparedStatement, prepared),
        (asyncpg.cursor.BaseCursor, server),
    ):
        for name, method in list(vars(owner).items()):
            if inspect.iscoroutinefunction(method):
                hook(owner, name, describe if name in points else server)
    hook(asyncpg.connect_utils, "_connect", server)
    execute, send = asyncpg.Connection.execute, hooked(send, server)

    async def execute_then_roll_back(connection: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await execute(connection, *args, **kwargs)
        finally:
            session = _sessions.get(connection)
            if isinstance(session, AsyncpgSession) and session.owes_rollback:
                session.owes_rollback, connection._top_xact = False, None
                await send(connection, "ROLLBACK")

    asyncpg.Connection.execute = execute_then_roll_back


DRIVERS = {"psycopg": _install_psycopg, "psycopg2": _install_psycopg2, "asyncpg": _install_asyncpg}
