"""Finds pairs of steps that touch one thing and have no path between them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...sql.catalog import EVERY_COLUMN, TEMPORARY, EntryPart, Name
from ...sql.footprint import PASSIVE, ROW_CHANGES, STRUCTURAL, Access, Action, Lock
from .analysis import Analysed

QUIET = {*PASSIVE, Action.ANNOTATES}
_LOSES = {Action.REMOVES, Action.REPLACES, Action.DELETES}
_Manner = tuple[bool, Lock]  # whether the step names the thing itself, and its strongest lock on it


@dataclass(slots=True)
class _Ledger:
    """The steps so far that touched one thing."""

    everyone: int = 0
    changers: int = 0
    makers: int = 0
    by_access: dict[tuple[Access, _Manner], int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Pair:
    """Two accesses to one thing, by the steps at `earlier` and `later`."""

    earlier: int
    later: int
    feeds: tuple[Access, Access] | None  # the earlier makes or fills what the later needs
    clashes: tuple[Access, Access] | None


def unordered_pairs(
    steps: Sequence[Analysed],
    parents: Sequence[Sequence[int]],
    ancestors: Sequence[int],
    explained: Collection[tuple[int, Name]] = (),
) -> Iterator[Pair]:
    """Each pair is taken as repaired once it is found, so one forgotten edge is one pair."""
    ledgers: dict[Name, _Ledger] = {}
    # Ancestors, with the edges that data flow proves; and with those that settle conflicts too.
    fed, ordered = list(ancestors), list(ancestors)
    for step in steps:
        at, own = step.at, _by_name(step, explained)
        for parent in parents[at]:
            fed[at] |= fed[parent]
            ordered[at] |= ordered[parent]
        feeders = rivals = 0
        for name, accesses in own.items():
            ledger = ledgers.setdefault(name, _Ledger())
            feeding, clashing = _unordered_with(step, accesses, ledger, fed[at])
            feeders, rivals = feeders | feeding, rivals | clashing
            _enter(step, accesses, ledger)
        while pending := feeders & ~fed[at] or rivals & ~ordered[at]:
            earlier = pending.bit_length() - 1
            pair = _pair(steps[earlier], step, own)
            yield pair if feeders >> earlier & 1 else replace(pair, feeds=None)
            ordered[at] |= ordered[earlier] | 1 << earlier
            if feeders >> earlier & 1:
                fed[at] |= fed[earlier] | 1 << earlier


def _by_name(step: Analysed, explained: Collection[tuple[int, Name]]) -> dict[Name, list[Access]]:
    own: dict[Name, list[Access]] = {}
    for access in step.footprint.ordered_accesses():
        is_private = access.name.schema == TEMPORARY and access.name in step.footprint.made
        if not is_private and (step.at, access.name) not in explained:
            own.setdefault(access.name, []).append(access)
    return own


def _manner(step: Analysed, access: Access) -> _Manner:
    footprint = step.footprint
    return footprint.accesses.get(access, True), footprint.locks.get(access.name, Lock.ACCESS_SHARE)


def _enter(step: Analysed, accesses: Sequence[Access], ledger: _Ledger) -> None:
    bit = 1 << step.at
    ledger.everyone |= bit
    for access in accesses:
        key = (access, _manner(step, access))
        ledger.by_access[key] = ledger.by_access.get(key, 0) | bit
        if access.action not in QUIET:
            ledger.changers |= bit
        if access.action == Action.MAKES:
            ledger.makers |= bit


def _unordered_with(
    step: Analysed, accesses: Sequence[Access], ledger: _Ledger, before: int
) -> tuple[int, int]:
    """Among the steps not in `before`: those that feed this one, and those that clash with it."""
    name, actions = accesses[0].name, {access.action for access in accesses}
    if not (ledger.changers if actions <= QUIET else ledger.everyone) & ~before:
        return 0, 0
    # Several steps may each make sure of a schema or an extension. Any one of them will do.
    is_shared = name.kind in ("schema", "extension", "type", "role")
    is_there = (name, None) in step.footprint.ensured or ledger.makers & before
    if is_shared and is_there and Action.REMOVES not in actions:
        before |= ledger.makers if Action.MAKES not in actions else ledger.everyone
    feeders = rivals = 0
    for (other, manner), mask in ledger.by_access.items():
        for access in accesses if mask & ~before else ():
            if _feeds(other, access):
                feeders |= mask
            if _clashes(other, access, manner, _manner(step, access)):
                rivals |= mask
    return feeders & ~before, rivals & ~before


def _pair(earlier: Analysed, later: Analysed, own: dict[Name, list[Access]]) -> Pair:
    both = [(a, b) for a in earlier.footprint.ordered_accesses() for b in own.get(a.name, ())]
    feeding = [pair for pair in both if _feeds(*pair)]
    clashing = [(a, b) for a, b in both if _clashes(a, b, _manner(earlier, a), _manner(later, b))]
    feeds = min(feeding, key=lambda pair: pair[0].action != Action.MAKES, default=None)
    if feeds and feeds[0].action == Action.MAKES:  # the order is plain, and needs no second word
        clashing = [(a, b) for a, b in clashing if {a.action, b.action} & _LOSES]
    clashes = max(clashing, key=lambda pair: sum(_weight(each) for each in pair), default=None)
    return Pair(earlier.at, later.at, feeds, clashes)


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


def _clashes(earlier: Access, later: Access, *manners: _Manner) -> bool:
    (first_direct, first_lock), (second_direct, second_lock) = manners
    if earlier.action not in QUIET and later.action not in QUIET:
        if earlier.action == later.action == Action.INDEXES:
            return not first_lock == second_lock == Lock.SHARE
        # Two triggers may append to one log.
        are_inserts = earlier.action == later.action == Action.INSERTS
        return first_direct or second_direct or not are_inserts
    change, use = (later, earlier) if earlier.action in QUIET else (earlier, later)
    if change.action in QUIET or not _overlap(change.part, use.part):
        return False
    if change.action == Action.ALTERS and change.part is None:
        lock = second_lock if change is later else first_lock
        return use.action == Action.READS and lock == Lock.ACCESS_EXCLUSIVE
    if change.action in STRUCTURAL:
        return change is later or change.action != Action.MAKES
    is_racing = change is later or change.action in _LOSES
    return change.action in ROW_CHANGES and use.action == Action.READS and is_racing
