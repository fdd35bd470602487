"""The lifecycle contract for an engine that declares profiles. Others never meet this class."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from ....spec.commands import Command
from ....spec.lifecycle import Capability
from ....spec.profile_commands import normalised
from ....spec.profile_replies import ProfileReply
from ....spec.profiles import Profile
from ....spec.replies import Reply
from ....strategies import profile_traces
from ...driver.contract import Stretch
from ...driver.drawing import examples
from ...driver.outcome import Trace
from ..contract import Lifecycle, follow
from ..oracle import Oracle
from . import rewrites, sendable, story, tour
from .oracle import ProfileOracle

if TYPE_CHECKING:
    from ...driver.session import Session

_LISTS = {"assembly": "assemblies", "judgement": "judgements", "request": "requests"}


class ProfiledLifecycle(Lifecycle):
    capabilities = (*Lifecycle.capabilities, *(each.value for each in Profile))
    default_steps = 70_000  # so that walks in plain protocol 1 still come to over 50,000
    tour_steps = 6_000
    needs_one_of = Lifecycle.needs_one_of | {
        "asked-again": (Capability.ESCALATION,),
        "hidden-decision": (Capability.ESCALATION,),
    }
    reply_type = ProfileReply

    def is_asked_for(self, capabilities: Collection[str]) -> bool:
        """A name that is spelt nearly right counts, so that the slip is then reported."""
        spelt = {name.lower().replace("_", "-") for name in capabilities}
        return self.name in capabilities and not spelt.isdisjoint(Profile)

    def new_oracle(self, capabilities: frozenset[str], tolerated: Collection[str]) -> Oracle:
        return ProfileOracle(capabilities, tolerated)

    def normalised(self, command: object) -> Command:
        return normalised(command)

    def bent(self, command: Command, oracle: Oracle) -> Command:
        command = super().bent(command, oracle)
        initiative = oracle.history.state.get(command.get("initiative", ""))
        if command["op"] in sendable.OPS and initiative and initiative.plans:
            for field in _LISTS.keys() & command.keys():
                last = len(getattr(initiative.plans[command["plan"]], _LISTS[field])) - 1
                command = command | {field: max(0, min(command[field], last))}
        return command

    def objection(self, command: Command, oracle: Oracle) -> str | None:
        assert isinstance(oracle, ProfileOracle)
        return sendable.objection(command, oracle.history, oracle.world)

    def episodes(self, capabilities: frozenset[str]) -> Iterator[Trace]:
        return tour.tour(capabilities)

    def walks(
        self, session: "Session", oracle: Oracle, steps: int, random: Random
    ) -> Iterator[Stretch]:
        profiled = steps // 5
        yield from super().walks(session, oracle, steps - profiled, random)
        recipes = examples(profile_traces(capabilities=session.capabilities), random)
        yield from follow(recipes, session, oracle, profiled, ProfileReply)

    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        yield from rewrites.rewrites(trace)
        yield from super().rewrites(trace)

    def size(self, trace: Trace) -> tuple[int, ...]:
        return len(trace), *rewrites.size(trace), *super().size(trace)

    def tell(self, trace: Trace, replies: Sequence[Reply] = ()) -> list[str]:
        return story.tell(trace, replies)
