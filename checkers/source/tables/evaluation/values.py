"""The interpreter's values. Lists, sets, tuples and dicts are Python's own."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NoReturn, Protocol, Self

from ...names.resolver import Resolver
from ...reading.tree import Node

# What Python's own values, and the models of libraries, raise when user code misuses them.
MISUSE = (TypeError, ValueError, LookupError, AttributeError)


class Unreadable(Exception):
    """Something cannot be known without running the program."""

    def __init__(self, why: str, at: Node | None = None) -> None:
        super().__init__(why)
        self.at = at

    def near(self, node: Node) -> Self:
        """Gives it a place, unless it has one."""
        self.at = self.at or node
        return self


def misuse(error: Exception, at: Node | None = None) -> Unreadable:
    return Unreadable(f"evaluating it raises {type(error).__name__}", at)


class TooCostly(Exception):
    """A search or an evaluation ran out of steps."""


@dataclass(eq=False)
class Unknown:
    """A value that can be stored and passed on. Looking into it is an error."""

    problem: Unreadable
    source: object = field(default=None, repr=False)  # the container that it may be a part of
    made_of: tuple[Any, ...] = field(default=(), repr=False)  # a call's function and arguments

    def fail(self, *_: object) -> NoReturn:
        raise Unreadable(str(self.problem), self.problem.at)

    __iter__ = __bool__ = __len__ = __contains__ = __getitem__ = __str__ = __call__ = fail


@dataclass(frozen=True)
class Outside:
    """Something from outside the project that has no model here."""

    name: str

    @property
    def problem(self) -> Unreadable:
        return Unreadable(f"{self.name.removeprefix('builtins.')} is only known at run time")

    def fail(self, *_: object) -> NoReturn:
        raise self.problem

    __iter__ = __bool__ = __len__ = __contains__ = __str__ = fail


class PlacedText(str):
    """A string that knows where it was written."""

    at: Node


class PlacedNumber(int):
    at: Node


@dataclass(frozen=True, eq=False)
class Member:
    owner: "Class"
    name: str
    value: Any
    at: Node | None = None

    def _identity(self) -> object:
        return self.value if self.owner.mixes_in else (id(self.owner), self.name)

    def __eq__(self, other: object) -> bool:
        return self._identity() == (other._identity() if isinstance(other, Member) else other)

    def __hash__(self) -> int:
        return hash(self._identity())

    def __lt__(self, other: Self) -> bool:
        return bool(self.value < getattr(other, "value", other))

    def __le__(self, other: Self) -> bool:
        return self == other or self < other

    def __str__(self) -> str:
        return str(self.value) if self.owner.mixes_in else f"{self.owner.name}.{self.name}"


@dataclass(eq=False)
class Scope:
    node: Node
    outer: "Scope | None"
    values: dict[str, Any] = field(default_factory=dict)
    yielded: list[Any] = field(default_factory=list)

    def __repr__(self) -> str:
        """Evaluated code can call `str` on a function. Spelling out all it sees takes hours."""
        return "<scope>"


@dataclass(eq=False)
class Function:
    node: Node
    scope: Scope
    bound: tuple[Any, ...] = ()
    marks: list[Any] = field(default_factory=list)  # left by the decorators of libraries


@dataclass(eq=False)
class Partial:
    function: Any
    given: list[Any]
    named: dict[str, Any]


@dataclass(eq=False)
class Class:
    name: str
    node: Node
    bases: list[Any]
    values: dict[str, Any] = field(repr=False)
    members: dict[str, Member] | None = field(default=None, repr=False)  # of an enum, with aliases
    mixes_in: bool = False  # whether members equal their values

    def lineage(self) -> Iterator["Class"]:
        yield self
        for base in self.bases:
            yield from base.lineage() if isinstance(base, Class) else ()

    def outside_bases(self) -> list[Any]:
        return [b for each in self.lineage() for b in each.bases if not isinstance(b, Class)]

    def everything(self) -> dict[str, Any]:
        return {k: v for each in reversed([*self.lineage()]) for k, v in each.values.items()}

    def __iter__(self) -> Iterator[Member]:
        if self.members is None:
            raise Unreadable(f"{self.name} is not an enum")
        return (member for name, member in self.members.items() if member.name == name)


@dataclass(eq=False)
class Instance:
    owner: Class
    values: dict[str, Any] = field(default_factory=dict)
    model: "Model | None" = None  # if the class extends a library's

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values.values())


@dataclass(frozen=True)
class LiteralType:
    values: tuple[Any, ...]

    def __or__(self, other: object) -> "LiteralType":
        if other is not None and not isinstance(other, LiteralType):
            raise Unreadable("the type is more than a Literal")
        return LiteralType(self.values + (other.values if other else ()))


@dataclass(frozen=True)
class Declared:
    """What a table declares, before its values are matched to states."""

    edges: list[tuple[Any, Any]]
    states: list[Any] = field(default_factory=list)
    initial: list[Any] = field(default_factory=list)
    triggers: list[tuple[str, Any]] = field(default_factory=list)  # methods, and where each leads


class Evaluation(Protocol):
    names: Resolver

    def value(self, node: Node, scope: Scope) -> Any: ...


class Model:
    """Stands in for an object of a library. User code reaches only the names in `offers`."""

    offers: ClassVar[tuple[str, ...]] = ()

    def part(self, name: str) -> Any:
        is_of_table = name in ("branches", "edges", "events", "nodes", "states", "transitions")
        return Unknown(Unreadable(f"{name} is not modelled"), source=self if is_of_table else None)

    def declared(self, evaluation: Evaluation) -> Declared:
        """The machine that the object is."""
        raise Unreadable("it is a part of a machine, not a machine")


def known(value: Any) -> Any:
    """The value, if it can be looked into."""
    return value.fail() if isinstance(value, Unknown | Outside) else value


def is_state(value: object) -> bool:
    return isinstance(value, str | int | Member) and not isinstance(value, bool)


def listed(value: Any) -> list[Any]:
    """One state or several, as a list. The order of a set is made the same in every run."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda each: str(each) if is_state(each) else "")
    return [value] if is_state(value) or value is None or isinstance(value, Model) else list(value)


def is_mutable(value: object) -> bool:
    return isinstance(value, list | set | dict | Model | Instance)
