"""The one status machine that every command judges by."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, Self

from ..spec.errors import CannotCheck, did_you_mean

Edge = tuple[str, str]


class Transition(NamedTuple):
    source: str | None  # None: creation
    target: str
    actor: str | None = None


class UnknownState(CannotCheck):
    def __init__(self, machine: str, key: str, word: str, states: Iterable[str]) -> None:
        self.key, self.problem = key, f"there is no state {word!r}{did_you_mean(word, states)}"
        super().__init__(f"machines.{machine}.{key}: {self.problem}")


def folded(word: str) -> str:
    """What pending_review, Pending Review and PendingReview have in common."""
    return re.sub(r"(?<=[^\W_])[\s_-]+", "", word.strip().upper())


@dataclass(frozen=True, slots=True, kw_only=True)
class Machine:
    name: str
    states: tuple[str, ...]
    done: str
    spellings: Mapping[str, str] = field(default_factory=dict)  # from a stored word to its state
    initial: frozenset[str] = frozenset()  # empty: any state may be the first
    edges: frozenset[Edge] | None = None  # None: there is no table
    # None switches the rule of each of these four off.
    done_from: frozenset[str] | None = None
    terminal: frozenset[str] | None = None
    unconditional: frozenset[str] | None = None
    forbidden: frozenset[Edge] | None = None
    interrupts: frozenset[str] = frozenset()  # terminal, and set from outside
    column: str | None = None  # table.column

    def __post_init__(self) -> None:
        named: dict[str, Iterable[str] | None] = {
            "done": [self.done],
            "values": self.spellings.values(),
            "initial": self.initial,
            "transitions": [end for edge in self.edges or () for end in edge],
            "done-from": self.done_from,
            "terminal": self.terminal,
            "unconditional": self.unconditional,
            "forbidden": [end for edge in self.forbidden or () for end in edge],
            "interrupts": self.interrupts,
        }
        for key, words in named.items():
            if unknown := set(words or ()).difference(self.states):
                raise UnknownState(self.name, key, min(unknown), self.states)

    @classmethod
    def from_table(cls, name: str, table: Mapping[Any, Iterable[Any]], **keys: Any) -> Self:
        """`table` gives each state's successors. Its first row is the default `initial`."""
        edges = [(str(source), str(target)) for source in table for target in table[source]]
        states = tuple(dict.fromkeys([*map(str, table), *(target for _, target in edges)]))
        keys.setdefault("initial", frozenset(states[:1]))
        return cls(name=name, states=states, edges=frozenset(edges), **keys)

    def state(self, stored: object) -> str | None:
        """The state that a word, number or enum member stands for. Exact spellings win."""
        if isinstance(stored, Enum):
            return self.state(stored.name) or self.state(stored.value)
        if not isinstance(stored, str | int):
            return None
        word = str(stored)
        if word in self.states:
            return word
        if word in self.spellings:
            return self.spellings[word]
        known = (*zip(self.states, self.states, strict=True), *self.spellings.items())
        near = {state for spelling, state in known if folded(spelling) == folded(word)}
        return near.pop() if len(near) == 1 else None

    def ends(self) -> frozenset[str]:
        """The terminal states, or else the table's dead ends."""
        if self.terminal is not None or self.edges is None:
            return self.terminal or frozenset()
        return frozenset(self.states) - {source for source, to in self.edges if source != to}

    def completes(self, change: Transition) -> bool:
        return change.target == self.done != change.source

    def in_order(self, states: Iterable[str]) -> list[str]:
        return sorted(states, key=self.states.index)
