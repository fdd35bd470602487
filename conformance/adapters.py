"""Puts commands to a Python adapter, in the way of the contract that it declares."""

from collections.abc import Callable, Collection, Mapping

from ..spec.commands import Command
from ..spec.executor import Capability
from .driver.methods import Ask, Factory, Methods
from .executor.adapter import ExecutorAdapter
from .lifecycle.adapter import LifecycleAdapter


class PythonAdapter:
    def __init__(self, factory: Factory, ask: Ask) -> None:
        self._factory, self._ask, self._methods = factory, ask, Methods()
        self._answer: Callable[[Command], object] = LifecycleAdapter(self._methods).answer

    def answer(self, command: Command) -> object:
        if command["op"] != "hello":
            return self._answer(command)
        self._methods.open(self._factory)
        hello = self._methods.call("hello", {})
        declared = hello.get("capabilities") if isinstance(hello, Mapping) else None
        if isinstance(declared, Collection) and Capability.EXECUTOR in declared:
            self._answer = ExecutorAdapter(self._methods, self._ask).answer
        return hello

    def close(self) -> None:
        self._methods.close()
