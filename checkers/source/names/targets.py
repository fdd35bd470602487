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


def nodes_among(targets: Iterable[Target], *kinds: str) -> list[Node]:
    """Those that the project binds: all of them, or those of some kinds."""
    return [t for t in targets if isinstance(t, Node) and (not kinds or t.kind in kinds)]


def outside_among(targets: Iterable[Target]) -> list[str]:
    return [target for target in targets if isinstance(target, str)]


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
