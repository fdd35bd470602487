"""Storage for an engine under test. `reset` empties it, so it is never anybody's real data."""

import sqlite3
from contextlib import closing
from functools import cache

from .dialects import Connection
from .sql_store import SqlStore, connect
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
    connection = sqlite3.connect(":memory:")
    connection.deserialize(_empty_tables())  # far quicker than making them at each reset
    return connection


@cache
def _empty_tables() -> bytes:
    with closing(sqlite3.connect(":memory:")) as connection:
        SqlStore(connection)
        return connection.serialize()
