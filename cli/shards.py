"""Shares the shards of a run among pytest-xdist's workers.

Everything passes over xdist's own connections, so workers need no common file system.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

CHANNEL = "plangate_channel"

Channel = Any  # execnet's, which is there only with xdist


@dataclass
class _Run:
    unclaimed: list[int]
    claims: dict[Channel, int] = field(default_factory=dict)
    results: dict[int, bytes] = field(default_factory=dict)
    waiting: list[Channel] = field(default_factory=list)


class Dispatcher:
    """The controller's end: answers each worker with a shard, or at last with all results."""

    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}
        self._lock = threading.Lock()  # each worker's messages arrive on a thread of their own

    def listen(self, channel: Channel) -> Channel:
        channel.setcallback(lambda message: self._hear(channel, message), endmarker=None)
        return channel

    def _hear(self, channel: Channel, message: tuple[str, int, bytes | None, bool] | None) -> None:
        with self._lock:
            if message is None:
                self._lose(channel)
                return
            key, shards, result, give_up = message
            run = self._runs.setdefault(key, _Run(list(range(shards))))
            shard = run.claims.pop(channel, shards)
            if result is not None:
                run.results[shard] = result
            if give_up:
                run.unclaimed.clear()
            run.waiting.append(channel)
            _answer(run)

    def _lose(self, channel: Channel) -> None:
        for run in self._runs.values():
            if channel in run.waiting:
                run.waiting.remove(channel)
            if channel in run.claims:
                run.unclaimed.append(run.claims.pop(channel))
            _answer(run)


def _answer(run: _Run) -> None:
    while run.waiting and (run.unclaimed or not run.claims):
        channel = run.waiting.pop()
        if run.unclaimed:
            run.claims[channel] = run.unclaimed.pop(0)
            channel.send(run.claims[channel])
        else:
            channel.send([result for _, result in sorted(run.results.items())])


def share(
    channel: Channel,
    key: str,
    shards: int,
    work: Callable[[Iterable[int]], Iterable[bytes]],
) -> list[bytes]:
    """A worker's end: run shards for as long as there are any, and return everyone's results.

    `work` gives a result for each shard that it takes. If it stops early, the run stops too.
    """
    answer: int | list[bytes]

    def ask(result: bytes | None, *, give_up: bool = False) -> None:
        nonlocal answer
        channel.send((key, shards, result, give_up))
        answer = channel.receive()

    def claimed() -> Iterator[int]:
        while isinstance(answer, int):
            yield answer
            ask(results.pop())

    results: list[bytes] = []
    ask(None)
    try:
        if isinstance(answer, int):
            for result in work(claimed()):
                results.append(result)  # noqa: PERF402 (`claimed` takes each as it comes)
    finally:
        if isinstance(answer, int):
            ask(results.pop() if results else None, give_up=True)
    assert isinstance(answer, list)
    return answer
