"""What to audit, and what its options come to for each machine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from math import inf

from ..core.options.audit import LIFECYCLE_ACTORS, AuditOptions
from ..db.urls import Database
from ..machine.builtin import LIFECYCLE
from ..machine.model import Machine
from ..spec.errors import CannotCheck, did_you_mean
from .judging.stays import StayLimits
from .model.history import Instant
from .model.stages import StageMap
from .model.states import StateNames
from .reading.layout import Layout
from .reading.times import any_instant
from .reading.values import plain_word


@dataclass(frozen=True)
class AuditJob:
    database: Database  # exports stand where a SQLite file would
    options: AuditOptions
    machines: Mapping[str, Machine] = field(default_factory=dict)  # by history, plan or project
    ignored: Collection[str] = ()  # rules whose findings the caller will drop

    def __post_init__(self) -> None:
        options = self.options
        known = [*LIFECYCLE, *options.histories]
        for key, table in {"machines": options.machines, "actors": options.actors}.items():
            for name in table if isinstance(table, dict) else ():
                if name not in known:
                    problem = f"{name!r} is not plan, project or a key of `histories`"
                    raise _unknown(key, problem, name, known)
        if options.tables.plans or options.tables.transitions:
            for name in sorted(LIFECYCLE.keys() & options.histories):
                raise CannotCheck(
                    f"tool.plangate.audit: both `tables` and `histories` give {name}s"
                )

    def since(self) -> Instant | None:
        since = self.options.since
        try:
            return None if since is None else any_instant(since)
        except ValueError:
            raise CannotCheck(f"since: {since!r} is not a time such as 2026-03-01T09:00Z") from None

    def stages_of(self, kind: str) -> StageMap:
        statuses, own = dict(self.options.statuses)[kind], self.machines.get(kind)
        for word in statuses if own else ():
            if own and own.state(word) is None:
                raise _unknown(
                    f"statuses.{kind}", f"its machine has no state {word!r}", word, own.states
                )
        return StageMap(kind, statuses, own)

    def states_of(self, history: str) -> StateNames:
        own = self.machines.get(history)
        if history in LIFECYCLE and (own is None or dict(self.options.statuses)[history]):
            return self.stages_of(history)
        return StateNames(history, own)

    def lifecycle_actors(self, kind: str) -> tuple[str, ...]:
        usual, actors = LIFECYCLE_ACTORS if kind == "plan" else (), self.options.actors
        if isinstance(actors, dict):
            return _lowered(actors.get(kind, usual))
        return _lowered(usual and (actors or usual))

    def actors_of(self, history: str, layout: Layout) -> tuple[str, ...]:
        """A plain list is for the lifecycle's plans, or else for each history that has an actor."""
        actors = self.options.actors or ()
        with_actor = [name for name, each in layout.histories.items() if "actor" in each.columns]
        if isinstance(actors, dict):
            actors = actors.get(history, ())
        elif layout.transitions or (with_actor and history not in with_actor):
            actors = ()
        if actors and history not in with_actor:
            lacking = f"{layout.histories[history].label} has no column actor"
            raise CannotCheck(f"tool.plangate.audit.actors: {lacking} to hold to them")
        return _lowered(actors)

    def limits(self, machines: Mapping[str, StateNames]) -> dict[str, StayLimits]:
        """A key of `stuck-after` names a machine, or else a state of any."""
        given = self.options.stuck_after
        limits: dict[str, dict[str, float]] = {name: {} for name in machines}

        def limit(names: Collection[str], word: str, seconds: float) -> None:
            states = {name: machines[name].state(word) if word else "" for name in names}
            found = [name for name in names if not word or machines[name].knows(states[name])]
            if not found:
                known = [state for name in names for state in machines[name].machine.states]
                problem = f"there is no machine or state {word!r}"
                raise _unknown("stuck-after", problem, word, [*machines, *known])
            for name in found:
                limits[name][states[name]] = seconds or inf

        for key, value in given.items() if isinstance(given, dict) else [("", given)]:
            if isinstance(value, dict):
                if key not in machines:
                    raise _unknown("stuck-after", f"there is no machine {key!r}", key, machines)
                for state, seconds in value.items():
                    limit([key], state, seconds)
            elif value is not None and key in machines:
                limit([key], "", value)
            elif value is not None:
                limit(machines, key, value)
        return dict(limits)


def _lowered(words: Collection[str]) -> tuple[str, ...]:
    return tuple(plain_word(word).lower() for word in words)


def _unknown(key: str, problem: str, word: str, known: Collection[str]) -> CannotCheck:
    return CannotCheck(f"tool.plangate.audit.{key}: {problem}{did_you_mean(word, known)}")
