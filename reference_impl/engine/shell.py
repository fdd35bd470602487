"""The shell round the pure core: load, decide, settle, save."""

import logging
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ...spec.commands import Settings
from ...spec.lifecycle import Collaborator, PlanStatus
from ...spec.profiles import Profile, Subsystem
from .model import Initiative, Refused
from .policy import Limits, Policy
from .rollup import settle
from .standing import parked
from .store import Conflict, Store
from .workspace import folder_of

MOST_TRIES = 100
SUBSYSTEMS: tuple[Collaborator | Subsystem, ...] = (*Collaborator, *Subsystem)

Decide = Callable[[Initiative], Initiative]

log = logging.getLogger(__package__)


class Memory(Protocol):
    def capture(self, key: str, initiative: Initiative) -> None:
        """Keep a delivered initiative's lessons. After a crash or a race a key can come again."""


def _log_parked(name: str, why: str) -> None:
    log.warning("initiative %r is parked: %s", name, why)


class Shell:
    def __init__(
        self,
        store: Store,
        *,
        workspaces: str | os.PathLike[str] | None = None,
        settings: Settings | None = None,
        wired: Iterable[Collaborator | Subsystem] = SUBSYSTEMS,
        profiles: Iterable[Profile] = Profile,
        limits: Limits | None = None,
        memory: Memory | None = None,
        clock: Callable[[], float] = time.time,
        warn: Callable[[str, str], None] = _log_parked,
    ) -> None:
        self._store, self._memory, self._clock, self._warn = store, memory, clock, warn
        self._workspaces = None if workspaces is None else Path(workspaces).absolute()
        self.policy = Policy(
            settings or Settings(),
            frozenset(map(_subsystem, wired)),
            frozenset(map(Profile, profiles)),
            limits or Limits(),
        )

    def initiative(self, name: str) -> Initiative:
        initiative = self._store.load(name)
        if initiative is None:
            raise Refused(f"there is no initiative {name!r}")
        return initiative

    def workspace(self, name: str) -> Path:
        """The initiative's own folder, made if need be, in which its workers write."""
        if self._workspaces is None:
            raise Refused("the gate and the judge need a folder: Engine(store, workspaces=...)")
        folder = folder_of(self._workspaces, name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def recompute(self) -> None:
        """One pass over every initiative. Call it on start-up, and then every so often."""
        warns = Profile.DISPOSITIONS in self.policy.profiles
        for name in self._store.names():
            initiative = self._settled(name)
            if warns and (why := parked(initiative, self.policy)):
                self._warn(name, why)

    def configure(self, settings: Settings) -> None:
        self._adopt(replace(self.policy, settings=settings))

    def wire(self, collaborator: Collaborator | Subsystem) -> None:
        self._adopt(replace(self.policy, wired=self.policy.wired | {_subsystem(collaborator)}))

    def planner_available(self, available: bool) -> None:
        """While the planner is away, stalls that it would take wait for it."""
        self.policy.require(Profile.DISPOSITIONS)
        self._adopt(replace(self.policy, planner_available=available))

    def use_memory(self, memory: Memory | None) -> None:
        """Replace the store that retrospectives go to. The old one is never written again."""
        self._memory = memory
        self.recompute()

    def liveness(self) -> dict[Collaborator | Subsystem, bool]:
        """Each collaborator's own probe. None borrows another's."""
        return {each: self._is_live(each) for each in SUBSYSTEMS}

    def _is_live(self, collaborator: Collaborator | Subsystem) -> bool:
        if isinstance(collaborator, Subsystem) and Profile.SUBSYSTEMS not in self.policy.profiles:
            return False
        has_needs = collaborator != Subsystem.RETRO or self._memory is not None
        return has_needs and collaborator in self.policy.wired

    def _adopt(self, policy: Policy) -> None:
        self.policy = policy
        self.recompute()

    def _event(self, name: str, plan: int, decide: Decide) -> Initiative:
        return self._change(name, on(plan, lambda it: self._settle(decide(it))))

    def _settled(self, name: str) -> Initiative:
        return self._capture_retro(self._change(name, self._settle))

    def _settle(self, initiative: Initiative) -> Initiative:
        return settle(initiative, self.policy, self._clock())

    def _capture_retro(self, initiative: Initiative) -> Initiative:
        due = initiative.plan.status == PlanStatus.COMPLETED and not initiative.retro_captured
        if not (due and self._memory is not None and self._is_live(Subsystem.RETRO)):
            return initiative
        try:
            self._memory.capture(f"retro:{initiative.name}/{len(initiative.plans) - 1}", initiative)
        except Exception:
            log.exception("the retrospective of %r waits for the next pass", initiative.name)
            return initiative
        return self._change(initiative.name, lambda it: replace(it, retro_captured=True))

    def _change(self, name: str, decide: Decide) -> Initiative:
        for _ in range(MOST_TRIES):
            before = self.initiative(name)
            after = decide(before)
            if after is before:
                return before
            after = replace(after, revision=before.revision + 1)
            try:
                self._store.save(before, after)
            except Conflict:
                continue
            return after
        raise Conflict(f"lost {MOST_TRIES} races in a row for initiative {name!r}")


def on(plan: int, decide: Decide) -> Decide:
    """Earlier plans are terminal and have nothing open, so only the last takes events."""

    def guarded(initiative: Initiative) -> Initiative:
        if plan != len(initiative.plans) - 1:
            raise Refused(f"plan {plan} is not the initiative's last")
        return decide(initiative)

    return guarded


def _subsystem(name: str) -> Collaborator | Subsystem:
    return Subsystem(name) if name in list(Subsystem) else Collaborator(name)
