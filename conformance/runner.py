"""A run: the tour, then swarm walks. It comes in legs that can be run apart and merged."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from random import Random

import hypothesis

from ..strategies import Recipe, traces
from .blame import breakdown_of, shortest_failure
from .engines.link import EngineBroke
from .engines.target import Target
from .lifecycle.oracle import Breaches, Oracle
from .outcome import Breakdown, Outcome
from .session import Session
from .tour import tour

LEGS = 12
TOUR_STEPS = 5_000  # above what the whole tour takes
_ENTROPY_BYTES = 1_024


@dataclass(frozen=True, slots=True)
class Run:
    target: Target
    seed: int
    steps: int
    tolerated: Collection[str] = ()
    fail_fast: bool = False
    progress: Callable[[int], object] = int  # told of each batch of commands

    def legs(self, numbers: Iterable[int] = range(LEGS)) -> Iterator[Outcome]:
        """An outcome for each leg, on one engine, until that breaks down."""
        blamed: set[str] = set()
        try:
            with Session(self.target, self.tolerated) as session:
                for number in numbers:
                    outcome = _Leg(self, session, blamed).run(number)
                    yield outcome
                    if outcome.breakdown or (self.fail_fast and outcome.failures):
                        return
        except EngineBroke as error:
            yield Outcome(breakdown=Breakdown(str(error)))

    def steps_of(self, leg: int) -> int:
        touring = min(TOUR_STEPS, self.steps // 2)
        return touring if leg == 0 else len(range(leg - 1, self.steps - touring, LEGS - 1))


class _Leg:
    def __init__(self, run: Run, session: Session, blamed: set[str]) -> None:
        self._run, self._session, self._blamed = run, session, blamed
        self._oracle: Oracle = session.new_oracle()
        self._outcome = Outcome(session.name, session.capabilities)

    def run(self, number: int) -> Outcome:
        outcome, steps = self._outcome, self._run.steps_of(number)
        stretches = self._tour(steps) if number == 0 else self._walks(number, steps)
        broke = None
        try:
            for judged, breaches in stretches:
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
        return outcome

    def _tour(self, steps: int) -> Iterator[tuple[int, Breaches]]:
        for episode in tour(self._session.capabilities):
            played = list(self._session.play(episode[:steps], self._oracle, bend=True))
            if not played:
                break
            steps -= len(played)
            yield len(played), played[-1][2]
        yield from self._walks(0, steps)

    def _walks(self, leg: int, steps: int) -> Iterator[tuple[int, Breaches]]:
        drawn = recipes(self._session.capabilities, Random(f"{self._run.seed}/{leg}"))
        while steps:
            recipe = next(drawn)
            judged, breaches = self._session.walk(recipe, self._oracle, min(steps, recipe.length))
            steps -= judged
            yield judged, breaches

    def _blame(self, breaches: Breaches) -> None:
        session = self._session
        episode, previous = session.episode, session.previous_episode
        while breaches.keys() - self._blamed:
            failure = shortest_failure(session, previous, episode, breaches, self._blamed)
            self._outcome.failures.append(failure)
            self._blamed.update(failure.breaches)
            if self._run.fail_fast:
                return


def recipes(capabilities: frozenset[str], random: Random) -> Iterator[Recipe]:
    """Recipes that Hypothesis draws from our own random bytes.

    Its usual search leans to small examples and mixes in constants from whatever modules are
    loaded, so one seed would not always give one run.
    """
    drawn: list[Recipe] = []

    @hypothesis.settings(database=None, deadline=None)
    @hypothesis.given(traces(capabilities=capabilities))
    def draw(recipe: Recipe) -> None:
        drawn.append(recipe)

    while True:
        draw.hypothesis.fuzz_one_input(random.randbytes(_ENTROPY_BYTES))  # type: ignore[attr-defined]
        if drawn:
            yield drawn.pop()
