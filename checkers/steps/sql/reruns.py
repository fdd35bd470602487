"""Works out what a second run of a step's statements would do."""

from dataclasses import dataclass, field

from sqlglot import exp

from .catalog import Name, describe
from .footprint import Access, Action, Footprint, Key, Rerun


@dataclass(slots=True)
class Reruns:
    # For each object, in order: whether it was made or removed, and whether under a guard.
    events: dict[Key, list[tuple[bool, bool]]] = field(default_factory=dict)
    renewed: set[Name] = field(default_factory=set)  # made from nothing in each run
    emptied: set[Name] = field(default_factory=set)
    deletes: dict[Name, list[exp.Expr]] = field(default_factory=dict)  # their conditions
    # Each with the tables that it copies from: if those are then drained, it copies nothing.
    hazards: list[tuple[Rerun, frozenset[Name]]] = field(default_factory=list)

    def drain(self, table: Name) -> None:
        self.hazards = [each for each in self.hazards if table not in each[1]]

    def verdict(self, footprint: Footprint) -> Rerun:
        for key, events in self.events.items():
            exists = events[-1][0]
            for makes, guarded in events:
                if makes == exists and not guarded:
                    state = "already exists" if makes else "is already gone"
                    return Rerun("error", f"{describe(*key)} {state}")
                exists = makes
            only_removed = not any(makes for makes, _ in events)
            if only_removed and footprint.accesses.get(Access(Action.READS, *key)):
                return Rerun("error", f"it reads {describe(*key)}, which is already gone")
        found = [rerun for rerun, _ in self.hazards]
        return max(found, key=lambda rerun: rerun.verdict == "error", default=Rerun("same"))
