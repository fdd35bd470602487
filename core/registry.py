"""Joins the catalogue's entries to their functions. Half a registration is an error, not a pass."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from .rules import Rule, catalogue

Function = TypeVar("Function", bound=Callable[..., object])


class HalfRegistered(Exception):
    """A rule has an entry and no function, or a function and no entry."""


class Registry(dict[str, Function]):
    """The functions of one signature, by rule. Calling it gives the decorator that adds one."""

    def __call__(self, rule: str) -> Callable[[Function], Function]:
        if rule not in catalogue():
            raise HalfRegistered(f"{rule} has a function, and no entry in the catalogue")

        def register(function: Function) -> Function:
            if self.setdefault(rule, function) is not function:
                raise HalfRegistered(f"{rule} has two functions")
            return function

        return register


def require_whole(entries: Iterable[Rule], *registries: Collection[str]) -> None:
    """A command calls this as it loads its rules."""
    listed = {rule.name for rule in entries}
    registered = {rule for registry in registries for rule in registry}
    if missing := sorted(listed - registered):
        raise HalfRegistered(f"{missing[0]} is in the catalogue, and has no function")
    if missing := sorted(registered - listed):
        raise HalfRegistered(f"{missing[0]} has a function, and no entry for this command")
