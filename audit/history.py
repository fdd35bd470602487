"""What the rows say of one plan or project."""

from typing import Any, NamedTuple

from msgspec import Struct

from .reading.values import Instant

UNREADABLE = "?"  # the status of a row in which none can be read


class Move(NamedTuple):
    """What the rules ask of a hop. Most hops share one of a few."""

    origin: str  # empty in a first row
    to: str
    actor: str  # as stored if it completes or is blank; otherwise it makes no difference


class Hop(Struct, gc=False):
    move: Move
    time: Instant | None
    seq: int | None
    row: tuple[Any, ...]

    @property
    def actor(self) -> str:
        return "" if self.row[5] is None else str(self.row[5]).strip()


class StoredReport(Struct, gc=False):
    attempt: int | None
    round: int | None  # from 1
    verdicts: list[dict[str, str]] | None
    time: Instant | None
    seq: int | None
    row: tuple[Any, ...]


class Flaw(Struct, gc=False):
    """Why a row is malformed."""

    problem: str
    time: Instant | None
    row: tuple[Any, ...]


class History(Struct, gc=False):
    """None stands for what a malformed or absent row leaves unknown."""

    kind: str
    id: str
    hops: list[Hop] = []
    reports: list[StoredReport] = []
    flaws: list[Flaw] = []
    status: str | None = None
    criteria: list[str] | None = None
    row: tuple[Any, ...] | None = None  # its own, in the table of plans or of projects
    lost_hops: bool = False  # a row of its ledger could not be used
