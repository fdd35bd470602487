"""The store, on SQLite or PostgreSQL. Several processes may share one database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...db.connections import connect_postgres
from ...db.urls import parse_url
from ...spec.errors import CannotCheck
from . import rows
from .dialects import Connection, SqlConnection
from .model import Initiative
from .store import StoreError

FORMAT = 1
MOST_CACHED = 1_000
BUSY_SECONDS = 30

_TABLES = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").split(";\n")[:-1]


class SqlStore:
    """Creates its tables if they are not there. Give it a connection that nothing else uses."""

    def __init__(self, connection: Connection) -> None:
        self._db = db = SqlConnection(connection)
        self._cache: dict[str, Initiative] = {}
        with db.transaction(writes=True):
            db.execute(db.dialect.lock_schema)
            if not db.execute(db.dialect.find_tables).fetchall():
                for statement in (*_TABLES, *db.dialect.append_only):
                    db.execute(statement)
            (version,) = db.execute("SELECT version FROM plangate_format").fetchone()
        if version != FORMAT:
            raise StoreError(f"the database has format {version}; upgrade plangate to open it")

    def names(self) -> list[str]:
        with self._db.transaction(writes=False):
            return sorted(name for (name,) in self._db.execute("SELECT id FROM projects"))

    def load(self, name: str) -> Initiative | None:
        with self._db.transaction(writes=False):
            row = self._db.execute("SELECT revision FROM projects WHERE id = ?", (name,)).fetchone()
            if row is None:
                return None
            if name not in self._cache or self._cache[name].revision != row[0]:
                self._remember(rows.read(self._db, name))
        return self._cache[name]

    def save(self, before: Initiative | None, after: Initiative) -> None:
        self._cache.pop(after.name, None)
        with self._db.transaction(writes=True):
            rows.write(self._db, before, after)
        self._remember(after)

    def _remember(self, initiative: Initiative) -> None:
        if len(self._cache) >= MOST_CACHED:
            del self._cache[next(iter(self._cache))]
        self._cache[initiative.name] = initiative


@contextmanager
def open_store(url: str | os.PathLike[str]) -> Iterator[SqlStore]:
    """A store at `postgresql://...`, `sqlite:///path` or a SQLite file's path."""
    with closing(connect(os.fspath(url))) as connection:
        yield SqlStore(connection)


def connect(url: str) -> Connection:
    try:
        database = parse_url(url)
        if database.dialect == "postgres":
            return connect_postgres(database)
        return sqlite3.connect(database.target, timeout=BUSY_SECONDS)
    except CannotCheck as error:
        raise StoreError(str(error)) from None
    except sqlite3.Error as error:
        raise StoreError(f"{database}: {error}") from None
