"""Puts commands to a Python adapter, in the way of the contract that it declares."""

from collections.abc import Collection, Mapping

from ..spec.commands import OPTIONAL_FIELDS, SUBJECTS, Command
from ..spec.executor import Capability
from .driver.link import ErrorReply
from .driver.methods import Ask, Factory, Methods
from .executor.world import ExecutorWorld


class PythonAdapter:
    def __init__(self, factory: Factory, ask: Ask) -> None:
        self._factory, self._ask, self._methods = factory, ask, Methods()
        self._is_executor = self._has_profiles_on = False

    def answer(self, command: Command) -> object:
        if command["op"] == "hello":
            return self._hello()
        if not self._is_executor:
            return self._lifecycle_reply(command)
        if command["op"] == "run":
            return self._run(command)
        self._methods.call("reset", {})
        return {}

    def close(self) -> None:
        self._methods.close()

    def _hello(self) -> object:
        self._methods.open(self._factory)
        hello = self._methods.call("hello", {})
        declared = hello.get("capabilities") if isinstance(hello, Mapping) else None
        self._is_executor = isinstance(declared, Collection) and Capability.EXECUTOR in declared
        return hello

    def _lifecycle_reply(self, command: Command) -> object:
        op = command["op"]
        fields = dict.fromkeys(OPTIONAL_FIELDS.get(op) or SUBJECTS.get(op, ())) | command
        del fields["op"]
        accepted = self._methods.call(op, fields)
        if not isinstance(accepted, bool):
            raise ErrorReply(f"{op}() returned {accepted!r:.80}; return True or False for accepted")
        reply = {"accepted": accepted, "state": self._methods.call("state", {})}
        if op == "reset":
            self._has_profiles_on = "profiles" in command
        if self._has_profiles_on:
            reply["profiles"] = self._methods.call("profile_state", {})
        return reply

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
