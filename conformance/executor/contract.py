"""The executor contract, as the runner sees it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from ...core.options.conform import DEFAULT_EXECUTOR_STEPS
from ...spec.commands import Command
from ...spec.executor import Acknowledgement, Capability
from ...spec.executor_trace import Reset, Run, normalised
from ...strategies import executions
from ..driver.contract import Contract, Stretch
from ..driver.drawing import examples
from ..driver.link import Link
from ..driver.outcome import Breaches, Trace
from . import rewrites, story, tour
from .oracle import Oracle
from .referee import Referee, Transcript

if TYPE_CHECKING:
    from ..driver.session import Session

_NEEDS_ONE_OF = {
    "blind-rerun": (Capability.RESUME,),
    "blind-skip": (Capability.RESUME,),
    "abandoned-job": (Capability.CANCEL,),
    "needless-serial": (Capability.PARALLEL,),
}


class Executor(Contract[Oracle, Transcript]):
    name = Capability.EXECUTOR.value
    capabilities = tuple(each.value for each in Capability)
    default_steps = DEFAULT_EXECUTOR_STEPS
    tour_steps = DEFAULT_EXECUTOR_STEPS // 2
    needs_one_of = _NEEDS_ONE_OF

    def new_oracle(self, capabilities: frozenset[str], tolerated: Collection[str]) -> Oracle:
        return Oracle(capabilities, tolerated)

    def normalised(self, command: object) -> Command:
        return normalised(command)

    def objection(self, command: Command, oracle: Oracle) -> str | None:
        if command["op"] == "reset":
            return None
        if lacking := _needs(command, is_resume=oracle.runs > 0) - oracle.capabilities:
            return f"the executor lacks the capability {min(lacking)}"
        for key in ("crash", "cancel"):
            if key in command and command[key]["step"] not in oracle.steps:
                return f"there is no step {command[key]['step']} to {key} at"
        return None

    def exchange(self, link: Link, command: Command, oracle: Oracle) -> tuple[Transcript, Breaches]:
        if command["op"] == "reset":
            link.send({"op": "reset"})
            link.receive(Acknowledgement)
            oracle.reset(Reset.model_validate(command))
            return Transcript(), {}
        transcript = Referee(Run.model_validate(command), oracle).play(link)
        return transcript, oracle.breaches()

    def tour(self, session: "Session", oracle: Oracle, steps: int) -> Iterator[Stretch]:
        calls: dict[str, Mapping[int, int]] = {}
        for episode in tour.episodes(lambda plan: calls.get(repr(plan), {})):
            if _needs(episode[1], is_resume=False) <= session.capabilities:
                played = list(session.play(episode[:steps], oracle, bend=True))
                if not played:
                    return
                if episode[1:] == [{"op": "run"}]:
                    calls[repr(episode[0])] = played[-1][1].calls
                steps -= len(played)
                yield len(played), played[-1][2]

    def walks(
        self, session: "Session", oracle: Oracle, steps: int, random: Random
    ) -> Iterator[Stretch]:
        drawn = examples(executions(capabilities=session.capabilities), random)
        while steps:
            played = list(session.play(next(drawn)[:steps], oracle))
            steps -= len(played)
            yield len(played), played[-1][2]

    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        return rewrites.rewrites(trace)

    def size(self, trace: Trace) -> tuple[int, ...]:
        return rewrites.size(trace)

    def tell(self, trace: Trace, replies: Sequence[Transcript] = ()) -> list[str]:
        return story.tell(trace, replies)


def _needs(run: Command, *, is_resume: bool) -> set[str]:
    uses = {Capability.RESUME: is_resume or "crash" in run, Capability.CANCEL: "cancel" in run}
    return {capability for capability, is_used in uses.items() if is_used}
