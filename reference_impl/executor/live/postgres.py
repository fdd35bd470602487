"""PostgreSQL. A statement can outlive its client, so every session has a name to be found by."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from threading import Event, RLock
from typing import Any
from urllib.parse import quote

import psycopg
import psycopg.sql

from ....checkers.steps import World
from ....db.connections import connect_postgres
from ....db.urls import Database
from ....spec.errors import CannotCheck
from ....sql.catalog import Catalog, CatalogEntry, Name
from .backend import (
    MOST_ROWS,
    PAUSE,
    Disconnected,
    Identity,
    LostRace,
    NeedsAutocommit,
    NotThereYet,
    SqlError,
    result,
)
from .postgres_calls import refuse_side_effects
from .postgres_values import load_any_time
from .protection import PostgresGuard

Connection = psycopg.Connection[tuple[Any, ...]]

_UNDOABLE = " undoable"  # ends the name of a session whose work so far would be rolled back
_SECONDS_TO_CLAIM = 1  # the server takes a moment to notice that a killed run has gone
_KEEPALIVES = "keepalives_idle=30&keepalives_interval=10&keepalives_count=3&tcp_user_timeout=60000"
# An object is undefined or unfilled, or its type or contents are not yet those that are expected.
_NOT_THERE = ("42P01", "42703", "42704", "42883", "42804", "42809", "3F000", "55000", "22")
_KINDS = {"v": "view", "m": "materialized view", "S": "sequence", "i": "index", "I": "index"}
_SESSIONS = """from pg_stat_activity where datname = current_database()
  and left(application_name, length(%(tag)s)) = %(tag)s and application_name like %(like)s"""
_RELATIONS = """
select nspname, relname, relkind, array(
    select attname::text from pg_attribute
    where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)
