"""Finds pairs of steps that touch one thing and have no path between them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...sql.catalog import EVERY_COLUMN, TEMPORARY, EntryPart, Name
from ...sql.footprint import PASSIVE, ROW_CHANGES, STRUCTURAL, Access, Action, LockMode
from .analysis import Analysed

QUIET = {*PASSIVE, Action.ANNOTATES}
_LOSES = {Action.REMOVES, Action.REPLACES, Action.DELETES}
_Accesses = tuple[Access, Access]


class _Touch(NamedTuple):
    access: Access
    is_direct: bool  # the step names the thing itself
    lock: LockMode  # the step's strongest on that thing


@dataclass(slots=True)
class _Ledger:
    """The steps so far that touched one thing."""

    everyone: int = 0
    changers: int = 0
    makers: int = 0
    by_touch: dict[_Touch, int] = field(default_factory=dict)

    def enter(self, at: int, touches: Sequence[_Touch]) -> None:
        bit = 1 << at
        self.everyone |= bit
        for touch in touches:
            self.by_touch[touch] = self.by_touch.get(touch, 0) | bit
            if touch.access.action not in QUIET:
                self.changers |= bit
            if touch.access.action == Action.MAKES:
                self.makers |= bit


@dataclass(frozen=True, slots=True)
class Pair:
    """Two accesses to one thing, by the steps at `earlier` and `later`."""

    earlier: int
    later: int
    feeds: _Accesses | None  # the earlier makes or fills what the later needs
    clashes: _Accesses | None


def unordered_pairs(
    steps: Sequence[Analysed],
    parents: Sequence[Sequence[int]],
    ancestors: Sequence[int],
    explained: Collection[tuple[int, Name]] = (),
) -> Iterator[Pair]:
    """Each pair is taken as repaired once it is found, so one forgotten edge is one pair."""
    ledgers = defaultdict[Name, _Ledger](_Ledger)
    # Ancestors, with the edges that data flow proves; and with those that settle conflicts too.
    fed, ordered = list(ancestors), list(ancestors)
    for step in steps:
        at, own = step.at, _by_name(step, explained)
        for parent in parents[at]:
            fed[at] |= fed[parent]
            ordered[at] |= ordered[parent]
        feeders = rivals = 0
        for name, touches in own.items():
            feeding, clashing = _unordered_with(step, touches, ledgers[name], fed[at])
            feeders, rivals = feeders | feeding, rivals | clashing
            ledgers[name].enter(at, touches)
        while pending := feeders & ~fed[at] or rivals & ~ordered[at]:
            earlier = pending.bit_length() - 1
            feeds, clashes = _most_telling(_touches(steps[earlier]), own)
            ordered[at] |= ordered[earlier] | 1 << earlier
            if is_feeder := feeders >> earlier & 1:
                fed[at] |= fed[earlier] | 1 << earlier
            yield Pair(earlier, at, feeds if is_feeder else None, clashes)


def _touches(step: Analysed) -> list[_Touch]:
    accesses, locks = step.footprint.accesses, step.footprint.locks
    return [
        _Touch(access, accesses.get(access, True), locks.get(access.name) or LockMode.ACCESS_SHARE)
        for access in step.footprint.ordered_accesses()
    ]


def _by_name(step: Analysed, explained: Collection[tuple[int, Name]]) -> dict[Name, list[_Touch]]:
    own: dict[Name, list[_Touch]] = {}
    for touch in _touches(step):
        name = touch.access.name
        is_private = name.schema == TEMPORARY and name in step.footprint.made
        if not is_private and (step.at, name) not in explained:
            own.setdefault(name, []).append(touch)
    return own


def _unordered_with(
    step: Analysed, touches: Sequence[_Touch], ledger: _Ledger, before: int
) -> tuple[int, int]:
    """Among the steps not in `before`: those that feed this one, and those that clash with it."""
    name, actions = touches[0].access.name, {touch.access.action for touch in touches}
    if not (ledger.changers if actions <= QUIET else ledger.everyone) & ~before:
        return 0, 0
    # Several steps may each make sure of a schema or an extension. Any one of them will do.
    is_shared = name.kind in ("schema", "extension", "type", "role")
    is_there = (name, None) in step.footprint.ensured or ledger.makers & before
    if is_shared and is_there and Action.REMOVES not in actions:
        before |= ledger.makers if Action.MAKES not in actions else ledger.everyone
    feeders = rivals = 0
    for other, mask in ledger.by_touch.items():
        for touch in touches if mask & ~before else ():
            if _feeds(other.access, touch.access):
                feeders |= mask
            if _clashes(other, touch):
                rivals |= mask
    return feeders & ~before, rivals & ~before


def _most_telling(
    earlier: list[_Touch], later: dict[Name, list[_Touch]]
) -> tuple[_Accesses | None, _Accesses | None]:
    """Of all that two steps share: how the one feeds the other, and how they clash."""
    both = [(a, b) for a in earlier for b in later.get(a.access.name, ())]
    feeding = [(a.access, b.access) for a, b in both if _feeds(a.access, b.access)]
    clashing = [(a.access, b.access) for a, b in both if _clashes(a, b)]
    feeds = min(feeding, key=lambda pair: pair[0].action != Action.MAKES, default=None)
    if feeds and feeds[0].action == Action.MAKES:  # the order is plain, and needs no second word
        clashing = [(a, b) for a, b in clashing if {a.action, b.action} & _LOSES]
    return feeds, max(clashing, key=lambda pair: sum(map(_weight, pair)), default=None)


def _weight(access: Access) -> int:
    weight = 4 if access.action == Action.REMOVES else 0
    return weight + (0 if access.action in QUIET else 2) + (1 if access.part else 0)


def _overlap(changed: EntryPart | None, used: EntryPart | None) -> bool:
    if changed in (None, EVERY_COLUMN, used):
        return True
    return used == EVERY_COLUMN and changed is not None and changed.kind == "column"


def _feeds(earlier: Access, later: Access) -> bool:
    if earlier.action == Action.MAKES:
        remakes = later.action == Action.MAKES and later.part == earlier.part
        return _overlap(earlier.part, later.part) and not remakes
    fills = earlier.action in ROW_CHANGES and later.action == Action.READS
    return fills and _overlap(earlier.part, later.part)


def _clashes(first: _Touch, second: _Touch) -> bool:
    earlier, later = first.access, second.access
    if earlier.action not in QUIET and later.action not in QUIET:
        if earlier.action == later.action == Action.INDEXES:
            return not first.lock == second.lock == LockMode.SHARE
        # Two triggers may append to one log.
        are_inserts = earlier.action == later.action == Action.INSERTS
        return first.is_direct or second.is_direct or not are_inserts
    change, use = (later, earlier) if earlier.action in QUIET else (earlier, later)
    if change.action in QUIET or not _overlap(change.part, use.part):
        return False
    if change.action == Action.ALTERS and change.part is None:
        lock = second.lock if change is later else first.lock
        return use.action == Action.READS and lock == LockMode.ACCESS_EXCLUSIVE
    if change.action in STRUCTURAL:
        return change is later or change.action != Action.MAKES
    is_racing = change is later or change.action in _LOSES
    return change.action in ROW_CHANGES and use.action == Action.READS and is_racing
