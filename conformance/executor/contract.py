"""The executor contract, as the driver sees it."""

from collections.abc import Iterator, Mapping
from random import Random

from ...core.options.conform import DEFAULT_EXECUTOR_STEPS
from ...spec.commands import Command
from ...spec.executor import Acknowledgement, Capability
from ...spec.executor_trace import Reset, Run, normalised
from ...strategies import executions
from ..driver.contract import Contract, Walk
from ..driver.drawing import examples
from ..driver.link import Link
from ..driver.outcome import Trace
from . import tour
from .call_handler import CallHandler, Transcript
from .oracle import ExecutorOracle, needs_of
from .rewrites import rewrites, size
from .story import tell


class ExecutorContract(Contract[ExecutorOracle, Transcript]):
    name = Capability.EXECUTOR.value
    capabilities = tuple(each.value for each in Capability)
    default_steps = DEFAULT_EXECUTOR_STEPS
    tour_steps = 2_600
    normalised = staticmethod(normalised)
    rewrites = staticmethod(rewrites)
    size = staticmethod(size)
    tell = staticmethod(tell)

    def new_oracle(self) -> ExecutorOracle:
        return ExecutorOracle(self.declared)

    def receive(self, link: Link, command: Command, oracle: ExecutorOracle) -> Transcript:
        if command["op"] == "reset":
            link.send({"op": "reset"})
            link.receive(Acknowledgement)
            oracle.reset(Reset.model_validate(command))
            return Transcript()
        return CallHandler(Run.model_validate(command), oracle).play(link)

    def tour(self, oracle: ExecutorOracle) -> Iterator[Trace]:
        calls: dict[str, Mapping[int, int]] = {}
        for episode in tour.episodes(lambda plan: calls.get(repr(plan), {})):
            if needs_of(episode[1], is_resume=False) <= self.declared:
                yield episode
                if episode[1:] == [{"op": "run"}]:
                    calls[repr(episode[0])] = oracle.calls

    def walks(self, random: Random) -> Iterator[Walk[Transcript]]:
        return map(_walk, examples(executions(capabilities=self.declared), random))


def _walk(trace: Trace) -> Walk[Transcript]:
    return Walk(len(trace), lambda _, position: trace[position])
