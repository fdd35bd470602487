"""What one step, or one probe, does to the world."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple

from .catalog import CatalogEntry, EntryPart, Name, Removal, describe


class Action(StrEnum):
    """Each value is the verb that messages use."""

    NAMES = "uses"  # it must exist, whatever it holds
    READS = "reads"
    INSERTS = "adds rows to"
    UPDATES = "updates"
    DELETES = "deletes from"
    REPLACES = "overwrites"
    MAKES = "makes"
    REMOVES = "removes"
    ALTERS = "alters"
    INDEXES = "changes an index on"
    ANNOTATES = "maintains"  # grants, comments, statistics: nothing that another step can see


PASSIVE = frozenset({Action.NAMES, Action.READS})
ROW_CHANGES = frozenset({Action.INSERTS, Action.UPDATES, Action.DELETES, Action.REPLACES})
STRUCTURAL = frozenset({Action.MAKES, Action.REMOVES, Action.ALTERS})


class LockMode(IntEnum):
    """PostgreSQL's table locks, weakest first."""

    ACCESS_SHARE = 1
    ROW_SHARE = 2
    ROW_EXCLUSIVE = 3
    SHARE_UPDATE_EXCLUSIVE = 4
    SHARE = 5
    SHARE_ROW_EXCLUSIVE = 6
    EXCLUSIVE = 7
    ACCESS_EXCLUSIVE = 8

    def __str__(self) -> str:
        return self.name.replace("_", " ")

    def blocks(self, other: "LockMode") -> bool:
        weaker, stronger = sorted((self, other))
        weakest_blocked = {1: 8, 2: 7, 3: 5, 4: 4, 5: 6}.get(weaker, weaker)
        return stronger >= weakest_blocked


class Access(NamedTuple):
    action: Action
    name: Name
    part: EntryPart | None = None

    def __str__(self) -> str:
        return f"{self.action} {describe(self.name, self.part)}"


class Missing(NamedTuple):
    """Something asked for and not found. A bare column could be in any of several tables."""

    names: tuple[Name, ...]
    part: EntryPart | None
    certain: bool  # if not, it may well exist where we cannot see
    removal: Removal | None = None
    near: tuple[str, ...] = ()  # the columns that are there


RerunVerdict = Literal["same", "changes-again", "error"]


class Rerun(NamedTuple):
    """What a second run does."""

    verdict: RerunVerdict
    reason: str = ""


class Presence(NamedTuple):
    """Whether something is there before a step and after it."""

    before: bool | None  # None if we cannot see
    after: bool
    kind: str | None


Key = tuple[Name, EntryPart | None]


@dataclass(slots=True)
class Footprint:
    # True where the step names the thing itself, not through a view, foreign key or trigger.
    accesses: dict[Access, bool] = field(default_factory=dict)
    locks: dict[Name, LockMode] = field(default_factory=dict)
    missing: dict[Missing, None] = field(default_factory=dict)
    made: dict[Name, CatalogEntry] = field(default_factory=dict)
    ensured: set[Key] = field(default_factory=set)  # made with IF NOT EXISTS or OR REPLACE
    destroys: dict[Name, str] = field(default_factory=dict)  # such as "drops shop.orders"
    scaffolding: set[Name] = field(default_factory=set)  # made, and removed again
    related: list[tuple[Name, Name]] = field(default_factory=list)  # one flows into the other
    catalogs: set[str] = field(default_factory=set)  # the system tables that it reads
    side_effects: list[str] = field(default_factory=list)  # beyond tables: "calls set_config"
    unknown_calls: list[str] = field(default_factory=list)
    unfollowed: list[str] = field(default_factory=list)  # code that it runs, and we cannot read
    aliases: set[str] = field(default_factory=set)  # attached, and perhaps this very database
    presence: dict[Key, Presence] = field(default_factory=dict)  # of all that it makes or removes
    refused: str | None = None  # such as "VACUUM inside a transaction"
    empty: set[Key] = field(default_factory=set)  # tables and columns made with nothing in them
    results: list[Name] = field(default_factory=list)  # its return value, if a later step uses it
    rerun: Rerun = field(default=Rerun("same"))
    unreadable: str | None = None

    def ordered_accesses(self) -> list[Access]:
        """All that bears on the order of steps."""
        return [*self.accesses, *(Access(Action.MAKES, name) for name in self.results)]

    def opaque_calls(self) -> list[str]:
        """The unknown calls that may do anything. Beside a read, a bare one is likely built in."""
        reads = any(access.action == Action.READS for access in self.accesses)
        return [call for call in self.unknown_calls if "." in call or not reads]

    def changes(self, *, direct: bool = False) -> list[Access]:
        return [
            access
            for access, is_direct in self.accesses.items()
            if access.action not in PASSIVE and (is_direct or not direct)
        ]
