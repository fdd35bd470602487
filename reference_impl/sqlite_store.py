"""The store on SQLite. Several processes may share one file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import rows
from .model import Initiative
from .store import StoreError

FORMAT = 1
MOST_CACHED = 1_000

_SCHEMA = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").split(";\n")


class SqliteStore:
    """Creates its tables in the database if they are not there. The caller owns the connection."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._cache: dict[str, Initiative] = {}
        with self._transaction("BEGIN IMMEDIATE"):
            if not connection.execute("PRAGMA table_info(plangate_format)").fetchall():
                for statement in _SCHEMA:
                    connection.execute(statement)
            (version,) = connection.execute("SELECT version FROM plangate_format").fetchone()
        if version != FORMAT:
            raise StoreError(f"the database has format {version}; upgrade plangate to open it")

    def names(self) -> list[str]:
        with self._transaction("BEGIN"):
            return [name for (name,) in self._db.execute("SELECT id FROM projects ORDER BY id")]

    def load(self, name: str) -> Initiative | None:
        with self._transaction("BEGIN"):
            row = self._db.execute("SELECT revision FROM projects WHERE id = ?", (name,)).fetchone()
            if row is None:
                return None
            if name not in self._cache or self._cache[name].revision != row[0]:
                self._remember(rows.read(self._db, name))
        return self._cache[name]

    def save(self, before: Initiative | None, after: Initiative) -> None:
        self._cache.pop(after.name, None)
        with self._transaction("BEGIN IMMEDIATE"):
            rows.write(self._db, before, after)
        self._remember(after)

    def _remember(self, initiative: Initiative) -> None:
        if len(self._cache) >= MOST_CACHED:
            del self._cache[next(iter(self._cache))]
        self._cache[initiative.name] = initiative

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        try:
            self._db.execute(begin)
            with self._db:
                yield
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error
