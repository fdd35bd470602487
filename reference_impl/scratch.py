"""Storage for an engine under test. `reset` empties it, so it is never anybody's real data."""

import sqlite3

from .dialects import Connection
from .sql_store import connect
from .store import StoreError


class Scratch:
    """SQLite in memory, or temporary tables on a PostgreSQL server, which go when this does."""

    def __init__(self, postgres_url: str | None) -> None:
        if postgres_url and not postgres_url.lower().startswith("postgres"):
            raise StoreError("give a postgresql:// URL, or none for SQLite in memory")
        self.connection: Connection = connect(postgres_url) if postgres_url else _in_memory()
        if postgres_url:
            self.connection.execute("SET search_path = pg_temp")
            self.connection.commit()

    def empty(self) -> None:
        if isinstance(self.connection, sqlite3.Connection):
            self.connection.close()
            self.connection = _in_memory()
        else:
            self.connection.execute("DISCARD TEMP")

    def close(self) -> None:
        self.connection.close()


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:")
