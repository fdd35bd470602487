"""Puts commands to a Python adapter, sync or async, as method calls."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from ...spec.commands import OPTIONAL_FIELDS, SUBJECTS, Command
from .link import ErrorReply

Factory = Callable[[], object]


class Methods:
    def __init__(self, factory: Factory) -> None:
        self._runner = asyncio.Runner()  # one loop for the adapter's life, made on first use
        self._factory = factory
        self._adapter: object = None
        self._profiled = False
        self._takes: dict[str, set[str] | None] = {}

    def answer(self, command: Command) -> object:
        op = command["op"]
        if op == "hello":
            self._adapter = self._finished(self._factory())
            return self._call(op, {})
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
