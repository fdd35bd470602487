"""What the driver needs of a contract: commands to send, and a judgement of each reply."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Generic

from typing_extensions import TypeVar

from ...core.rules import rules_of_contract
from ...spec.commands import Command
from .link import Link
from .outcome import Breaches, TakenEdge, Trace

ReplyT = TypeVar("ReplyT", default=Any)


class Oracle(ABC, Generic[ReplyT]):
    """Remembers an episode, and so knows what may be sent next and what is due in reply."""

    def __init__(self) -> None:
        self.witnesses: Counter[str] = Counter()
        self.taken: set[TakenEdge] = set()
        self.unplayed: list[str] = []  # what a trace asked for, and the engine gave no occasion for
        self.derailed = False  # nothing more can be judged before a reset

    def clamped(self, command: Command) -> Command:
        """The nearest command that suits the engine's state."""
        return command

    @abstractmethod
    def why_invalid(self, command: Command) -> str | None:
        """Why the command cannot be sent now, if it cannot."""

    @abstractmethod
    def judge(self, command: Command, reply: ReplyT) -> Breaches:
        """The rules that this reply breaks. The command must have been valid."""


OracleT = TypeVar("OracleT", bound=Oracle, default=Any)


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
    def normalised(self, command: object, /) -> Command:
        """A command from a file, in full form. Raises pydantic's ValidationError."""

    @abstractmethod
    def receive(self, link: Link, command: Command, oracle: OracleT) -> ReplyT:
        """What comes of a command. Without `sends_ahead`, this puts it to the engine too."""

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
