"""What a user writes: a class that says how to start a job, read its status and act on it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar, overload

Status = str | int | Enum
Refusals = type[BaseException] | tuple[type[BaseException], ...]
Method = TypeVar("Method", bound=Callable[[Any], object])

MARK = "__plangate_action__"


@dataclass(frozen=True, slots=True)
class ActionOptions:
    auto: bool
    refuses: Refusals
    reopens: Collection[Status]
    faults: bool
    single: bool


@dataclass(frozen=True, slots=True)
class Calls:
    store: object
    reads: Collection[str]
    writes: Collection[str]


class Harness:
    """Subclass this. It runs against a real store and empties it, so give it a temporary one.

    Any of its methods may be `async`.
    """

    machine: str | None = None  # a configured machine, in place of `terminal` and `done`
    terminal: Collection[Status] = ()
    done: Status | None = None
    needs: str | None = None  # done is lawful only after this effect
    once: Collection[str] = ()  # effects that must not repeat
    resting: Collection[Status] = ()  # live states that wait for a person
    points: Sequence[Calls] = ()

    def setup(self) -> object:
        """Runs once in each process."""
        return None

    def fresh(self) -> object:
        """Runs before each execution: empty the store, and add a job."""
        raise NotImplementedError

    def status(self) -> object:
        """The stored status, or a dict of them by job. None is a job that does not exist."""
        raise NotImplementedError

    def close(self) -> object:
        """Runs after each execution."""
        return None


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(
    *,
    auto: bool = False,
    refuses: Refusals = (),
    reopens: Collection[Status] = (),
    faults: bool = True,
    single: bool = False,
) -> Callable[[Method], Method]: ...
def action(
    method: Method | None = None,
    /,
    *,
    auto: bool = False,
    refuses: Refusals = (),
    reopens: Collection[Status] = (),
    faults: bool = True,
    single: bool = False,
) -> Method | Callable[[Method], Method]:
    """Mark a method as something that may happen at any time, and twice at once.

    auto: the system does it unasked, as it runs a worker or a sweeper.
    refuses: the exceptions with which it lawfully says no.
    reopens: the terminal statuses that it may leave.
    faults: False for no crash, error or lost reply in it.
    single: True if it never overlaps itself.
    """

    if not isinstance(refuses, type):
        refuses = tuple(refuses)

    def mark(method: Method) -> Method:
        setattr(method, MARK, ActionOptions(auto, refuses, reopens, faults, single))
        return method

    return mark if method is None else mark(method)


def calls(store: object, *, reads: Collection[str] = (), writes: Collection[str] = ()) -> Calls:
    """For `points`: these methods of a class, object or module are each one atomic storage call."""
    return Calls(store, reads, writes)
