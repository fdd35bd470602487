"""The rule `stuck`: how long entities have stayed in a live state, by the log's own clock."""

import re
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from ...core.registry import Registry
from ...core.results import Breach, Result
from ...core.words import counted
from ..model.history import UNREADABLE, History, Instant
from ..model.states import StateNames
from ..reading.times import shown, shown_span

_FEWEST_PEERS = 5
_SHORTEST_WORTH_TELLING = 300  # seconds
_SHORTEST_PARKING = 86_400  # the lifecycle's plans may park, and wait for a person
_ALL_TIMED, _THEN_ONE_IN = 4_000, 16  # histories
# Work rests in such a state, though a retry may take it out again.
_SOUNDS_ENDED = re.compile(
    r"(?<![a-z])(FAIL(ED|URE)?|ERROR(ED)?|CRASHED|DEAD|CANCELL?ED|ABORTED|KILLED|STOPPED|REVOKED"
    r"|EXPIRED|TIMED?[\W_]?OUT|REJECTED|SKIPPED|DISCARDED|ARCHIVED|DELETED|CLOSED)$",
    re.IGNORECASE,
)

# Seconds by state, and under "" for every other live one. Infinity switches the rule off.
StayLimits = Mapping[str, float]


class Overrun(Breach):
    """A stay past a configured limit, which is an error."""


class Allowance(NamedTuple):
    seconds: float
    peers: int = 0  # the stays that it was learnt from; none if it is configured
    longest: float = 0


class Stay(NamedTuple):
    """One that has not ended."""

    id: str
    state: str
    entered: Instant
    clock: Instant
    allowance: Allowance


on_stay: Registry[Callable[[Stay], Result]] = Registry()


@on_stay("stuck")
def stuck(stay: Stay) -> Result:
    _, state, entered, clock, (seconds, peers, longest) = stay
    if clock - entered <= seconds:
        return True
    happened = f"has been {state} for {shown_span(clock - entered)}, as of {shown(clock)}"
    if not peers:
        return Overrun(f"it leaves {state} within {shown_span(seconds)}", happened)
    return Breach(
        f"of {counted(peers, 'other stay')}, a long one took {shown_span(longest)}", happened
    )


class Stays:
    """The stays of one machine's entities."""

    def __init__(self, states: StateNames, limits: StayLimits) -> None:
        self._states, self._limits = states, limits
        self._ended: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._open: dict[str, list[tuple[Instant, str]]] = defaultdict(list)
        self._is_live: dict[str, bool] = {}
        self._today, self._latest, self._future = time.time(), 0.0, array("d")
        self._histories = self._timed = 0

    def add(self, history: History, entries: Sequence[tuple[int, str]]) -> None:
        rows, (at, state) = history.hops, entries[-1]
        if (latest := rows[-1].time or 0) > self._today:
            self._future.append(latest)
        elif latest > self._latest:
            self._latest = latest
        self._histories += 1
        if self._histories <= _ALL_TIMED or self._histories % _THEN_ONE_IN == 0:
            self._timed += 1
            for (first, stayed_in), (following, _) in pairwise(entries):
                if (began := rows[first].time) and (ended := rows[following].time):
                    self._ended[stayed_in].append(ended - began)
        if (is_live := self._is_live.get(state)) is None:
            is_live = self._is_live[state] = self._may_be_live(state)
        is_known = is_live and history.status in (None, state)
        if is_known and (entered := rows[at].time) and all(row.time for row in rows):
            self._open[state].append((entered, history.id))

    def _may_be_live(self, state: str) -> bool:
        states = self._states
        has_ended = states.is_done(state) or states.is_terminal(state)
        is_state = state != UNREADABLE and (states.knows(state) or not states.own)
        return state in self._limits or (
            is_state and not (has_ended or _SOUNDS_ENDED.search(state))
        )

    def open(self) -> Iterator[Stay]:
        """Those that there is a measure for."""
        # One or two rows from the future are a broken clock's, and do not set the log's.
        clock = nlargest(3, self._future)[-1] if len(self._future) > 2 else self._latest
        for state, waiting in self._open.items():
            limit = self._limits.get(state) or self._limits.get("")
            if allowance := Allowance(limit) if limit else self._learnt(state, clock):
                yield from (Stay(key, state, since, clock, allowance) for since, key in waiting)

    def _learnt(self, state: str, clock: Instant) -> Allowance | None:
        spans = sorted(self._ended[state])
        if len(spans) < _FEWEST_PEERS:
            return None
        usual, longest = spans[len(spans) * 9 // 10], spans[-1 - len(spans) // 1_000]
        may_park = self._states.machine.done and not self._states.own
        shortest = _SHORTEST_PARKING if may_park else _SHORTEST_WORTH_TELLING
        seconds = max(10 * usual, 3 * longest, shortest)
        overdue = sum(clock - since > seconds for since, _ in self._open[state])
        left = len(spans) * self._histories / self._timed
        # Where as many stay as leave, staying is what entities do.
        return Allowance(seconds, len(spans), longest) if overdue < left else None
