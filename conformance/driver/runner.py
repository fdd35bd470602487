"""A run: the tour, then drawn walks. It comes in shards that can be run apart and merged."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from .blame import breakdown_of, shortest_failure
from .link import EngineBroke
from .outcome import Breaches, Breakdown, ConformOutcome, Failure
from .session import Session, Stretch
from .symptoms import NO_EXCUSES, Blamed, Excuses
from .target import Target

SHARDS = 12
# A walk that fails at once costs a draw and shows nothing new. A run ends once failures have
# cost this many walks in a row all but a tenth of their length.
_MOST_WASTED_WALKS = 20


@dataclass(frozen=True, slots=True)
class ConformRun:
    target: Target
    seed: int
    steps: int | None  # None for the contract's default
    excuses: Excuses = NO_EXCUSES
    fail_fast: bool = False
    progress: Callable[[int], object] = int  # told of each batch of commands
    expect: Callable[[int], object] = int  # told how many there will be

    def shards(self, numbers: Iterable[int] = range(SHARDS)) -> Iterator[ConformOutcome]:
        """An outcome for each shard, on one engine, until that breaks down or gets nowhere."""
        blamed = Blamed(self.excuses)
        try:
            with Session(self.target, self.excuses) as session:
                self.expect(self.steps or session.contract.default_steps)
                for number in numbers:
                    shard = _Shard(self, session, blamed)
                    yield (outcome := shard.run(number))
                    if (
                        outcome.breakdown
                        or shard.is_hopeless
                        or (self.fail_fast and outcome.failures)
                    ):
                        return
        except EngineBroke as error:
            yield ConformOutcome(breakdown=Breakdown(str(error)))


class _Shard:
    def __init__(self, run: ConformRun, session: Session, blamed: Blamed) -> None:
        self._run, self._session, self._blamed = run, session, blamed
        self._oracle = session.new_oracle()
        self._failures: list[Failure] = []
        self._has_toured = False
        self._wasted_walks = 0

    @property
    def is_hopeless(self) -> bool:
        return self._wasted_walks >= _MOST_WASTED_WALKS

    def run(self, number: int) -> ConformOutcome:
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
        outcome.commands, outcome.has_toured = commands, self._has_toured
        outcome.failures, outcome.breakdown = self._failures, breakdown
        return outcome

    def _stretches(self, shard: int) -> Iterator[Stretch]:
        contract = self._session.contract
        total = self._run.steps or contract.default_steps
        steps = min(contract.tour_steps, total)
        if shard == 0:
            for judged, breaches in self._tour(steps):
                steps -= judged
                yield judged, breaches
        else:
            steps = len(range(shard - 1, total - steps, SHARDS - 1))
        yield from self._walks(steps, Random(f"{self._run.seed}/{shard}"))

    def _tour(self, steps: int) -> Iterator[Stretch]:
        for episode in self._session.contract.tour(self._oracle):
            for _, _, breaches in self._session.play(episode, self._oracle, clamp=True):
                yield 1, breaches
                steps -= 1
                if steps <= 0 and not self._has_all_witnesses():
                    return
        self._has_toured = True

    def _has_all_witnesses(self) -> bool:
        """Such a run would pass rules, which only a whole tour may, so it goes past its steps."""
        contract = self._session.contract
        settled = {*self._oracle.witnesses, *contract.unsupported, *self._run.excuses.waived}
        return all(rule.name in settled for rule in contract.rules)

    def _walks(self, steps: int, random: Random) -> Iterator[Stretch]:
        walks = self._session.contract.walks(random)
        while steps > 0 and not self.is_hopeless:
            walk = next(walks)
            judged, breaches = self._session.follow(walk, self._oracle, min(steps, walk.length))
            steps -= judged
            self._wasted_walks = self._wasted_walks + 1 if judged < walk.length // 10 else 0
            yield judged, breaches

    def _blame(self, breaches: Breaches) -> None:
        session = self._session
        episode, previous = session.episode, session.previous_episode
        while self._blamed.news(episode, breaches):
            failure = shortest_failure(session, previous, episode, breaches, self._blamed)
            self._failures.append(failure)
            self._blamed.add(failure.trace, failure.breaches)
            if self._run.fail_fast:
                return
