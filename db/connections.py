"""Read-only connections to SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..spec.errors import CannotCheck
from .urls import Database

if TYPE_CHECKING:
    import psycopg

CONNECT_SECONDS = 10

Query = Callable[[str], Iterator[tuple[Any, ...]]]


def read_only(database: Database) -> AbstractContextManager[Query]:
    """Give a function that streams the rows of one query. All its calls see one snapshot.

    A driver's error becomes `CannotCheck`, without the password. No file is created. The server
    still lets a query call functions such as `pg_terminate_backend`: check SQL from a plan first.
    """
    return _sqlite(database) if database.dialect == "sqlite" else _postgres(database)


def connect_postgres(database: Database) -> "psycopg.Connection[tuple[Any, ...]]":
    """Open an ordinary connection, which may write."""
    try:
        import psycopg
    except ImportError:
        raise CannotCheck("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from None
    try:
        settings: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(database.target)
    except (psycopg.Error, UnicodeError):  # libpq's message quotes pieces of the URL
        raise CannotCheck(f"{database}: not a valid PostgreSQL URL") from None
    try:
        defaults: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"}
        return psycopg.connect(**defaults | settings)
    except psycopg.Error as error:
        raise _failure(database, error) from None


@contextmanager
def _sqlite(database: Database) -> Iterator[Query]:
    path = Path(database.target)
    if not path.is_file():
        raise CannotCheck(f"{database}: no such file")
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH would create files
            connection.execute("begin")
            yield connection.execute
    except sqlite3.Error as error:
        raise _failure(database, error) from None


@contextmanager
def _postgres(database: Database) -> Iterator[Query]:
    with closing(connect_postgres(database)) as connection:
        import psycopg

        connection.read_only = True
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        cursors: list[psycopg.ServerCursor[tuple[Any, ...]]] = []

        def query(sql: str) -> Iterator[tuple[Any, ...]]:
            # A named cursor streams, and takes nothing but a single query.
            cursors.append(cursor := connection.cursor(f"plangate_{len(cursors)}"))
            cursor.itersize = 5_000
            return iter(cursor.execute(sql))

        try:
            yield query
        except psycopg.Error as error:
            raise _failure(database, error) from None
        finally:
            for cursor in cursors:
                cursor.close()


def _failure(database: Database, error: Exception) -> CannotCheck:
    return CannotCheck(f"{database}: {database.scrub(' '.join(str(error).split()))}")
