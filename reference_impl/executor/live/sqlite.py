"""SQLite. Its statements run in this process, so none outlives a run."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from threading import Event
from typing import IO, Any

from ....checkers.steps import World
from ....db.urls import Database
from ....spec.errors import CannotCheck
from ....sql.catalog import Catalog, CatalogEntry, Name
from ....sql.dialects import grammar
from .backend import MOST_ROWS, PAUSE, STOPPED, Identity, NotThereYet, SqlError, result
from .protection import REFUSAL, guard_sqlite

_NOT_THERE = ("no such table", "no such column", "no such index", "malformed JSON")
_STEPS_BETWEEN_LOOKS = 100_000  # of SQLite's virtual machine: about a millisecond
_SECONDS_TO_OPEN = 30


class Sqlite:
    def __init__(self, database: Database, protected: Sequence[str] = ()) -> None:
        self.database, self._protected = database, protected
        self._path = Path(database.target).resolve()
        self._lock: IO[str] | None = None
        self._tools: dict[str, Event] = {}
        if self._path.name == ":memory:" or self._path.is_dir() or not self._path.parent.is_dir():
            raise CannotCheck(f"{database}: not a SQLite file, nor a place where one can be made")

    def identity(self) -> Identity:
        inode = self._path.stat().st_ino if self._path.exists() else "absent"
        return Identity(f"sqlite {self._path}", str(inode))

    def create(self) -> None:
        if not self._path.exists():
            self._path.touch()

    def exists(self) -> bool:
        return self._path.exists()

    def world(self) -> World:
        if not self.exists():
            return World.from_schema("", "sqlite")
        try:  # only a connection that may write undoes what a killed process left half written
            with closing(sqlite3.connect(self._path, timeout=_SECONDS_TO_OPEN)) as connection:
                connection.execute("select count(*) from sqlite_master")
        except sqlite3.Error as error:
            raise CannotCheck(f"{self.database}: {error}") from None
        return World.from_database(self.database)

    def claim(self, plan_key: str) -> None:
        path = self._path.with_name(f"{self._path.name}-plangate-{plan_key}.lock")
        while self._lock is None:
            try:
                file = path.open("a")
            except OSError as error:
                raise CannotCheck(f"{path}: {error.strerror}") from None
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                raise CannotCheck(f"this plan is already running on {self.database}") from None
            if os.fstat(file.fileno()).st_nlink:
                self._lock = file
            else:  # its last holder removed it after we had opened it
                file.close()

    def confirm_claim(self) -> None:
        """A file lock lasts as long as this process."""

    def sessions(self, tag: str) -> Sequence[int]:
        return ()

    def interrupt(self, tag: str, *, only_undoable: bool = False) -> None:
        for each, stop in list(self._tools.items()):  # the others watch an event of their own
            if each.startswith(tag):
                stop.set()

    def committed(self, transaction_id: int) -> bool | None:
        return None

    @contextmanager
    def link(self, tag: str, stop: Event, mode: str = "rw") -> Iterator["_SqliteSession"]:
        try:
            uri = f"{self._path.as_uri()}?mode={mode}"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=0)
            with closing(connection):
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.set_progress_handler(stop.is_set, _STEPS_BETWEEN_LOOKS)
                guard_sqlite(connection, self._protected)
                yield _SqliteSession(connection, stop)
        except sqlite3.Error as error:
            raise SqlError(error) from None

    def address(self, tag: str) -> str:
        return str(self._path)

    @contextmanager
    def connect(self, tag: str, *, read_only: bool) -> Iterator[sqlite3.Connection]:
        stop = self._tools.setdefault(tag, Event())
        with self.link(tag, stop) as link:
            link.begin(None, read_only=read_only)
            link.connection.execute(f"pragma busy_timeout = {_SECONDS_TO_OPEN * 1000}")
            yield link.connection
            if link.connection.in_transaction:
                link.execute("commit")

    def first_value(self, sql: str, tag: str, stop: Event) -> Any:
        with self.link(tag, stop, "ro") as link:
            link.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH makes files
            link.execute("pragma query_only = on")
            try:
                with closing(link.patiently(sql)) as cursor:  # the driver takes one statement only
                    return next(cursor, (None,))[0]
            except (sqlite3.Error, SqlError) as error:
                kind = NotThereYet if any(each in str(error) for each in _NOT_THERE) else SqlError
                raise kind(error) from None

    def relations(self, text: str) -> Catalog:
        catalog, fold = Catalog(complete=True), grammar("sqlite").column
        query = "select name, type, rootpage from sqlite_master where instr(lower(?), lower(name))"
        with self.link("", Event(), "ro") as link:
            for name, kind, page in link.patiently(query, text).fetchall():
                try:
                    found = link.patiently("select name from pragma_table_xinfo(?)", name)
                    columns = tuple(fold(each) for (each,) in found)
                except SqlError:  # a view over something that is gone
                    columns = ()
                is_open = not columns or (kind == "table" and not page)  # a virtual table
                if kind != "trigger":
                    catalog.put(
                        CatalogEntry(Name("relation", "main", fold(name)), kind, columns, is_open)
                    )
        return catalog

    def close(self) -> None:
        if self._lock:
            with suppress(OSError):
                os.unlink(self._lock.name)
            self._lock.close()


class _SqliteSession:
    def __init__(self, connection: sqlite3.Connection, stop: Event) -> None:
        self.connection, self._stop = connection, stop

    def patiently(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        """Wait for another writer here, since SQLite's own waiting cannot be interrupted."""
        while True:
            try:
                return self.connection.execute(sql, parameters)
            except sqlite3.Error as error:
                name = getattr(error, "sqlite_errorname", "")
                if name not in ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY"):
                    raise SqlError(REFUSAL if name == "SQLITE_AUTH" else error) from None
            if self._stop.is_set():
                raise SqlError(STOPPED)
            time.sleep(PAUSE)

    def execute(self, sql: str, most_rows: int = MOST_ROWS) -> dict[str, Any]:
        with closing(self.patiently(sql)) as cursor:
            rows = list(islice(cursor, most_rows))
            count = len(rows) + sum(1 for _ in cursor)
            columns = [each[0] for each in cursor.description or ()]
            return result(count or cursor.rowcount, columns, rows)

    def begin(self, opener: str | None, *, read_only: bool) -> None:
        # A transaction that takes the write lock late can fail for a writer that came between.
        self.execute("pragma query_only = on" if read_only else "pragma query_only = off")
        self.execute("begin" if read_only else "begin immediate")

    def prepare_commit(self) -> int | None:
        return None
