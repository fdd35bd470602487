"""What the driver needs of a contract: commands to send, and a judgement of each reply."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from random import Random
from typing import Generic, Protocol, TypeVar

from ...core.rules import rules_of_contract
from ...spec.commands import Command
from .link import Link
from .outcome import Breaches, Trace


class Oracle(Protocol):
    """Remembers an episode."""

    @property
    def witnesses(self) -> Counter[str]: ...

    @property
    def derailed(self) -> bool:
        """Whether nothing more can be judged before a reset."""


OracleT = TypeVar("OracleT", bound=Oracle)
ReplyT = TypeVar("ReplyT")


@dataclass(frozen=True, slots=True)
class Walk(Generic[ReplyT]):
    """A drawn trace, made a command at a time from the last reply and the position."""

    length: int
    next_command: Callable[[ReplyT | None, int], Command]


class Contract(ABC, Generic[OracleT, ReplyT]):
    """A contract as it applies to one engine."""

    name: str  # also the capability by which an engine asks for it
    capabilities: Sequence[str]  # all that an engine may declare
    default_steps: int
    tour_steps: int  # the share of a run that is kept for the tour
    fallbacks: Collection[str] = ()  # rules that are told after the others
    # Whether the driver sends each command as it is, and so can do that before it judges the last.
    sends_ahead = False

    def __init__(self, declared: Iterable[str]) -> None:
        self.declared = frozenset(declared).intersection(self.capabilities)
        self.rules = rules_of_contract(self.name, self.declared)
        self.unsupported = {
            rule.name: f"needs {' or '.join(rule.needs)}"
            for rule in self.rules
            if rule.needs and self.declared and self.declared.isdisjoint(rule.needs)
        }

    def lacking(self) -> list[str]:
        """The capabilities to tell the engine's author of."""
        return [each for each in self.capabilities if each not in self.declared]

    @abstractmethod
    def new_oracle(self) -> OracleT: ...

    @abstractmethod
    def normalised(self, command: object) -> Command:
        """A command from a file, in full form. Raises pydantic's ValidationError."""

    def taken(self, oracle: OracleT) -> Mapping[str, AbstractSet[tuple[str, str]]]:
        """The edges that the oracle has seen taken, by machine."""
        return {}

    def unplayed(self, oracle: OracleT) -> Sequence[str]:
        """What a replayed trace asked for, and this engine gave no occasion to do."""
        return ()

    def clamped(self, command: Command, oracle: OracleT) -> Command:
        """The nearest command that suits the engine's state."""
        return command

    @abstractmethod
    def why_invalid(self, command: Command, oracle: OracleT) -> str | None:
        """Why the command cannot be sent now, if it cannot."""

    @abstractmethod
    def receive(self, link: Link, command: Command, oracle: OracleT) -> ReplyT:
        """What comes of a command. Without `sends_ahead`, this puts it to the engine too."""

    @abstractmethod
    def judge(self, command: Command, reply: ReplyT, oracle: OracleT) -> Breaches: ...

    @abstractmethod
    def tour(self, oracle: OracleT) -> Iterator[Trace]:
        """The fixed episodes. Each is played before the next is asked for."""

    @abstractmethod
    def walks(self, random: Random) -> Iterator[Walk[ReplyT]]:
        """Drawn episodes, without end."""

    @abstractmethod
    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        """Simpler traces for the reducer to try."""

    @abstractmethod
    def size(self, trace: Trace) -> tuple[int, ...]: ...

    @abstractmethod
    def tell(self, trace: Trace, replies: Sequence[ReplyT] = ()) -> list[str]:
        """The trace as lines for a person."""
