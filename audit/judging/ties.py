"""The innocent order of rows with equal times, in a log that does not say what each row left."""

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise
from typing import NamedTuple

from .rounds import TooTangled

MOST_ORDERS = 50_000

Cost = Callable[[str, str], int]  # of a hop


class _Progress(NamedTuple):
    group: int  # of rows with one time
    left: tuple[int, ...]  # how many of its rows are still to be placed, for each of its states
    reached: str


_Path = tuple[list[int], "_Path"] | None  # the last first


def cheapest_order(states: Sequence[str], ties: Sequence[int], cost: Cost) -> list[int]:
    """The positions of `states`, as they stand unless another order costs less."""
    stored = list(range(len(states)))
    to_beat = sum(cost(*hop) for hop in pairwise(["", *states])) if ties else 0
    if not to_beat:
        return stored
    groups: list[dict[str, list[int]]] = []
    tied = set(ties)
    for at, state in enumerate(states):
        if at not in tied:
            groups.append({})
        groups[-1].setdefault(state, []).append(at)
    # Dijkstra's algorithm, which among equals goes on with the order that is furthest along.
    turn, seen = count(), set[_Progress]()
    queue: list[tuple[int, int, int, _Progress, _Path]] = [(0, 0, 0, _Progress(-1, (), ""), None)]
    while queue:
        spent, behind, _, progress, path = heappop(queue)
        if -behind == len(states):
            return _unrolled(path)
        if progress in seen:
            continue
        seen.add(progress)
        if len(seen) > MOST_ORDERS + len(states):
            raise TooTangled
        for rows, further in _steps(groups, progress):
            if (total := spent + cost(progress.reached, further.reached)) < to_beat:
                heappush(queue, (total, behind - len(rows), next(turn), further, (rows, path)))
    return stored


def _steps(
    groups: Sequence[dict[str, list[int]]], progress: _Progress
) -> Iterator[tuple[list[int], _Progress]]:
    """A visit to a state takes one of its rows, or on the last visit all, as repeats."""
    group, left, reached = progress
    if not any(left):
        group, left, reached = group + 1, tuple(map(len, groups[group + 1].values())), ""
    for index, (state, rows) in enumerate(groups[group].items()):
        if left[index] and state != reached:
            first = len(rows) - left[index]
            for taken in {1, left[index]}:
                rest = (*left[:index], left[index] - taken, *left[index + 1 :])
                yield rows[first : first + taken], _Progress(group, rest, state)


def _unrolled(path: _Path) -> list[int]:
    backwards: list[int] = []
    while path:
        rows, path = path
        backwards += reversed(rows)
    return backwards[::-1]
