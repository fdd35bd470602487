"""A run: the tour, then drawn walks. It comes in legs that can be run apart and merged."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from .blame import breakdown_of, shortest_failure
from .contract import Stretch
from .link import EngineBroke
from .outcome import Breaches, Breakdown, Outcome
from .session import Session
from .target import Target

LEGS = 12


@dataclass(frozen=True, slots=True)
class Run:
    target: Target
    seed: int
    steps: int | None  # None for the contract's default
    tolerated: Collection[str] = ()
    fail_fast: bool = False
    progress: Callable[[int], object] = int  # told of each batch of commands
    expect: Callable[[int], object] = int  # told how many there will be

    def legs(self, numbers: Iterable[int] = range(LEGS)) -> Iterator[Outcome]:
        """An outcome for each leg, on one engine, until that breaks down."""
        blamed: set[str] = set()
        try:
            with Session(self.target, self.tolerated) as session:
                self.expect(self.steps or session.contract.default_steps)
                for number in numbers:
                    outcome = _Leg(self, session, blamed).run(number)
                    yield outcome
                    if outcome.breakdown or (self.fail_fast and outcome.failures):
                        return
        except EngineBroke as error:
            yield Outcome(breakdown=Breakdown(str(error)))


class _Leg:
    def __init__(self, run: Run, session: Session, blamed: set[str]) -> None:
        self._run, self._session, self._blamed = run, session, blamed
        self._oracle = session.new_oracle()
        self._outcome = Outcome(session.name, session.capabilities)

    def run(self, number: int) -> Outcome:
        outcome = self._outcome
        broke = None
        try:
            for judged, breaches in self._stretches(number):
                outcome.commands += judged
                self._run.progress(judged)
                if breaches.keys() - self._blamed:
                    self._blame(breaches)
                    if self._run.fail_fast:
                        break
        except EngineBroke as error:
            broke = error
        if broke:  # outside the handler, or later tracebacks would be chained to this one
            outcome.breakdown = breakdown_of(self._session, broke)
        outcome.witnesses = dict(self._oracle.witnesses)
        outcome.hops = self._session.contract.hops(self._oracle)
        return outcome

    def _stretches(self, leg: int) -> Iterator[Stretch]:
        session, contract = self._session, self._session.contract
        total = self._run.steps or contract.default_steps
        steps = min(contract.tour_steps, total // 2)
        if leg == 0:
            for judged, breaches in contract.tour(session, self._oracle, steps):
                steps -= judged
                yield judged, breaches
        else:
            steps = len(range(leg - 1, total - steps, LEGS - 1))
        yield from contract.walks(session, self._oracle, steps, Random(f"{self._run.seed}/{leg}"))

    def _blame(self, breaches: Breaches) -> None:
        session = self._session
        episode, previous = session.episode, session.previous_episode
        while breaches.keys() - self._blamed:
            failure = shortest_failure(session, previous, episode, breaches, self._blamed)
            self._outcome.failures.append(failure)
            self._blamed.update(failure.breaches)
            if self._run.fail_fast:
                return
