"""Calls the methods of a Python adapter, sync or async."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from ...spec.commands import Command, Json
from .link import ErrorReply

Factory = Callable[[], object]
Ask = Callable[[Json], Json]  # carries a call of the engine's to plangate, and gives the answer


class Answerer(Protocol):
    """The engine's end of a link."""

    def answer(self, command: Command) -> object: ...

    def close(self) -> None: ...


class Methods:
    def __init__(self) -> None:
        self._runner = asyncio.Runner()  # one loop for the adapter's life, made on first use
        self._adapter: object = None
        self._takes: dict[str, set[str] | None] = {}

    def open(self, factory: Factory) -> None:
        self._adapter = self._finished(factory())

    def close(self) -> None:
        try:
            if hasattr(self._adapter, "close"):
                self.call("close", {})
        finally:
            self._runner.close()

    def call(self, name: str, fields: dict[str, Any]) -> object:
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
