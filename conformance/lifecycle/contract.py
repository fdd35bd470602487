"""The lifecycle contract, with whichever profiles the engine declares, as the driver sees it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import cycle
from random import Random

from ...core.options.conform import DEFAULT_PROFILE_STEPS, DEFAULT_STEPS
from ...machine.model import Edge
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
from ..driver.outcome import Breaches, Trace
from . import rewrites
from .oracle import LifecycleOracle
from .preconditions import clamped, why_invalid
from .profiles import preconditions, story, tour
from .profiles import rewrites as profile_rewrites
from .profiles.oracle import ProfileOracle
from .tally import FALLBACKS

_PLAIN_WALKS = 4  # for each with profiles on


class LifecycleContract(Contract[ProfileOracle, Reply]):
    name = Capability.LIFECYCLE.value
    capabilities = tuple(each.value for each in (*Capability, *Profile))
    default_steps = DEFAULT_STEPS
    tour_steps = 5_000
    fallbacks = FALLBACKS
    sends_ahead = True

    def __init__(self, declared: Collection[str]) -> None:
        super().__init__(declared)
        self._has_profiles = not self.declared.isdisjoint(Profile)
        if self._has_profiles:
            self.default_steps, self.tour_steps = DEFAULT_PROFILE_STEPS, 6_000

    def lacking(self) -> list[str]:
        return [each for each in super().lacking() if self._has_profiles or each in [*Capability]]

    def new_oracle(self) -> ProfileOracle:
        return ProfileOracle(LifecycleOracle(self.declared))

    def normalised(self, command: object) -> Command:
        if self._has_profiles:
            return profile_commands.normalised(command)
        return commands.normalised(command)

    def taken(self, oracle: ProfileOracle) -> Mapping[str, set[Edge]]:
        return oracle.plain.taken

    def clamped(self, command: Command, oracle: ProfileOracle) -> Command:
        return clamped(command, oracle.plain.history.state)

    def why_invalid(self, command: Command, oracle: ProfileOracle) -> str | None:
        if not self._has_profiles:
            return why_invalid(command, oracle.plain.history)
        return preconditions.why_invalid(command, oracle.plain.history, oracle.world)

    def receive(self, link: Link, command: Command, oracle: ProfileOracle) -> Reply:
        return link.receive(ProfileReply if self._has_profiles else Reply)

    def judge(self, command: Command, reply: Reply, oracle: ProfileOracle) -> Breaches:
        return oracle.judge(command, reply)

    def tour(self, oracle: ProfileOracle) -> Iterator[Trace]:
        return tour.tour(self.declared)

    def walks(self, random: Random) -> Iterator[Walk[Reply]]:
        sources = [examples(traces(capabilities=self.declared), random)] * _PLAIN_WALKS
        if self._has_profiles:
            sources.insert(2, examples(profile_traces(capabilities=self.declared), random))
        return (walk_of(next(recipes)) for recipes in cycle(sources))

    def rewrites(self, trace: Trace) -> Iterator[Trace]:
        yield from profile_rewrites.rewrites(trace)
        yield from rewrites.rewrites(trace)

    def size(self, trace: Trace) -> tuple[int, ...]:
        return len(trace), *profile_rewrites.size(trace), *rewrites.size(trace)

    def tell(self, trace: Trace, replies: Sequence[Reply] = ()) -> list[str]:
        return story.tell(trace, replies)


def walk_of(recipe: Recipe) -> Walk[Reply]:
    def next_command(last: Reply | None, position: int) -> Command:
        return recipe.next_command(last.state if last else {}, position)

    return Walk(recipe.length, next_command)
