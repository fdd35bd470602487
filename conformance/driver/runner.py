"""A run: the tour, then drawn walks. It comes in shards that can be run apart and merged."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from .blame import breakdown_of, shortest_failure
from .link import EngineBroke
from .outcome import Breaches, Breakdown, Failure, Outcome
from .session import Session, Stretch
from .target import Target

SHARDS = 12


@dataclass(frozen=True, slots=True)
class ConformRun:
    target: Target
    seed: int
    steps: int | None  # None for the contract's default
    tolerated: Collection[str] = ()
    fail_fast: bool = False
    progress: Callable[[int], object] = int  # told of each batch of commands
    expect: Callable[[int], object] = int  # told how many there will be

    def shards(self, numbers: Iterable[int] = range(SHARDS)) -> Iterator[Outcome]:
        """An outcome for each shard, on one engine, until that breaks down."""
        blamed: set[str] = set()
        try:
            with Session(self.target, self.tolerated) as session:
                self.expect(self.steps or session.contract.default_steps)
                for number in numbers:
                    outcome = _Shard(self, session, blamed).run(number)
                    yield outcome
                    if outcome.breakdown or (self.fail_fast and outcome.failures):
                        return
        except EngineBroke as error:
            yield Outcome(breakdown=Breakdown(str(error)))


class _Shard:
    def __init__(self, run: ConformRun, session: Session, blamed: set[str]) -> None:
        self._run, self._session, self._blamed = run, session, blamed
        self._oracle = session.new_oracle()
        self._failures: list[Failure] = []

    def run(self, number: int) -> Outcome:
        commands, broke = 0, None
        try:
            for judged, breaches in self._stretches(number):
                commands += judged
                self._run.progress(judged)
                self._blame(breaches)
                if self._run.fail_fast and self._failures:
                    break
        except EngineBroke as error:
            broke = error
        # Outside the handler, or later tracebacks would be chained to this one.
        breakdown = breakdown_of(self._session, broke) if broke else None
        outcome = self._session.outcome(self._oracle)
        return replace(outcome, commands=commands, failures=self._failures, breakdown=breakdown)

    def _stretches(self, shard: int) -> Iterator[Stretch]:
        contract = self._session.contract
        total = self._run.steps or contract.default_steps
        steps = min(contract.tour_steps, total // 2)
        if shard == 0:
            for judged, breaches in self._tour(steps):
                steps -= judged
                yield judged, breaches
        else:
            steps = len(range(shard - 1, total - steps, SHARDS - 1))
        yield from self._walks(steps, Random(f"{self._run.seed}/{shard}"))

    def _tour(self, steps: int) -> Iterator[Stretch]:
        for episode in self._session.contract.tour(self._oracle):
            if not (played := list(self._session.play(episode[:steps], self._oracle, clamp=True))):
                return
            steps -= len(played)
            yield len(played), played[-1][2]

    def _walks(self, steps: int, random: Random) -> Iterator[Stretch]:
        walks = self._session.contract.walks(random)
        while steps:
            walk = next(walks)
            judged, breaches = self._session.follow(walk, self._oracle, min(steps, walk.length))
            steps -= judged
            yield judged, breaches

    def _blame(self, breaches: Breaches) -> None:
        session = self._session
        episode, previous = session.episode, session.previous_episode
        while breaches.keys() - self._blamed:
            failure = shortest_failure(session, previous, episode, breaches, self._blamed)
            self._failures.append(failure)
            self._blamed.update(failure.breaches)
            if self._run.fail_fast:
                return
