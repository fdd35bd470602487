"""A harness's statuses and machine, in the words in which they are reported."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from ...machine.model import Machine
from ...spec.errors import CannotCheck
from .records import Description


class Terms:
    def __init__(
        self, description: Description, configured: Machine | None, members: Mapping[str, str]
    ) -> None:
        """`members` has the value of each enum member that was met, by name."""
        self.description, self.configured, self.members = description, configured, members
        self._names = {value: name for name, value in members.items()}

    def state(self, word: str) -> str:
        """A member's name and its value are one status."""
        name = word if word in self.members else self._names.get(word, word)
        if (machine := self.configured) is None:
            return name
        return machine.state(name) or machine.state(self.members.get(name)) or name

    def states(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.state, words))

    @cached_property
    def machine(self) -> Machine:
        terminal = self.states(self.description.terminal)
        if (machine := self.configured) is None:
            done = self.state(self.description.done or "")
            return Machine(name="job", states=(*terminal, done), done=done, terminal=terminal)
        if not (terminal := terminal | machine.ends()):
            raise CannotCheck(f"machines.{machine.name}: list its `terminal` states")
        states = tuple(dict.fromkeys([*machine.states, *sorted(terminal)]))
        return replace(machine, states=states, terminal=terminal)

    def reopens(self, action: str) -> frozenset[str]:
        known = self.description.actions.get(action)
        return self.states(known.reopens if known else ())
