"""What the runner, the reducer and the verdict need to know of a contract."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from ...spec.commands import Command
from .link import Link
from .outcome import Breaches, Hop, Trace

if TYPE_CHECKING:
    from .session import Session


class Judging(Protocol):
    """A contract's oracle, which remembers an episode."""

    witnesses: Counter[str]
    derailed: bool  # nothing more can be judged before a reset


OracleT = TypeVar("OracleT", bound=Judging)
ReplyT = TypeVar("ReplyT")

# How many commands of an episode were judged, and what the last of them broke.
Stretch = tuple[int, Breaches]


class Contract(ABC, Generic[OracleT, ReplyT]):
    name: str  # also the capability by which an engine asks for it
    capabilities: Sequence[str]
    default_steps: int
    tour_steps: int  # above what the whole tour takes
    fallbacks: Collection[str] = ()  # rules that are told after the others
    needs_one_of: Mapping[str, Sequence[str]]  # the capabilities that put a rule within reach

    @abstractmethod
    def new_oracle(self, capabilities: frozenset[str], tolerated: Collection[str]) -> OracleT: ...

    @abstractmethod
    def normalised(self, command: object) -> Command:
        """A command from a file, in full form. Raises pydantic's ValidationError."""

    def hops(self, oracle: OracleT) -> frozenset[Hop]:
        """The status changes that the oracle has seen, if the contract has statuses."""
        return frozenset()

    def bent(self, command: Command, oracle: OracleT) -> Command:
        """The nearest command that suits the engine's state."""
        return command

    @abstractmethod
    def objection(self, command: Command, oracle: OracleT) -> str | None:
        """Why the command cannot be sent now, if it cannot."""

    @abstractmethod
    def exchange(self, link: Link, command: Command, oracle: OracleT) -> tuple[ReplyT, Breaches]:
        """Put one command to the engine, and judge what comes of it."""

    @abstractmethod
    def tour(self, session: "Session", oracle: OracleT, steps: int) -> Iterator[Stretch]:
        """Play the fixed episodes, in at most `steps` commands."""

    @abstractmethod
    def walks(
        self, session: "Session", oracle: OracleT, steps: int, random: Random
    ) -> Iterator[Stretch]:
        """Play drawn episodes, in exactly `steps` commands."""

    @abstractmethod
    def rewrites(self, trace: Trace) -> Iterable[Trace]:
        """Simpler traces for the reducer to try."""

    @abstractmethod
    def size(self, trace: Trace) -> tuple[int, ...]: ...

    @abstractmethod
    def tell(self, trace: Trace, replies: Sequence[ReplyT] = ()) -> list[str]:
        """The trace as lines for a person."""
