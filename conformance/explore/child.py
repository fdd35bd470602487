"""The harness, in a process of its own that is started again if it hangs or dies."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from ...spec.errors import CannotCheck
from ..driver.link import EngineBroke
from ..driver.process import ProcessLink
from .records import Description, Execution, HostRequest, Patience, Schedule

Reply = TypeVar("Reply")


@dataclass(frozen=True, slots=True)
class HarnessTarget:
    name: str  # MODULE:CLASS
    folder: Path  # where it runs, and is imported from first
    timeout: float  # for an actor that gets no further
    import_path: Sequence[str] = ()


class Child:
    def __init__(self, target: HarnessTarget) -> None:
        module, _, name = target.name.partition(":")
        if not (module and name) or module.endswith(".py") or "/" in module:
            raise CannotCheck(f"{target.name}: write MODULE:CLASS, such as harness:Jobs")
        self._target = target
        self._link: ProcessLink | None = None
        self.description = self._start()

    def run(self, schedule: Schedule, *, patient: Patience) -> Execution:
        if self._link is None:
            self._start()
        return self._ask(HostRequest(schedule, patient), Execution)

    def close(self) -> None:
        link, self._link = self._link, None
        if link is not None:
            link.close()

    def _start(self) -> Description:
        target = self._target
        path = filter(None, [*target.import_path, os.environ.get("PYTHONPATH")])
        self._link = ProcessLink(
            [sys.executable, "-Pm", f"{__package__}.host", target.name, str(target.timeout)],
            # The child keeps its own watch. This is for when the whole interpreter is stuck.
            timeout=7 * target.timeout,
            cwd=target.folder,
            env={"PYTHONHASHSEED": "0", **os.environ, "PYTHONPATH": os.pathsep.join(path)},
        )
        return self._ask(HostRequest(), Description)

    def _ask(self, request: HostRequest, shape: type[Reply]) -> Reply:
        assert self._link is not None
        try:
            self._link.send(msgspec.to_builtins(request))
            return self._link.receive(shape)
        except EngineBroke as error:
            self.close()
            said = str(error).removeprefix("the adapter reported an error: ")
            raise CannotCheck(said.replace("the engine", "the harness", 1)) from None
