"""asyncpg."""

import asyncio
import inspect
from collections.abc import Callable
from functools import cache, partial, wraps
from typing import Any

from ..clocks import real_sleep
from ..points import hook, hooked
from ..strands import StoreCall, StoreSession
from .postgres import PostgresSession, Probe, call_of, housekeeping, session_of, sessions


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

    def open_probe(self) -> Probe:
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

        return Probe(lambda statement: run(connection.fetchval(statement)), close)


@cache
def _asyncpg_error(asyncpg: Any) -> type[Exception]:
    """It has no OperationalError, and a lost connection comes as either of these."""
    return type("ConnectionError", (asyncpg.ConnectionDoesNotExistError, ConnectionError), {})


def _asyncpg_rows(result: Any) -> object:
    """Only execute() tells. An empty fetch() may have written any number."""
    return 0 if isinstance(result, str) and result.endswith(" 0") else None


def _async(method: Callable[..., Any]) -> Callable[..., Any]:
    """Some of its coroutines are behind a plain wrapper."""

    @wraps(method)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await method(*args, **kwargs)

    return awaited


def _install_asyncpg(asyncpg: Any) -> None:
    make = partial(AsyncpgSession, driver=asyncpg)
    send = asyncpg.Connection.execute

    def statement(connection: Any, query: str = "", *values: Any, **_: Any) -> StoreCall | None:
        if connection.is_closed():
            return None
        return call_of(session_of(connection, make), query, values, _asyncpg_rows)

    def prepared(it: Any, *values: Any, **_: Any) -> StoreCall | None:
        return statement(it._connection, it._query, *values)

    def copy(connection: Any, table_name: str, **_: Any) -> StoreCall | None:
        return statement(connection, f"INSERT INTO {table_name}")

    server = housekeeping(StoreSession("PostgreSQL", ConnectionError))
    points = ("execute", "executemany", "fetch", "fetchval", "fetchrow", "fetchmany")
    for owner, describe in (
        (asyncpg.Connection, statement),
        (asyncpg.prepared_stmt.PreparedStatement, prepared),
        (asyncpg.cursor.BaseCursor, server),
    ):
        for name, method in list(vars(owner).items()):
            if inspect.iscoroutinefunction(inspect.unwrap(method)):
                other = copy if name.endswith("_to_table") else server
                setattr(owner, name, hooked(_async(method), describe if name in points else other))
    hook(asyncpg.connect_utils, "_connect", server)
    execute, send = asyncpg.Connection.execute, hooked(send, server)

    async def execute_then_roll_back(connection: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await execute(connection, *args, **kwargs)
        finally:
            session = sessions.get(connection)
            if isinstance(session, AsyncpgSession) and session.owes_rollback:
                session.owes_rollback, connection._top_xact = False, None
                await send(connection, "ROLLBACK")

    asyncpg.Connection.execute = execute_then_roll_back


DRIVERS = {"asyncpg": _install_asyncpg}
