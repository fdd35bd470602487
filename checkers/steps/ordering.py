"""Rules about pairs of steps that touch one thing and have no path between them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from .analysis import Analysed
from .graph import Fault, Graph
from .sql.catalog import EVERY_COLUMN, TEMPORARY, Name, Part, describe
from .sql.footprint import PASSIVE, ROW_CHANGES, STRUCTURAL, Access, Action, Lock

_QUIET = {*PASSIVE, Action.ANNOTATES}
_LOSES = {Action.REMOVES, Action.REPLACES, Action.DELETES}


@dataclass(slots=True)
class _Ledger:
    """The steps so far that touched one thing."""

    everyone: int = 0
    changers: int = 0
    by_access: dict[tuple[Access, bool, Lock], int] = field(default_factory=dict)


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
    before = list(ancestors)
    for step in steps:
        at, footprint = step.at, step.footprint
        for parent in parents[at]:
            before[at] |= before[parent]
        own: dict[Name, list[Access]] = {}
        for access in footprint.ordered_accesses():
            is_private = access.name.schema == TEMPORARY and access.name in footprint.made
            if not is_private and (at, access.name) not in explained:
                own.setdefault(access.name, []).append(access)
        rivals = 0
        for name, accesses in own.items():
            rivals |= _rivals(step, accesses, ledgers.setdefault(name, _Ledger()), before[at])
        while rivals:
            earlier = rivals.bit_length() - 1
            yield _pair(steps[earlier], step, own)
            before[at] |= before[earlier] | 1 << earlier
            rivals &= ~before[at]
        for name, accesses in own.items():
            ledger, bit = ledgers[name], 1 << at
            ledger.everyone |= bit
            for access in accesses:
                key = (access, *_manner(step, access))
                ledger.by_access[key] = ledger.by_access.get(key, 0) | bit
                if access.action not in _QUIET:
                    ledger.changers |= bit


def _manner(step: Analysed, access: Access) -> tuple[bool, Lock]:
    footprint = step.footprint
    return footprint.accesses.get(access, True), footprint.locks.get(access.name, Lock.ACCESS_SHARE)


def _rivals(step: Analysed, accesses: Sequence[Access], ledger: _Ledger, before: int) -> int:
    changes = any(access.action not in _QUIET for access in accesses)
    if not (ledger.everyone if changes else ledger.changers) & ~before:
        return 0
    name, found = accesses[0].name, 0
    if name.kind not in ("relation", "file") and Action.REMOVES not in (a.action for a in accesses):
        # Several steps may each make sure of a schema or an extension. Any one of them will do.
        if (name, None) in step.footprint.ensured and name.kind != "function":
            return 0
        makers = [m for (a, *_), m in ledger.by_access.items() if a.action == Action.MAKES]
        if name.kind != "function" and any(mask & before for mask in makers):
            before |= sum(makers[:1])
    for (other, *manner), mask in ledger.by_access.items():
        if mask & ~before & ~found and any(
            _feeds(other, access) or _clashes(other, access, tuple(manner), _manner(step, access))
            for access in accesses
        ):
            found |= mask
    return found & ~before


def _pair(earlier: Analysed, later: Analysed, own: dict[Name, list[Access]]) -> Pair:
    both = [(a, b) for a in earlier.footprint.ordered_accesses() for b in own.get(a.name, ())]
    feeding = [pair for pair in both if _feeds(*pair)]
    clashing = [(a, b) for a, b in both if _clashes(a, b, _manner(earlier, a), _manner(later, b))]
    feeds = min(feeding, key=lambda pair: pair[0].action != Action.MAKES, default=None)
    if (
        feeds and feeds[0].action == Action.MAKES
    ):  # then the order is plain, and needs no second word
        clashing = [(a, b) for a, b in clashing if Action.REMOVES in (a.action, b.action)]
    clashes = max(clashing, key=lambda pair: sum(_weight(each) for each in pair), default=None)
    return Pair(earlier.at, later.at, feeds, clashes)


def _weight(access: Access) -> int:
    return (
        4 * (access.action == Action.REMOVES)
        + 2 * (access.action not in _QUIET)
        + bool(access.part)
    )


def _overlap(changed: Part | None, used: Part | None) -> bool:
    if changed in (None, EVERY_COLUMN, used):
        return True
    return used == EVERY_COLUMN and changed is not None and changed.kind == "column"


def _feeds(earlier: Access, later: Access) -> bool:
    if earlier.action == Action.MAKES:
        remakes = later.action == Action.MAKES and later.part == earlier.part
        return _overlap(earlier.part, later.part) and not remakes
    fills = earlier.action in ROW_CHANGES and later.action == Action.READS
    return fills and _overlap(earlier.part, later.part)


def _clashes(earlier: Access, later: Access, *manners: tuple[object, ...]) -> bool:
    (first_direct, first_lock), (second_direct, second_lock) = manners
    if earlier.action not in _QUIET and later.action not in _QUIET:
        if earlier.action == later.action == Action.INDEXES:
            return not first_lock == second_lock == Lock.SHARE
        # Two triggers may append to one log.
        return (
            bool(first_direct or second_direct)
            or not earlier.action == later.action == Action.INSERTS
        )
    change, use = (later, earlier) if earlier.action in _QUIET else (earlier, later)
    if change.action in _QUIET or not _overlap(change.part, use.part):
        return False
    if change.action == Action.ALTERS and change.part is None:
        lock = second_lock if change is later else first_lock
        return use.action == Action.READS and lock == Lock.ACCESS_EXCLUSIVE
    if change.action in STRUCTURAL:
        return change is later or change.action != Action.MAKES
    is_racing = change is later or change.action in _LOSES
    return change.action in ROW_CHANGES and use.action == Action.READS and is_racing


def ordering_faults(
    steps: Sequence[Analysed], graph: Graph, explained: Collection[tuple[int, Name]], dialect: str
) -> Iterator[Fault]:
    for pair in unordered_pairs(steps, graph.parents, graph.ancestors, explained):
        first, second = graph.name(pair.earlier), graph.name(pair.later)
        repair, key = graph.add_edge_advice(pair.later, pair.earlier), ("depends_on",)
        if pair.feeds:
            given, _ = pair.feeds
            outcome = "fail" if given.action == Action.MAKES else "see the old rows, with no error"
            message = (
                f"{second} needs {describe(given.name, given.part)}, which {first} {given.action}, "
                f"but does not wait for it: it can start first and {outcome}"
            )
            yield Fault("missing-dependency", pair.later, key, message, repair, pair.earlier, True)
        if pair.clashes:
            one, other = pair.clashes
            message = (
                f"{first} {one} and {second} {other}, and neither waits for the other: "
                f"{_outcome(steps[pair.earlier], steps[pair.later], pair.clashes, dialect)}"
            )
            if one.action == Action.REMOVES and other.action != Action.MAKES and not pair.feeds:
                repair = f"move {second} before {first}, and make {first} depend on it"
            # A path between them could come from a cycle or a later parent; the higher id is named.
            at = max(pair.earlier, pair.later, key=graph.ranks.__getitem__)
            yield Fault(
                "unordered-conflict", at, key, message, repair, pair.earlier + pair.later - at
            )


def _outcome(
    first: Analysed, second: Analysed, accesses: tuple[Access, Access], dialect: str
) -> str:
    name, actions = accesses[0].name, {access.action for access in accesses}
    result = "the result depends on which runs first"
    if Action.REMOVES in actions:
        result = "if the removal comes first, the other step fails"
    elif Action.INDEXES in actions:
        result = "one can time out behind the other"
    if name.kind != "relation" or not (first.step.sql and second.step.sql):
        return result
    held, wanted = first.footprint.locks[name], second.footprint.locks[name]
    if dialect == "postgres" and held.blocks(wanted):
        waiter, holder = f"step {second.step.n}", f"step {first.step.n}"
        return f"{result}; {waiter}'s {wanted} lock waits on {holder}'s {held} lock"
    if dialect == "sqlite" and not actions & _QUIET:
        return f"{result}; one waits on the other's write lock on the whole database"
    if dialect == "mysql" and actions & (STRUCTURAL | {Action.INDEXES, Action.REPLACES}):
        return f"{result}; the change waits on the other's metadata lock"
    if dialect in ("postgres", "mysql") and actions <= {Action.UPDATES, Action.DELETES}:
        return f"{result}; each waits on the other's row locks, and they can deadlock"
    return result
