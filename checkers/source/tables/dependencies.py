"""States that a dependency defines. Only the project's uses of them can be read."""

import re
from collections.abc import Iterator

from ..names.resolver import Resolver
from ..names.targets import outside_among
from ..reading.tree import Node


def shortened(dotted: str) -> str:
    """What stays the same when a package also offers a class from another of its modules."""
    parts = dotted.split(".")
    return ".".join([parts[0], *parts[1:][-2:]])


def uses_of(names: Resolver, dotted: str) -> Iterator[Node]:
    """Where the project reads a member or constant such as `queuelib.status.Result.OK`."""
    word = dotted.rpartition(".")[2]
    for module in names.project.matching(re.escape(word), word):
        aliases = {word, *(alias.text for alias in module.imports_of(word))}
        named = (node for each in sorted(aliases) for node in module.named(each, "name"))
        for node in (*module.named(word, "attr"), *named):
            if shortened(dotted) in _outside(names, node):
                yield node


def members_used(names: Resolver, owner: str) -> list[str]:
    """The members of an enum, class or module that the project reads."""
    found: dict[str, None] = {}
    for module in names.project.matching("", owner.rpartition(".")[2]):
        for node in module.root.of_kind("attr", "name"):
            for member in _outside(names, node) if node.text[0].isalpha() else ():
                word = member.rpartition(".")[2]
                if member == shortened(f"{owner}.{word}") and not node.is_called:
                    found[word] = None
    return [word for word in found if word.isupper()] or list(found)


def _outside(names: Resolver, node: Node) -> list[str]:
    return list(map(shortened, outside_among(names.resolve(node))))
