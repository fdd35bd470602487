"""Puts commands to a Python adapter, sync or async, as method calls."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any

from ...spec.commands import OPTIONAL_FIELDS, SUBJECTS, Command, Json
from ...spec.executor import Capability
from ..executor import World
from .link import ErrorReply

Factory = Callable[[], object]


class Methods:
    def __init__(self, factory: Factory, ask: Callable[[Json], Json] | None = None) -> None:
        """`ask` carries an executor's call to plangate, and returns the answer."""
        self._ask = ask
        self._is_executor = False
        self._runner = asyncio.Runner()  # one loop for the adapter's life, made on first use
        self._factory = factory
        self._adapter: object = None
        self._profiled = False
        self._takes: dict[str, set[str] | None] = {}

    def answer(self, command: Command) -> object:
        op = command["op"]
        if op == "hello":
            self._adapter = self._finished(self._factory())
            hello = self._call(op, {})
            declared = hello.get("capabilities") if isinstance(hello, Mapping) else None
            self._is_executor = isinstance(declared, Collection) and Capability.EXECUTOR in declared
            return hello
        if self._is_executor:
            return self._run(command) if op == "run" else self._reset()
        fields = dict.fromkeys(OPTIONAL_FIELDS.get(op) or SUBJECTS.get(op, ())) | command
        del fields["op"]
        accepted = self._call(op, fields)
        if not isinstance(accepted, bool):
            raise ErrorReply(f"{op}() returned {accepted!r:.80}; return True or False for accepted")
        reply = {"accepted": accepted, "state": self._call("state", {})}
        if op == "reset":
            self._profiled = "profiles" in command
        if self._profiled:
            reply["profiles"] = self._call("profile_state", {})
        return reply

    def close(self) -> None:
        try:
            if hasattr(self._adapter, "close"):
                self._call("close", {})
        finally:
            self._runner.close()

    def _reset(self) -> object:
        self._call("reset", {})
        return {}

    def _run(self, command: Command) -> object:
        assert self._ask is not None
        world = World(self._ask, command["now"])
        fields = {"plan": command["plan"], "deadline": command["deadline"], "world": world}
        try:
            ending = self._call("run", fields)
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

    def _call(self, name: str, fields: dict[str, Any]) -> object:
        method = getattr(self._adapter, name, None)
        if not callable(method):
            signature = f"{name}({', '.join(['self', *fields])})"
            raise ErrorReply(f"implement {type(self._adapter).__name__}.{signature} next")
        if name not in self._takes:
            self._takes[name] = _keywords(method)
        if (takes := self._takes[name]) is not None:
            fields = {key: value for key, value in fields.items() if key in takes}
        return self._finished(method(**fields))

    def _finished(self, result: object) -> object:
        if isinstance(result, Awaitable):
            return self._runner.get_loop().run_until_complete(result)
        return result


def _keywords(method: Callable[..., object]) -> set[str] | None:
    """The keywords that a method takes, or None for any."""
    parameters = inspect.signature(method).parameters
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return None
    return set(parameters)
