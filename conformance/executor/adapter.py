"""Puts the executor protocol's commands to a Python adapter."""

from collections.abc import Mapping

from ...spec.commands import Command
from ..driver.link import ErrorReply
from ..driver.methods import Ask, Methods
from .world import ExecutorWorld


class ExecutorAdapter:
    def __init__(self, methods: Methods, ask: Ask) -> None:
        self._methods, self._ask = methods, ask

    def answer(self, command: Command) -> object:
        if command["op"] == "run":
            return self._run(command)
        self._methods.call("reset", {})
        return {}

    def _run(self, command: Command) -> object:
        world = ExecutorWorld(self._ask, command["now"])
        fields = {"plan": command["plan"], "deadline": command["deadline"], "world": world}
        try:
            ending = self._methods.call("run", fields)
        except BaseException as error:
            # A framework may wrap the crash in an error of its own.
            if not world.crashed or isinstance(error, KeyboardInterrupt):
                raise
        finally:
            has_crashed = world.crashed
            world.close()
        if has_crashed:
            return {"outcome": "crashed"}
        if not isinstance(ending, Mapping) or "outcome" not in ending:
            raise ErrorReply(
                f'run() returned {ending!r:.80}; return {{"outcome": ..., "done": [...]}}'
            )
        return ending
