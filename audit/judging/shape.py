"""A history in order, cut down to what the rules on hops and rounds depend on.

Ids, times and texts are gone, so most histories share a few shapes and each is judged once.
"""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import Any

from msgspec import Struct

from ...machine.verdicts import falls_short
from ..model.history import History, Move, StoredReport
from ..model.states import StateNames

LONGEST_REMEMBERED = 64  # rows

_MOVE, _TIME, _SEQ = attrgetter("move"), attrgetter("time"), attrgetter("seq")
_SEQ_AND_TIME = attrgetter("seq", "time")
_OUTCOME = itemgetter("outcome")
_SEQ_AND_MOVE, _TIME_AND_MOVE = attrgetter("seq", "move"), attrgetter("time", "move")


class Filed(Struct, frozen=True, gc=False):
    """A report. Equal times leave open how many hops came before it."""

    falls_short: bool
    round: int | None
    earliest: int
    latest: int


class Shape(Struct, frozen=True, gc=False):
    moves: tuple[Move, ...]
    ties: tuple[int, ...]  # the hops that may have come before the one before them
    shared_seqs: tuple[tuple[int, int], ...] = ()  # those of them that have a seq, with it
    reports: tuple[Filed, ...] = ()
    status: str | None = None
    has_criteria: bool = True

    def is_short(self) -> bool:
        """Whether what is found of it is small enough to be remembered."""
        return len(self.moves) + len(self.reports) <= LONGEST_REMEMBERED


def log_shape(history: History) -> tuple[Shape, bool]:
    """As `shape_of`, for a plain log. Rows of one time stay in their stored order."""
    rows = history.hops
    has_seq, has_time = None not in map(_SEQ, rows), None not in map(_TIME, rows)
    order = (_SEQ_AND_TIME if has_time else _SEQ) if has_seq else _TIME if has_time else _nothing
    keys: list[Any] = list(map(order, rows))
    if keys == sorted(set(keys)):
        return Shape(tuple(map(_MOVE, rows)), ()), False
    if keys[0] > keys[-1] and keys == sorted(keys, reverse=True):
        rows.reverse()  # the newest is stored first
    rows.sort(key=order)
    keys.sort()
    ties = tuple([at for at in range(1, len(keys)) if keys[at - 1] == keys[at]])
    moves = tuple(map(_MOVE, rows))
    is_open = any(moves[at - 1].target != moves[at].target for at in ties)
    return Shape(moves, ties), is_open and not any(move.source for move in moves)


def _nothing(_: object) -> int:
    return 0


def shape_of(history: History, states: StateNames) -> tuple[Shape, bool]:
    """Sorts the history's rows. Also says whether equal times left their order open."""
    hops = history.hops
    keys: list[Any] = list(map(_SEQ, hops))
    by_seq = None not in keys
    if not by_seq:
        keys = list(map(_TIME, hops))
    ties: tuple[int, ...] = ()
    if None in keys:  # a malformed time could be any
        hops.sort(key=_MOVE)
        keys, ties = [], tuple(range(1, len(hops)))
    elif keys != sorted(distinct := set(keys)):
        hops.sort(key=_SEQ_AND_MOVE if by_seq else _TIME_AND_MOVE)
        keys.sort()
        if len(distinct) < len(keys):
            ties = tuple([at for at in range(1, len(keys)) if keys[at - 1] == keys[at]])
    is_open, filed = bool(ties) and not by_seq, []
    if history.reports:
        windows = _windows(history, keys if by_seq else None, states)
        floor = 0
        for at, report in enumerate(history.reports):
            earliest, latest = windows[at]
            floor = max(floor, earliest)
            is_open = is_open or floor < latest
            short = falls_short(map(_OUTCOME, report.verdicts or ()))
            filed.append(Filed(short, report.round, floor, max(floor, latest)))
    moves, has_criteria = tuple(map(_MOVE, hops)), history.criteria != []
    shared = tuple([(at, keys[at]) for at in ties]) if ties and by_seq else ()
    return Shape(moves, ties, shared, tuple(filed), history.status, has_criteria), is_open


def _windows(history: History, seqs: list[int] | None, states: StateNames) -> list[tuple[int, int]]:
    reports = history.reports
    numbered = None not in map(_SEQ, reports)
    if len(reports) > 1:
        reports.sort(key=_attempt)
        if numbered or None not in map(_TIME, reports):
            reports.sort(key=_SEQ if numbered else _TIME)
    if numbered and seqs is not None:
        windows = [(bisect_left(seqs, seq), bisect_right(seqs, seq)) for seq in map(_SEQ, reports)]
        if not _has_own_counter(history, windows[0][1], states):
            return windows
        for report in reports:
            report.seq = None
    times: list[Any] = list(map(_TIME, history.hops))
    if None in times:
        return [(0, len(times))] * len(reports)
    highest = lowest = times
    if seqs is not None:  # clocks may disagree with seq; then allow all that either allows
        highest, lowest = list(accumulate(times, max)), list(accumulate(times[::-1], min))[::-1]
    return [
        (0, len(times))
        if time is None
        else (bisect_left(highest, time), bisect_right(lowest, time))
        for time in map(_TIME, reports)
    ]


def _has_own_counter(history: History, after: int, states: StateNames) -> bool:
    """A report that seq puts before any judging, and time does not, was numbered apart."""
    hops = history.hops
    if after and states.stage(hops[after - 1].move.target) == "EVALUATING":
        return False
    for at, hop in enumerate(hops):
        if states.stage(hop.move.target) == "EVALUATING":
            return at >= after and (history.reports[0].time or 0) >= (hop.time or 0)
    return False


def _attempt(report: StoredReport) -> tuple[int, int]:
    return report.attempt or 0, report.round or 0
