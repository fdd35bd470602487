"""The lifecycle contract, with whichever profiles the engine declares, as the driver sees it."""

from collections.abc import Collection, Iterator
from itertools import cycle
from random import Random

from ...core.options.conform import DEFAULT_PROFILE_STEPS, DEFAULT_STEPS
from ...spec import commands, profile_commands
from ...spec.commands import Command
from ...spec.lifecycle import Capability
from ...spec.profile_replies import ProfileReply
from ...spec.profiles import Profile
from ...spec.replies import Reply
from ...strategies import Recipe, profile_traces, traces
from ..driver.contract import Contract, Walk
from ..driver.drawing import examples
from ..driver.link import Link
from ..driver.outcome import Trace
from .oracle import FALLBACKS, LifecycleOracle
from .profiles.oracle import ProfileOracle
from .profiles.tour import tour
from .rewrites import rewrites, size
from .story import tell

_PLAIN_WALKS = 4  # for each with profiles on


class LifecycleContract(Contract[LifecycleOracle, Reply]):
    name = Capability.LIFECYCLE.value
    capabilities = tuple(each.value for each in (*Capability, *Profile))
    default_steps = DEFAULT_STEPS
    tour_steps = 5_000
    fallbacks = FALLBACKS
    sends_ahead = True
    rewrites = staticmethod(rewrites)
    size = staticmethod(size)
    tell = staticmethod(tell)

    def __init__(self, declared: Collection[str]) -> None:
        super().__init__(declared)
        self._has_profiles = not self.declared.isdisjoint(Profile)
        if self._has_profiles:
            self.default_steps, self.tour_steps = DEFAULT_PROFILE_STEPS, 6_000

    def lacking(self) -> list[str]:
        return [each for each in super().lacking() if self._has_profiles or each in [*Capability]]

    def new_oracle(self) -> LifecycleOracle:
        return (ProfileOracle if self._has_profiles else LifecycleOracle)(self.declared)

    def normalised(self, command: object) -> Command:
        if self._has_profiles:
            return profile_commands.normalised(command)
        return commands.normalised(command)

    def receive(self, link: Link, command: Command, oracle: LifecycleOracle) -> Reply:
        return link.receive(ProfileReply if self._has_profiles else Reply)

    def tour(self, oracle: LifecycleOracle) -> Iterator[Trace]:
        return tour(self.declared)

    def walks(self, random: Random) -> Iterator[Walk[Reply]]:
        sources = [examples(traces(capabilities=self.declared), random)] * _PLAIN_WALKS
        if self._has_profiles:
            sources.insert(2, examples(profile_traces(capabilities=self.declared), random))
        return (walk_of(next(recipes)) for recipes in cycle(sources))


def walk_of(recipe: Recipe) -> Walk[Reply]:
    def next_command(last: Reply | None, position: int) -> Command:
        return recipe.next_command(last.state if last else {}, position)

    return Walk(recipe.length, next_command)
