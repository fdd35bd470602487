"""What the executor needs of a database."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from threading import Event
from typing import Any, Protocol

from ....checkers.steps import World
from ....db.urls import Database
from ....sql.catalog import Catalog
from .plain import plain

MOST_ROWS = 100  # of a step's result that are kept
MOST_ROWS_PASSED_ON = 100_000  # if another step uses that result
PAUSE = 0.02  # seconds between looks at a lock or a session
STOPPED = "it was stopped"


class SqlError(Exception):
    """The database refused a statement, or could not be reached."""


class NotThereYet(SqlError):
    """A probe asks about a table, column or type that the database does not have as it stands."""


class NeedsAutocommit(SqlError):
    """The statement cannot run inside a transaction."""


class LostRace(SqlError):
    """A deadlock or a serialisation failure: the transaction is undone, and may be tried again."""


class Disconnected(SqlError):
    """The connection is gone, and with it all knowledge of what the last statement did."""


@dataclass(frozen=True, slots=True)
class Identity:
    """`place` tells databases apart. `instance` changes when one is restored in the same place."""

    place: str
    instance: str


class StepSession(Protocol):
    """One step's own connection, in autocommit mode."""

    def execute(self, sql: str, most_rows: int = MOST_ROWS) -> dict[str, Any]:
        """Run one statement, and give its `result`."""

    def begin(self, opener: str | None, *, read_only: bool) -> None:
        """Start a transaction, with the step's own BEGIN if it has one."""

    def prepare_commit(self) -> int | None:
        """Refuse a change to what is protected. Gives any number by which `committed` can ask."""


class Backend(Protocol):
    """A session's tag names the plan and the step, so that any process can find it."""

    database: Database

    def identity(self) -> Identity: ...

    def world(self) -> World: ...

    def exists(self) -> bool: ...

    def create(self) -> None:
        """Make the database if it is a file that is not there yet."""

    def claim(self, plan_key: str) -> None:
        """Be the only run of this plan here until `close`, or raise `CannotCheck`."""

    def confirm_claim(self) -> None:
        """Raise `SqlError` unless the claim still stands."""

    def sessions(self, tag: str) -> Sequence[int]:
        """The server's processes whose tags start so. They can outlive their client."""

    def interrupt(self, tag: str, *, only_undoable: bool = False) -> None:
        """Stop those sessions, or only the ones whose work would be rolled back whole."""

    def committed(self, transaction_id: int) -> bool | None:
        """None if the database no longer knows."""

    def link(self, tag: str, stop: Event) -> AbstractContextManager[StepSession]: ...

    def address(self, tag: str) -> str:
        """What a Python tool gives to its own driver."""

    def connect(self, tag: str, *, read_only: bool) -> AbstractContextManager[Any]:
        """The driver's connection for a Python tool, in a transaction that ends with the block."""

    def first_value(self, sql: str, tag: str, stop: Event) -> Any:
        """Ask a probe, unable to write. No rows give None."""

    def relations(self, text: str) -> Catalog:
        """At least the relations and schemas whose names are in `text`, with their columns."""

    def close(self) -> None: ...


def result(rowcount: int, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {"rowcount": max(rowcount, 0)}
    if columns:
        # As SQLite names the columns of a view: id, id:1.
        repeats = [columns[:at].count(name) for at, name in enumerate(columns)]
        keys = [f"{name}:{n}" if n else name for name, n in zip(columns, repeats, strict=True)]
        found["rows"] = [dict(zip(keys, plain(row), strict=True)) for row in rows]
    return found
