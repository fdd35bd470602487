"""What a run needs of an engine, however it is reached."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from ...spec.commands import Command, Json
from ...spec.errors import CannotCheck

T = TypeVar("T")


class EngineBroke(CannotCheck):
    """The engine or its adapter gave no usable reply."""


class ErrorReply(EngineBroke):
    """The adapter said that it broke, and can still be spoken to."""


class Link(Protocol):
    """Sending and receiving are apart, so that one reply is judged while the next is made."""

    def send(self, command: Command) -> None: ...

    def receive(self, shape: type[T]) -> T:
        """The reply to the command last sent. Raises EngineBroke."""

    def converse(self, command: Command, shape: type[T], answer: Callable[[T], Json | None]) -> T:
        """Send a command, answer the engine's lines, and return the first that has no answer."""

    def close(self) -> None: ...


def timed_out(seconds: float) -> EngineBroke:
    return EngineBroke(f"the engine gave no reply in {seconds:g} s (--timeout sets the limit)")
