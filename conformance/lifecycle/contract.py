"""The lifecycle contract, as the runner sees it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from ...core.options.conform import DEFAULT_STEPS
from ...spec.commands import POSITIONS, Command, normalised
from ...spec.lifecycle import Capability
from ...spec.replies import Reply
from ...strategies import Recipe, traces
from ..driver.contract import Contract, Stretch
from ..driver.drawing import examples
from ..driver.link import EngineBroke, Link
from ..driver.outcome import Breaches, Hop, Trace
from . import rewrites, rules, sendable, story, tour
from .oracle import Oracle

if TYPE_CHECKING:
    from ..driver.session import Session

TOUR_STEPS = 5_000


class Lifecycle(Contract[Oracle, Reply]):
    name = Capability.LIFECYCLE.value
    capabilities = tuple(each.value for each in Capability)
    default_steps = DEFAULT_STEPS
    tour_steps = TOUR_STEPS
    fallbacks = rules.FALLBACKS
    needs_one_of = rules.NEEDS_ONE_OF
    reply_type: type[Reply] = Reply

    def new_oracle(self, capabilities: frozenset[str], tolerated: Collection[str]) -> Oracle:
        return Oracle(capabilities, tolerated)

    def normalised(self, command: object) -> Command:
        return normalised(command)

    def hops(self, oracle: Oracle) -> frozenset[Hop]:
        return frozenset(oracle.hops)

    def bent(self, command: Command, oracle: Oracle) -> Command:
        """A position past the end means the last."""
        state = oracle.history.state
        if "plan" not in command or command["initiative"] not in state:
            return command
        plans = state[command["initiative"]].plans
        command = command | {"plan": max(0, min(command["plan"], len(plans) - 1))}
        if plans and command["op"] in POSITIONS:
            field, listed = POSITIONS[command["op"]]
            last = len(getattr(plans[command["plan"]], listed)) - 1
            command[field] = max(0, min(command[field], last))
        return command

    def objection(self, command: Command, oracle: Oracle) -> str | None:
        return sendable.objection(command, oracle.history)

    def exchange(self, link: Link, command: Command, oracle: Oracle) -> tuple[Reply, Breaches]:
        link.send(command)
        reply = link.receive(self.reply_type)
        return reply, oracle.judge(command, reply)

    def episodes(self, capabilities: frozenset[str]) -> Iterator[Trace]:
        return tour.tour(capabilities)

    def tour(self, session: "Session", oracle: Oracle, steps: int) -> Iterator[Stretch]:
        for episode in self.episodes(session.capabilities):
            played = list(session.play(episode[:steps], oracle, bend=True))
            if not played:
                break
            steps -= len(played)
            yield len(played), played[-1][2]

    def walks(
        self, session: "Session", oracle: Oracle, steps: int, random: Random
    ) -> Iterator[Stretch]:
        recipes = examples(traces(capabilities=session.capabilities), random)
        return follow(recipes, session, oracle, steps, Reply)

    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        return rewrites.rewrites(trace)

    def size(self, trace: Trace) -> tuple[int, ...]:
        return rewrites.size(trace)

    def tell(self, trace: Trace, replies: Sequence[Reply] = ()) -> list[str]:
        return story.tell(trace, replies)


def follow(
    recipes: Iterator[Recipe], session: "Session", oracle: Oracle, steps: int, shape: type[Reply]
) -> Iterator[Stretch]:
    while steps:
        recipe = next(recipes)
        judged, breaches = _walk(session, recipe, oracle, min(steps, recipe.length), shape)
        steps -= judged
        yield judged, breaches


def _walk(
    session: "Session", recipe: Recipe, oracle: Oracle, steps: int, shape: type[Reply]
) -> Stretch:
    """Follow a recipe up to the first breach."""
    link = session.link
    command = recipe.next_command({}, 0)
    link.send(command)
    for position in range(1, steps + 1):
        session.record(command)
        reply = link.receive(shape)
        judged = command
        if position < steps:  # the engine works on this one while the last is judged
            command = recipe.next_command(reply.state, position)
            link.send(command)
        breaches = oracle.judge(judged, reply)
        if breaches or oracle.derailed:
            if position < steps:
                _discard_reply(session)
            return position, breaches
    return steps, {}


def _discard_reply(session: "Session") -> None:
    """A command sent to an engine already in breach proves nothing, even if it breaks it."""
    try:
        session.link.receive(Reply)
    except EngineBroke:
        episodes = session.episode, session.previous_episode
        session.restart()
        session.episode, session.previous_episode = episodes
