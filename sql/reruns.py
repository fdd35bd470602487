"""Works out what a second run of a step's statements would do."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlglot import exp

from .catalog import Name, describe
from .footprint import Access, Action, Footprint, Key, Rerun, RerunVerdict
from .idempotence import same_rows


@dataclass(slots=True)
class ObjectChange:
    """An object is made or removed."""

    makes: bool
    excused: bool  # something keeps a second run from failing on it
    skipped: bool = False  # a second run passes over the whole branch that it is in


@dataclass(slots=True)
class Hazard:
    """Anything else that goes wrong in a second run."""

    rerun: Rerun
    insert: exp.Expr | None
    excused: bool = False


@dataclass(slots=True)
class Reruns:
    risks: list[ObjectChange | Hazard] = field(default_factory=list)  # in order
    events: dict[Key, list[ObjectChange]] = field(default_factory=dict)
    renewed: set[Name] = field(default_factory=set)  # made from nothing in each run
    emptied: set[Name] = field(default_factory=set)
    deletes: dict[Name, list[exp.Expr]] = field(default_factory=dict)  # their conditions
    recomputed: dict[Name, set[Name]] = field(default_factory=dict)  # from which tables' rows
    _copies: dict[Name, list[Hazard]] = field(default_factory=dict)  # by source

    def note_event(self, key: Key, event: ObjectChange) -> None:
        self.risks.append(event)
        self.events.setdefault(key, []).append(event)

    def note_hazard(
        self,
        verdict: RerunVerdict,
        reason: str,
        insert: exp.Expr | None = None,
        sources: Iterable[Name] = (),  # the tables that the insert copies from
    ) -> None:
        self.risks.append(hazard := Hazard(Rerun(verdict, reason), insert))
        for source in sources:
            self._copies.setdefault(source, []).append(hazard)

    def drain(self, table: Name, where: exp.Expr | None = None) -> None:
        """Once the rows that an insert copied are deleted, a second run copies nothing."""
        for copy in self._copies.get(table, ()):
            if where is None or copy.insert is None or same_rows(where, copy.insert):
                copy.excused = True

    def excuse(self, start: int, end: int | None = None) -> None:
        """A second run does not get to these risks."""
        for risk in self.risks[start:end]:
            risk.excused = True
            if isinstance(risk, ObjectChange):
                risk.skipped = True

    def fails(self, start: int) -> bool:
        """Whether a risk from here on is an error."""
        return any(
            not risk.excused and (isinstance(risk, ObjectChange) or risk.rerun.verdict == "error")
            for risk in self.risks[start:]
        )

    def verdict(self, footprint: Footprint) -> Rerun:
        for key, events in self.events.items():
            exists = events[-1].makes
            for event in events:
                if event.makes == exists and not event.excused:
                    state = "already exists" if exists else "is already gone"
                    return Rerun("error", f"{describe(*key)} {state}")
                exists = event.makes
            only_removed = not any(event.makes or event.skipped for event in events)
            is_read = footprint.accesses.get(Access(Action.READS, *key))
            if only_removed and is_read:
                return Rerun("error", f"it reads {describe(*key)}, which is already gone")
        found = [risk.rerun for risk in self.risks if isinstance(risk, Hazard) and not risk.excused]
        return max(found, key=lambda rerun: rerun.verdict == "error", default=Rerun("same"))
