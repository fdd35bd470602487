"""The executor contract, as the driver sees it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from ...core.options.conform import DEFAULT_EXECUTOR_STEPS
from ...spec.commands import Command
from ...spec.executor import Acknowledgement, Capability
from ...spec.executor_trace import Reset, Run, normalised
from ...strategies import executions
from ..driver.contract import Contract, Walk
from ..driver.drawing import examples
from ..driver.link import Link
from ..driver.outcome import Breaches, Trace
from . import rewrites, story, tour
from .call_handler import CallHandler, Transcript
from .oracle import ExecutorOracle


class ExecutorContract(Contract[ExecutorOracle, Transcript]):
    name = Capability.EXECUTOR.value
    capabilities = tuple(each.value for each in Capability)
    default_steps = DEFAULT_EXECUTOR_STEPS
    tour_steps = 2_600

    def new_oracle(self) -> ExecutorOracle:
        return ExecutorOracle(self.declared)

    def normalised(self, command: object) -> Command:
        return normalised(command)

    def why_invalid(self, command: Command, oracle: ExecutorOracle) -> str | None:
        if command["op"] == "reset":
            return None
        if lacking := _needs(command, is_resume=oracle.runs > 0) - self.declared:
            return f"the executor lacks the capability {min(lacking)}"
        for key in ("crash", "cancel"):
            if key in command and command[key]["step"] not in oracle.steps:
                return f"there is no step {command[key]['step']} to {key} at"
        return None

    def receive(self, link: Link, command: Command, oracle: ExecutorOracle) -> Transcript:
        if command["op"] == "reset":
            link.send({"op": "reset"})
            link.receive(Acknowledgement)
            oracle.reset(Reset.model_validate(command))
            return Transcript()
        return CallHandler(Run.model_validate(command), oracle).play(link)

    def judge(self, command: Command, reply: Transcript, oracle: ExecutorOracle) -> Breaches:
        return oracle.breaches

    def unplayed(self, oracle: ExecutorOracle) -> Sequence[str]:
        return oracle.unreached

    def tour(self, oracle: ExecutorOracle) -> Iterator[Trace]:
        calls: dict[str, Mapping[int, int]] = {}
        for episode in tour.episodes(lambda plan: calls.get(repr(plan), {})):
            if _needs(episode[1], is_resume=False) <= self.declared:
                yield episode
                if episode[1:] == [{"op": "run"}]:
                    calls[repr(episode[0])] = oracle.calls

    def walks(self, random: Random) -> Iterator[Walk[Transcript]]:
        return map(_walk, examples(executions(capabilities=self.declared), random))

    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        return rewrites.rewrites(trace)

    def size(self, trace: Trace) -> tuple[int, ...]:
        return rewrites.size(trace)

    def tell(self, trace: Trace, replies: Sequence[Transcript] = ()) -> list[str]:
        return story.tell(trace, replies)


def _walk(trace: Trace) -> Walk[Transcript]:
    return Walk(len(trace), lambda _, position: trace[position])


def _needs(run: Command, *, is_resume: bool) -> set[str]:
    uses = {Capability.RESUME: is_resume or "crash" in run, Capability.CANCEL: "cancel" in run}
    return {capability for capability, is_used in uses.items() if is_used}
