"""What the rows say of one entity."""

from typing import Any, NamedTuple

from msgspec import Struct

UNREADABLE = "?"  # the status of a row in which none can be read

# Seconds since 1970. Every spelling of one microsecond gives the same float.
Instant = float
RowPlace = int | None  # a rowid, or a line of an export


class Move(NamedTuple):
    """What the rules ask of a row of the log. Most rows share one of a few."""

    source: str  # empty in a first row
    target: str
    actor: str  # as stored if it completes or is blank; otherwise it makes no difference


class LogRow(Struct, gc=False):
    move: Move
    time: Instant | None
    seq: int | None
    place: RowPlace
    stored_actor: Any

    @property
    def actor(self) -> str:
        return "" if self.stored_actor is None else str(self.stored_actor).strip()


class StoredReport(Struct, gc=False):
    attempt: int | None
    round: int | None  # from 1
    verdicts: list[dict[str, str]] | None
    time: Instant | None
    seq: int | None
    place: RowPlace


class Flaw(Struct, gc=False):
    """Why a row is malformed."""

    problem: str
    time: Instant | None
    place: RowPlace
    table: str | None = None  # None: a line of an export that is no row at all
    values: tuple[Any, ...] = ()


class History(Struct, gc=False):
    """None stands for what a malformed or absent row leaves unknown."""

    kind: str  # its machine's name
    id: str
    hops: list[LogRow] = []
    reports: list[StoredReport] = []
    flaws: list[Flaw] = []
    # These are from its own row, in the table of plans or of projects.
    status: str | None = None
    criteria: list[str] | None = None
    updated: Instant | None = None
    place: RowPlace = None

    def events(self) -> list[LogRow | StoredReport | Flaw]:
        """A fault names its row by a position in this list."""
        return [*self.hops, *self.reports, *self.flaws]
