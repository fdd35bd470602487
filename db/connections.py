"""Read-only connections to SQLite and PostgreSQL."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..spec.errors import CannotCheck
from .urls import Database

if TYPE_CHECKING:
    import psycopg

CONNECT_SECONDS = 10
NO_DRIVER = "PostgreSQL needs a driver: pip install 'psycopg[binary]'"

Query = Callable[[str], Iterator[tuple[Any, ...]]]


def read_only(database: Database) -> AbstractContextManager[Query]:
    """Give a function that streams the rows of one query. All its calls see one snapshot.

    A driver's error becomes `CannotCheck`, without the password. No file is left behind. A query
    that row security would cut short fails. The server still lets a query call functions such as
    `pg_terminate_backend`: check SQL from a plan first.
    """
    return _sqlite(database) if database.dialect == "sqlite" else _postgres(database)


def connect_postgres(database: Database) -> "psycopg.Connection[tuple[Any, ...]]":
    """Open an ordinary connection, which may write."""
    try:
        import psycopg
    except ImportError:
        raise CannotCheck(NO_DRIVER) from None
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
        with (
            _leaving_no_files(path.resolve()) as uri,
            closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection,
        ):
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH would create files
            connection.execute("begin")
            yield connection.execute
    except sqlite3.Error as error:
        raise _failure(database, error) from None
    except OSError as error:
        raise CannotCheck(f"{database}: {error.strerror}") from None


@contextmanager
def _leaving_no_files(path: Path) -> Iterator[str]:
    """The URI to read by. A reader of an idle WAL database makes two files and cannot remove them.

    Left behind by another user, they lock the owner out.
    """
    uri, before, wal = path.as_uri(), path.stat(), path.with_name(f"{path.name}-wal")
    may_write = all(os.access(each, os.W_OK) for each in (path, path.parent))
    if wal.exists() or not (may_write or _is_wal(uri)):
        yield f"{uri}?mode=ro"
    elif may_write:
        try:
            yield f"{uri}?mode=ro"
        finally:
            if wal.exists():
                # The last connection that may write removes them as it closes.
                with (
                    suppress(sqlite3.Error),
                    closing(sqlite3.connect(f"{uri}?mode=rw", uri=True)) as last,
                ):
                    last.execute("pragma schema_version")
    else:
        yield f"{uri}?immutable=1"  # which takes no lock
        after = path.stat()
        if (after.st_mtime_ns, after.st_size) != (before.st_mtime_ns, before.st_size):
            raise CannotCheck(f"{path}: it was written to while it was read; try again")


def _is_wal(uri: str) -> bool:
    # Not by reading its header: to close the file would drop this process's other locks on it.
    try:
        with closing(sqlite3.connect(f"{uri}?mode=ro&nolock=1", uri=True)) as connection:
            connection.execute("pragma schema_version")
    except sqlite3.OperationalError as error:  # WAL cannot do without locks
        return error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN
    return False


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
            if "row_security" not in connection.info.options:  # unless the URL asks for one view
                connection.execute("set local row_security = off")
            yield query
        except psycopg.Error as error:
            raise _failure(database, error) from None
        finally:
            for cursor in cursors:
                cursor.close()


def _failure(database: Database, error: Exception) -> CannotCheck:
    message = database.scrub(" ".join(str(error).split()))
    if "row-level security" in message:
        message += (
            "; read as a role with BYPASSRLS, or add ?options=-crow_security%3Don to the URL"
            " to check only the rows that this role sees"
        )
    return CannotCheck(f"{database}: {message}")
