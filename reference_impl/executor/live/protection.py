"""Has the database itself keep steps off protected tables.

The check reads SQL, and believes a tool's `writes`. This also stops what neither shows, such as a
function behind a column's default.
"""

import sqlite3
from collections.abc import Sequence
from typing import Any

from ....checkers.steps.rules.protection import covers
from ....sql.catalog import Name, column
from ....sql.footprint import Access, Action
from .backend import SqlError

REFUSAL = "it would change what is protected"
_SQLITE_ACTIONS = {
    sqlite3.SQLITE_INSERT: Action.INSERTS,
    sqlite3.SQLITE_UPDATE: Action.UPDATES,
    sqlite3.SQLITE_DELETE: Action.DELETES,  # also asked for DROP TABLE
    sqlite3.SQLITE_ALTER_TABLE: Action.ALTERS,
}
# TRUNCATE gives a table a new file. Objects from 16384 up are not built in.
_POSTGRES_TABLES = """
select nspname, relname, relfilenode,
  (select count(*) from pg_attribute where attrelid = c.oid and not attisdropped),
  pg_stat_get_xact_tuples_inserted(c.oid) + pg_stat_get_xact_tuples_updated(c.oid)
    + pg_stat_get_xact_tuples_deleted(c.oid)
from pg_class c join pg_namespace n on n.oid = relnamespace
where relkind in ('r', 'p') and relpersistence <> 't' and c.oid >= 16384
"""


def guard_sqlite(connection: sqlite3.Connection, protected: Sequence[str]) -> None:
    def authorise(code: int, table: str | None, part: str | None, *more: str | None) -> int:
        if code == sqlite3.SQLITE_ALTER_TABLE:  # told the schema, the table and a dropped column
            table, part = part, more[0]
        if code not in _SQLITE_ACTIONS or not table or table.startswith("sqlite_"):
            return sqlite3.SQLITE_OK
        name = Name("relation", "main", table)
        change = Access(_SQLITE_ACTIONS[code], name, column(part) if part else None)
        is_protected = any(covers(pattern, change) for pattern in protected)
        return sqlite3.SQLITE_DENY if is_protected else sqlite3.SQLITE_OK

    if protected:
        connection.set_authorizer(authorise)


class PostgresGuard:
    """Make one before a transaction begins, and `confirm` before it commits."""

    def __init__(self, connection: Any, protected: Sequence[str]) -> None:
        self._connection, self._protected = connection, protected
        self._before = self._tables()

    def confirm(self) -> None:
        now = self._tables()
        if changed := [str(name) for name, was in self._before.items() if now.get(name) != was]:
            raise SqlError(f"{REFUSAL}: {', '.join(changed)}")

    def _tables(self) -> dict[Name, list[int]]:
        rows = self._connection.execute(_POSTGRES_TABLES) if self._protected else ()
        states = ((Name("relation", schema, table), state) for schema, table, *state in rows)
        return {
            name: state
            for name, state in states
            if any(covers(pattern, Access(Action.ALTERS, name)) for pattern in self._protected)
        }
