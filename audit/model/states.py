"""A machine as a log knows it: how rows spell its states, and what each hop is held to."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...core.results import Breach
from ...machine.history import Occasion, check_history, told
from ...machine.model import Machine, Transition, folded

# A status as `str()` gives it from an enum, or as a data frame gives it from a code.
_DRESSED = re.compile(r"(\d+)\.0+|\w+\.(\w+)")


class StateNames:
    def __init__(self, kind: str, own: Machine | None) -> None:
        """With no machine, any word is a state and no rule applies."""
        self.kind, self.own = kind, own
        self.machine = own or Machine(name=kind, states=("",), done="")
        self.usual_order = self.machine.states
        self._strangers: dict[str, str] = {}
        self.check = lru_cache(4_096)(lambda source, target: tuple(self._check(source, target)))

    def state(self, word: str) -> str:
        word = word.strip()
        return self._own_state(word) or self._strangers.setdefault(folded(word), word)

    def _own_state(self, word: str) -> str | None:
        if self.own is None:
            return None
        dressed = _DRESSED.fullmatch(word)
        return self.own.state(word) or self.own.state(dressed and (dressed[1] or dressed[2]))

    def stage(self, state: str) -> str:
        """The nearest status of the lifecycle, if the machine follows it."""
        return ""

    def listed(self, state: str) -> str:
        """The name under which the machine lists a state."""
        return state

    def knows(self, state: str) -> bool:
        return self.listed(state) in self.machine.states

    def is_done(self, state: str) -> bool:
        return state == self.machine.done

    def is_terminal(self, state: str) -> bool:
        return self.listed(state) in self.machine.ends()

    def completes(self, source: str, target: str) -> bool:
        return self.is_done(target) and not self.is_done(source)

    def _check(self, source: str, target: str) -> Iterator[Occasion]:
        """Judges one hop. An empty source is a creation."""
        machine = self.machine
        if source or machine.initial:
            yield from check_history(machine, [Transition(source or None, target)])
        is_unlisted = machine.edges is None if source else not machine.initial
        if self.own and is_unlisted and not self.knows(target):
            breach = Breach("only the machine's states", told(source or None, target))
            yield Occasion(0, "forbidden-edge", breach)
