"""The innocent order of hops with equal times: one in which each leaves where the last arrived.

That is an Euler trail. Where there are several, they differ in the order of loops that begin
and end within one instant, which no rule depends on.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ..history import Move
from ..machine import STAGES, Machine


def innocent_order(moves: Sequence[Move], ties: Sequence[int], machine: Machine) -> list[int]:
    """The positions of `moves` in that order, or as near to it as they allow."""
    tied = set(ties)
    starts = [at for at in range(len(moves)) if at not in tied]
    order: list[int] = []
    for start, end in pairwise([*starts, len(moves)]):
        reached = moves[order[-1]].to if order else ""
        order += _trails(moves, range(start, end), reached, machine) if end - start > 1 else [start]
    return order


def _trails(moves: Sequence[Move], group: range, reached: str, machine: Machine) -> list[int]:
    exits: dict[str, list[int]] = {}
    surplus: Counter[str] = Counter()
    for at in reversed(group):
        exits.setdefault(moves[at].origin, []).append(at)
        surplus[moves[at].origin] += 1
        surplus[moves[at].to] -= 1
    rank = {stage: number for number, stage in enumerate(STAGES[machine.kind])}
    others = sorted(exits, key=lambda state: (-surplus[state], rank.get(machine.stage(state), -1)))
    trails = [trail for start in (reached, *others) if (trail := _trail(moves, exits, start))]
    # More than one trail is a gap. An ending still belongs at the end.
    trails.sort(key=lambda trail: machine.listed(moves[trail[-1]].to) in machine.terminal)
    return [at for trail in trails for at in trail]


def _trail(moves: Sequence[Move], exits: dict[str, list[int]], start: str) -> list[int]:
    """Hierholzer's algorithm. It uses up `exits`."""
    path: list[int] = []
    backwards: list[int] = []
    while True:
        if left := exits.get(moves[path[-1]].to if path else start):
            path.append(left.pop())
        elif path:
            backwards.append(path.pop())
        else:
            return backwards[::-1]