from pg_class c join pg_namespace n on n.oid = relnamespace
where strpos(lower(%s), lower(relname)) > 0 and relpersistence <> 't'
"""


class Postgres:
    def __init__(self, database: Database, protected: Sequence[str] = ()) -> None:
        self.database, self._protected = database, protected
        self._mutex = RLock()  # round the control connection, which holds the claim
        self._claim: int | None = None
        try:
            self._control = self._open_control()
        except SqlError as error:
            raise CannotCheck(str(error)) from None

    def identity(self) -> Identity:
        [(name, oid)] = self._ask(
            "select datname, oid from pg_database where datname = current_database()"
        )
        info = self._control.info
        cluster, timeline = f"{info.host}:{info.port}", ""
        with suppress(SqlError):  # some hosted servers keep these to themselves
            [(cluster,)] = self._ask("select system_identifier from pg_control_system()")
            [(timeline,)] = self._ask("select left(pg_walfile_name(pg_current_wal_lsn()), 8)")
        # With a schema for each tenant, the URL's search path is what chooses the tables.
        path = [each for each in info.options.split() if "search_path" in each]
        return Identity(" ".join(["postgres", str(cluster), str(oid), name, *path]), timeline)

    def create(self) -> None:
        """Connecting has shown that it is there."""

    def exists(self) -> bool:
        return True  # or there would be no connection

    def world(self) -> World:
        return World.from_database(self.database)

    def claim(self, plan_key: str) -> None:
        deadline, claim = time.monotonic() + _SECONDS_TO_CLAIM, int(plan_key, 16) >> 1
        while not self._ask("select pg_try_advisory_lock(%s)", (claim,))[0][0]:
            if time.monotonic() > deadline:
                raise CannotCheck(f"this plan is already running on {self.database}")
            time.sleep(PAUSE)
        self._claim = claim

    def confirm_claim(self) -> None:
        self._ask("select 1")

    def sessions(self, tag: str) -> Sequence[int]:
        return [pid for (pid,) in self._ask(f"select pid {_SESSIONS}", {"tag": tag, "like": "%"})]

    def interrupt(self, tag: str, *, only_undoable: bool = False) -> None:
        wanted = {"tag": tag, "like": f"%{_UNDOABLE}" if only_undoable else "%"}
        self._ask(f"select pg_terminate_backend(pid) {_SESSIONS}", wanted)

    def committed(self, transaction_id: int) -> bool | None:
        try:
            [(status,)] = self._ask("select txid_status(%s)", (transaction_id,))
        except NotThereYet:  # an id from the future: the server has lost that transaction
            return False
        return {"committed": True, "aborted": False}.get(status)

    @contextmanager
    def link(self, tag: str, stop: Event) -> Iterator["_PostgresSession"]:
        with closing(self._open(tag)) as connection:
            load_any_time(connection)
            yield _PostgresSession(connection, tag, self._protected)

    def address(self, tag: str) -> str:
        user, at, rest = self.database.target.rpartition("@")  # a password may have a ?
        place, _, own = rest.partition("?")
        # Of two values for one setting, libpq takes the later.
        settings = (_KEEPALIVES, own.strip("&"), f"application_name={quote(tag)}")
        return f"{user}{at}{place}?{'&'.join(filter(None, settings))}"

    @contextmanager
    def connect(self, tag: str, *, read_only: bool) -> Iterator[Connection]:
        with closing(self._open(tag)) as connection:
            guard = PostgresGuard(connection, self._protected)
            connection.autocommit, connection.read_only = False, read_only or None
            _mark_undoable(connection, tag)
            yield connection
            guard.confirm()
            connection.commit()

    def first_value(self, sql: str, tag: str, stop: Event) -> Any:
        # The connection is closed with its transaction open, so nothing that it did is kept.
        with closing(self._open(tag + _UNDOABLE)) as connection, _translated(connection):
            connection.execute("begin read only; set standard_conforming_strings = on")
            refuse_side_effects(connection, sql)
            load_any_time(connection)
            # Streaming goes by the extended protocol, in which the server takes one statement.
            with closing(connection.cursor().stream(sql)) as rows:  # type: ignore[type-var]
                row, _ = next(rows, None), next(rows, None)
            return row[0] if row else None

    def relations(self, text: str) -> Catalog:
        [(path,)] = self._ask("select current_schemas(false)::text[]")
        catalog = Catalog(complete=True, search_path=path)
        schemas = "select nspname from pg_namespace where strpos(lower(%s), lower(nspname)) > 0"
        for schema in (*path, *(name for (name,) in self._ask(schemas, (text,)))):
            catalog.put(CatalogEntry(Name("schema", "", schema), "schema"))
        for schema, name, kind, columns in self._ask(_RELATIONS, (text,)):
            catalog.put(
                CatalogEntry(Name("relation", schema, name), _KINDS.get(kind, "table"), (*columns,))
            )
        return catalog

    def close(self) -> None:
        self._control.close()
        self._claim = 0

    def _open(self, tag: str) -> Connection:
        try:
            connection = connect_postgres(Database("postgres", self.address(tag)))
        except CannotCheck as error:
            shown = str(Database("postgres", self.address(tag)))
            raise Disconnected(str(error).replace(shown, str(self.database))) from None
        connection.autocommit, connection.prepare_threshold = True, None
        return connection

    def _open_control(self) -> Connection:
        connection = self._open("plangate")
        with _translated(connection):  # so that the claim of a machine that vanishes soon lapses
            connection.execute("set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10")
        return connection

    def _ask(self, sql: str, parameters: Any = None) -> list[tuple[Any, ...]]:
        """Ask on the control connection. If it was cut, go on only with the claim won back."""
        with self._mutex:
            with suppress(Disconnected), _translated(self._control):
                return self._control.execute(sql, parameters).fetchall()
            if not self._claim:
                raise Disconnected(f"the connection to {self.database} is closed")
            fresh = self._open_control()
            with _translated(fresh):
                won = fresh.execute("select pg_try_advisory_lock(%s)", (self._claim,)).fetchone()
                if won != (True,):
                    fresh.close()
                    raise Disconnected("the connection was cut, and another run has taken over")
                self._control = fresh
                return fresh.execute(sql, parameters).fetchall()


class _PostgresSession:
    def __init__(self, connection: Connection, tag: str, protected: Sequence[str]) -> None:
        self._connection, self._tag, self._protected = connection, tag, protected

    def execute(self, sql: str, most_rows: int = MOST_ROWS) -> dict[str, Any]:
        with _translated(self._connection):
            cursor = self._connection.execute(sql)
            columns = [column.name for column in cursor.description or ()]
            return result(cursor.rowcount, columns, cursor.fetchmany(most_rows) if columns else ())

    def begin(self, opener: str | None, *, read_only: bool) -> None:
        with _translated(self._connection):
            self._guard = PostgresGuard(self._connection, self._protected)
        self.execute(opener or "begin")
        if read_only:
            self.execute("set transaction read only")
        with _translated(self._connection):
            _mark_undoable(self._connection, self._tag)

    def prepare_commit(self) -> int | None:
        with _translated(self._connection):
            self._guard.confirm()
        return int(self.execute("select txid_current() as id")["rows"][0]["id"])


def _mark_undoable(connection: Connection, tag: str) -> None:
    # Not by a query, after which the step could no longer choose its isolation level.
    name = psycopg.sql.Literal(tag + _UNDOABLE)
    connection.execute(psycopg.sql.SQL("set local application_name = {}").format(name))


@contextmanager
def _translated(connection: Connection) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # The whole message also quotes a piece of the statement, which may cut a password in two.
        parts = (error.diag.message_primary, error.diag.message_detail, error.diag.message_hint)
        message, state = ": ".join(filter(None, parts)) or str(error), error.sqlstate or ""
        if connection.closed:
            raise Disconnected(message) from None
        if state in ("25001", "2D000"):
            raise NeedsAutocommit(message) from None
        if state in ("40001", "40P01"):
            raise LostRace(message) from None
        raise (NotThereYet if state.startswith(_NOT_THERE) else SqlError)(message) from None
