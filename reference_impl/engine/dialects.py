"""All that differs between SQLite and PostgreSQL, behind one small connection."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from .store import StoreError

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "sqlite3.Connection | psycopg.Connection[tuple[Any, ...]]"

_APPEND_ONLY = ("lifecycle_transitions", "initiative_evaluation_report", "code_execution_record")


@dataclass(frozen=True, slots=True)
class DialectSql:
    placeholder: str
    begin_read: str
    begin_write: str
    lock_schema: str  # so that processes which start together create the tables once
    find_tables: str  # gives a row if they exist
    append_only: Sequence[str]


_SQLITE = DialectSql(
    placeholder="?",
    begin_read="BEGIN",
    begin_write="BEGIN IMMEDIATE",
    lock_schema="SELECT 1",  # a writer already has the whole file
    find_tables="PRAGMA table_info(plangate_format)",
    append_only=[
        f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table}"
        f" BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        for table in _APPEND_ONLY
        for change in ("update", "delete")
    ],
)

_POSTGRES = DialectSql(
    placeholder="%s",
    begin_read="BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    # The loser of a race waits for the project's row, and then finds its revision gone.
    begin_write="BEGIN ISOLATION LEVEL READ COMMITTED",
    lock_schema="SELECT pg_advisory_xact_lock(hashtext('plangate_format'))",
    find_tables="SELECT 1 FROM pg_class WHERE relname = 'plangate_format'"
    " AND pg_table_is_visible(oid)",
    append_only=[
        (
            "CREATE FUNCTION plangate_append_only() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
            " RAISE integrity_constraint_violation"
            " USING MESSAGE = TG_TABLE_NAME || ' is append-only'; END $$"
        ),
        # A function in the temporary schema is found only by its full name.
        *(
            f"DO $$ BEGIN EXECUTE 'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE"
            f" ON {table} EXECUTE FUNCTION ' || quote_ident(current_schema())"
            " || '.plangate_append_only()'; END $$"
            for table in _APPEND_ONLY
        ),
    ],
)


class SqlConnection:
    """Takes SQL with `?` for each value, and turns the driver's errors into `StoreError`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        if isinstance(connection, sqlite3.Connection):
            self.dialect = _SQLITE
        else:
            self.dialect = _POSTGRES
            connection.autocommit = True  # transactions begin here, each at its own level

    def execute(self, statement: str, values: Sequence[object] = ()) -> Any:
        return self._connection.execute(statement.replace("?", self.dialect.placeholder), values)

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[None]:
        connection = self._connection
        try:
            connection.execute(self.dialect.begin_write if writes else self.dialect.begin_read)
            try:
                yield
                connection.commit()
            except BaseException:
                with suppress(connection.Error):  # a lost connection must not hide the cause
                    connection.rollback()
                raise
        except (connection.Error, UnicodeEncodeError) as error:
            raise StoreError(str(error)) from error
