"""One snapshot of a database or of exports, and the SQL in which they differ."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ...core.options.audit import EXPORT_SUFFIXES
from ...db.connections import Query, read_only
from ...db.urls import Database
from ...spec.errors import CannotCheck
from .exports import Exports, quoted

# SQLite sorts in runs of this many kilobytes, and is quicker when they fit the processor's cache.
_SMALL_RUNS = "pragma cache_size = -1000"


@dataclass(frozen=True)
class Source:
    """SQLite, where values keep whatever type they were stored with."""

    name: str  # safe to print
    query: Query
    exports: Exports | None = None

    def tables(self) -> list[str]:
        if self.exports:
            return list(self.exports.files)
        listing = "select name from sqlite_master where type in ('table', 'view')"
        return [name for (name,) in self.query(listing)]

    def table_named(self, name: str) -> str | None:
        """The table as a query would name it, if there is one."""
        if self.exports:
            return quoted(name) if self.exports.has_table(name) else None
        name = name.removeprefix("main.").strip('"')
        return quoted(name) if name.lower() in map(str.lower, self.tables()) else None

    def columns(self, relation: str) -> list[str]:
        cursor = cast(sqlite3.Cursor, self.query(f"select * from {relation} limit 0"))
        return [column[0] for column in cursor.description]

    def has_row_numbers(self, table: str) -> bool:
        listing = f"select sql from sqlite_master where lower(name) = {self.literal(table.lower())}"
        made = [" ".join(sql.lower().split()) for (sql,) in self.query(listing)]
        return any(sql.startswith("create table") and "without rowid" not in sql for sql in made)

    def key(self, column: str) -> str:
        """An id as text that sorts the same everywhere, so that 7 and '7' are one plan."""
        text = (
            f"case typeof({column}) when 'blob' then lower(hex({column})) else trim({column}) end"
        )
        return f"({text}) collate binary"

    def keeping_order(self, key: str) -> str:
        """What to order by, so that rows with one key stay as they are stored."""
        return key

    def plain(self, column: str) -> str:
        return column

    def structured(self, column: str) -> str:
        """A time or a list."""
        return column

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"


class _Postgres(Source):
    """Every value comes as text, since the columns of a union must agree in type."""

    def tables(self) -> list[str]:
        listing = (
            "select table_name::text from information_schema.tables"
            " where table_schema = any(current_schemas(false))"
        )
        return [name for (name,) in self.query(listing)]

    def table_named(self, name: str) -> str | None:
        exact = ".".join(quoted(part.strip('"')) for part in name.split("."))
        tried = (f"to_regclass({self.literal(each)})" for each in (exact, exact.lower()))
        [(found,)] = self.query(f"select coalesce({', '.join(tried)})::text")
        return cast(str | None, found)

    def columns(self, relation: str) -> list[str]:
        nulls = f"select q.* from (select) one left join (select * from {relation}) q on false"
        return [
            key for (key,) in self.query(f"select json_object_keys(to_json(n)) from ({nulls}) n")
        ]

    def has_row_numbers(self, table: str) -> bool:
        return False

    def key(self, column: str) -> str:
        return f'btrim({column}::text) collate "C"'

    def keeping_order(self, key: str) -> str:
        return f"{key}, row_number() over ()"

    def plain(self, column: str) -> str:
        return f'{column}::text collate "C"'

    def structured(self, column: str) -> str:
        # JSON spells times as ISO 8601 whatever the server's DateStyle, and arrays as lists.
        return f"""(to_json({column}) #>> '{{}}') collate "C" """

    def literal(self, text: str) -> str:
        return "E" + super().literal(text.replace("\\", "\\\\"))


def is_export(database: Database) -> bool:
    """Whether it is one CSV or JSON Lines file."""
    suffixes = (*EXPORT_SUFFIXES, ".json")
    return database.dialect == "sqlite" and database.target.lower().endswith(suffixes)


@contextmanager
def open_source(database: Database, encoding: str) -> Iterator[Source]:
    path = Path(database.target)
    if database.dialect == "sqlite" and (path.is_dir() or is_export(database)):
        if not path.exists():
            raise CannotCheck(f"{path}: no such file")
        try:
            # SQLite keeps a database with no name in a file that it has already unlinked.
            with closing(sqlite3.connect("", isolation_level=None)) as db:
                db.execute(_SMALL_RUNS)
                yield Source(str(path), db.execute, Exports(path, db, encoding))
        except sqlite3.Error as error:
            raise CannotCheck(f"{path}: {error}") from None
    else:
        with read_only(database) as query:
            if database.dialect == "sqlite":
                query(_SMALL_RUNS)
            yield (Source if database.dialect == "sqlite" else _Postgres)(str(database), query)
