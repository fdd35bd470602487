"""What one move of a walk has to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..spec.commands import Json
from ..spec.replies import Plan, State

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Stock:
    """The values that a walk sends."""

    capabilities: frozenset[str]
    settings: Sequence[Json]  # all with one `max_attempts`, which `set` never changes
    criteria: dict[str, list[str]]  # by the name of the initiative
    plans: Sequence[list[Json]]


@dataclass(slots=True)
class Turn:
    stock: Stock
    state: State
    position: int
    luck: int  # random bits, used up by each roll
    name: str = ""  # the initiative that the move is aimed at
    index: int = 0  # and its plan

    @property
    def plan(self) -> Plan:
        return self.state[self.name].plans[self.index]

    def roll(self, sides: int) -> int:
        self.luck, face = divmod(self.luck, sides)
        return face

    def pick(self, choices: Sequence[T]) -> T:
        self.luck, face = divmod(self.luck, len(choices))
        return choices[face]

    def to_plan(self, op: str, **fields: object) -> Json:
        return {"op": op, "initiative": self.name, "plan": self.index, **fields}
