"""Cuts a failing trace down until it has no command to spare."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import TypeVar

import msgspec

from .contract import Contract
from .link import EngineBroke, ErrorReply
from .outcome import Trace

T = TypeVar("T")

# Runs a trace. If it still fails, gives the commands that were really sent, up to the failure.
Attempt = Callable[[Trace], Trace | None]

_MOST_FOR_PAIRS = 24


class Reducer:
    def __init__(self, contract: Contract, trace: Trace, attempt: Attempt) -> None:
        self._best, self._attempt = trace, attempt
        self._rewrites, self._size = contract.rewrites, contract.size
        self._tried: dict[bytes, Trace | None] = {}

    def reduce(self) -> Trace:
        with suppress(EngineBroke):  # the best so far fails too
            while any(map(self._improve, (_without_runs, self._rewritten, _without_pairs))):
                pass
        return self._best

    def _improve(self, candidates: Callable[[Trace], Iterable[Trace]]) -> bool:
        for candidate in candidates(self._best):
            failing = self._run(candidate)
            if failing and self._size(failing) < self._size(self._best):
                self._best = failing
                return True
        return False

    def _rewritten(self, trace: Trace) -> Iterator[Trace]:
        """A rewrite that is no smaller in itself may still make commands needless."""
        for rewrite in self._rewrites(trace):
            if failing := self._run(rewrite):
                yield failing
                yield from _without_runs(failing)

    def _run(self, trace: Trace) -> Trace | None:
        key = msgspec.json.encode(trace)
        if key not in self._tried:
            self._tried[key] = None
            with suppress(ErrorReply):
                self._tried[key] = self._attempt(trace)
        return self._tried[key]


def each_replaced(values: list[T], simpler: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """For rewrites: the list with each value in turn replaced, in each way that `simpler` gives."""
    for position, value in enumerate(values):
        for other in simpler(value):
            yield [*values[:position], other, *values[position + 1 :]]


def _without_runs(trace: Trace) -> Iterator[Trace]:
    """Leave out long runs, then shorter ones, then single commands. The first always stays."""
    length = len(trace) // 2
    while length:
        stride = length if length > 3 else 1
        for start in range(1, len(trace) - length + 1, stride):
            yield trace[:start] + trace[start + length :]
        length = length // 2 if length > 4 else length - 1


def _without_pairs(trace: Trace) -> Iterator[Trace]:
    """A command and the one that undoes it can only go together."""
    if len(trace) <= _MOST_FOR_PAIRS:
        for pair in combinations(range(1, len(trace) - 1), 2):
            yield [command for position, command in enumerate(trace) if position not in pair]
