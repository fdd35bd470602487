"""The text of strings that are put together from pieces, as far as it can be known."""

import re
from collections.abc import Iterator
from itertools import count, islice, product

from ..names.resolver import Resolver
from ..names.scopes import returned, value_of
from ..reading.tree import DISPLAYS, Node
from .vocabulary import SAME_TEXT

DONE = "__done__"  # stands in a text for the value that is being followed
UNKNOWN = "__unknown__"
MOST_VARIANTS = 8
MOST_PIECES = 2_000

_WRAPPERS = ("text", "SQL", "dedent", "cleandoc", "str", "Identifier", "Literal")
_PERCENT = re.compile(r"%(?:\((\w+)\))?[sdr]")
_BRACES = re.compile(r"\{(\w*)[^{}]*\}")


def whole_string(node: Node) -> Node:
    """The outermost expression that formats or joins a piece into a string."""
    while True:
        outer = node.parent
        if outer.kind in ("kw", "pair", *DISPLAYS):
            outer = outer.parent.parent if outer.kind == "pair" else outer.parent
            if not outer.is_call_of("join", "format") and not _is_operator(outer, "Mod"):
                return node
        if outer.kind == "attr" and outer.text == "format":
            outer = outer.parent
        is_format = outer.is_call_of("format", "join") and outer.kids[0].kind == "attr"
        if not (is_format or outer.kind == "fstr" or _is_operator(outer, "Add", "Mod")):
            return node
        node = outer


def _is_operator(node: Node, *names: str) -> bool:
    return node.kind == "binop" and node.text in names


class Renderer:
    """Renders an expression, with `filling` in the place of one of its nodes."""

    def __init__(self, names: Resolver, hole: Node | None = None, filling: str = "") -> None:
        self.names, self.hole, self.filling = names, hole, filling
        self._open: set[Node] = set()
        self._pieces = 0

    def texts(self, node: Node) -> list[str]:
        self._pieces += 1
        if node is self.hole:
            return [self.filling]
        if node in self._open or self._pieces > MOST_PIECES:
            return [UNKNOWN]
        self._open.add(node)
        found = list(islice(self._variants(node), MOST_VARIANTS))
        self._open.remove(node)
        return found or [UNKNOWN]

    def of_variable(self, bindings: list[Node]) -> Iterator[str]:
        """Each value that a variable is given, with all that `+=` adds to it."""
        added = [each.parent.kids[1] for each in bindings if each.parent.kind == "augment"]
        for start in filter(None, map(value_of, bindings)):
            yield from self._joined([start, *added])

    def _variants(self, node: Node) -> Iterator[str]:
        if node.kind in ("str", "num"):
            yield node.text
        elif node.kind == "fstr" or _is_operator(node, "Add"):
            yield from self._joined(node.kids)
        elif _is_operator(node, "Mod"):
            values = node.kids[1].kids if node.kids[1].kind in ("tuple", "dict") else node.kids[1:]
            yield from self._filled(node.kids[0], _PERCENT, values)
        elif node.kind == "ifexp":
            yield from (*self.texts(node.kids[0]), *self.texts(node.kids[2]))
        elif node.kind == "call":
            yield from self._of_call(node)
        elif node.kind in ("name", "attr"):
            yield from self.of_variable(self.names.bindings(node))

    def _of_call(self, call: Node) -> Iterator[str]:
        function, *given = call.kids
        receiver = function.kids[0] if function.kind == "attr" else None
        if call.label in _WRAPPERS and given:
            yield from self.texts(given[0])
        elif receiver and call.label == "format":
            yield from self._filled(receiver, _BRACES, given)
        elif receiver and call.label == "join" and given and given[0].kind in DISPLAYS:
            yield from self._joined(given[0].kids, self.texts(receiver)[0])
        elif receiver and (call.label in SAME_TEXT or call.label in ("bindparams", "replace")):
            yield from self.texts(receiver)
        elif re.search("sql|query|statement", call.label, re.IGNORECASE):
            for called in self.names.functions(function):
                yield from (text for value in returned(called) for text in self.texts(value))

    def _joined(self, parts: list[Node], separator: str = "") -> Iterator[str]:
        return (separator.join(texts) for texts in product(*map(self.texts, parts)))

    def _filled(self, template: Node, field: re.Pattern[str], given: list[Node]) -> Iterator[str]:
        values = {str(at): node for at, node in enumerate(given)}
        values |= {n.text or n.kids[0].text: n.kids[-1] for n in given if n.kind in ("kw", "pair")}
        for text in self.texts(template):
            position = count()

            def fill(found: re.Match[str], position: Iterator[int] = position) -> str:
                value = values.get(found[1] or str(next(position)))
                return self.texts(value)[0] if value else UNKNOWN

            yield field.sub(fill, text)
