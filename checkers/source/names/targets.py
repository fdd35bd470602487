"""What a name can refer to."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from ..reading.tree import Node


@dataclass(frozen=True, slots=True)
class Package:
    """A module or package of the project."""

    name: str


Target = Node | Package | str  # a binding, a module, or the dotted name of something outside
T = TypeVar("T")


def is_class(target: Target) -> bool:
    return isinstance(target, Node) and target.kind == "class"


def remembered(method: Callable[..., Iterable[T]]) -> Callable[..., list[T]]:
    """Answer each question once, without repeats. One that leads back to itself has no answer."""

    @wraps(method)
    def answer(self: Any, *arguments: Hashable) -> list[T]:
        key = method, *arguments
        found: list[T] | None = self.answers.get(key)
        if found is None:
            self.answers[key] = []
            found = self.answers[key] = list(dict.fromkeys(method(self, *arguments)))
        return found

    return answer
