"""The innocent order of hops with equal times: one in which each leaves where the last arrived.

That is an Euler trail. Where there are several, they differ in the order of loops that begin
and end within one instant, which no rule depends on.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ..model.history import Move
from ..model.states import StateNames


def innocent_order(moves: Sequence[Move], ties: Sequence[int], states: StateNames) -> list[int]:
    """The positions of `moves` in that order, or as near to it as they allow."""
    tied = set(ties)
    starts = [at for at in range(len(moves)) if at not in tied]
    order: list[int] = []
    for start, end in pairwise([*starts, len(moves)]):
        reached = moves[order[-1]].target if order else ""
        order += _trails(moves, range(start, end), reached, states) if end - start > 1 else [start]
    return order


def _trails(moves: Sequence[Move], group: range, reached: str, states: StateNames) -> list[int]:
    exits: dict[str, list[int]] = {}
    surplus: Counter[str] = Counter()
    for at in reversed(group):
        exits.setdefault(moves[at].source, []).append(at)
        surplus[moves[at].source] += 1
        surplus[moves[at].target] -= 1
    rank = {state: number for number, state in enumerate(states.usual_order)}
    others = sorted(
        exits, key=lambda each: (-surplus[each], rank.get(states.stage(each) or each, -1))
    )
    trails = [trail for start in (reached, *others) if (trail := _trail(moves, exits, start))]
    # More than one trail is a gap. An ending still belongs at the end.
    trails.sort(key=lambda trail: states.is_terminal(moves[trail[-1]].target))
    return [at for trail in trails for at in trail]


def _trail(moves: Sequence[Move], exits: dict[str, list[int]], start: str) -> list[int]:
    """Hierholzer's algorithm. It uses up `exits`."""
    path: list[int] = []
    backwards: list[int] = []
    while True:
        if left := exits.get(moves[path[-1]].target if path else start):
            path.append(left.pop())
        elif path:
            backwards.append(path.pop())
        else:
            return backwards[::-1]
