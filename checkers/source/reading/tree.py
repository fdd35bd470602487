"""The lowered syntax tree: one small class of node, with its children in source order.

| kind                          | text      | kids                                            |
|-------------------------------|-----------|-------------------------------------------------|
| name, str, num, capture       | the value |                                                 |
| attr                          | attribute | value                                           |
| call                          |           | function, then values, kw, star and dstar       |
| kw, star, dstar, yield        | keyword   | value                                           |
| sub, pair                     |           | value and index; key and value                  |
| tuple, list, set, dict, fstr  |           | elements                                        |
| comp                          | its type  | element, then clause (target, source) and tests |
| binop, boolop, unary, compare | operators | operands                                        |
| ifexp                         |           | value, test, other value                        |
| lambda                        |           | group of param, value                           |
| def                           | name      | groups of decorators and param, returns, block  |
| param                         | name      | annotation, default, marker (*, ** or kw)       |
| class                         | name      | groups of decorators and bases, block           |
| assign, walrus                |           | targets, value                                  |
| declare                       |           | target, annotation, value                       |
| augment                       | operator  | target, value                                   |
| alias                         | the name  | str of its origin, as "module" or "module:name" |
| if, while                     |           | test, block, else block                         |
| for                           |           | target, source, block, else block               |
| with                          |           | item (value, target), block                     |
| try                           |           | block, except (type, target, block), two blocks |
| match                         |           | subject, case (pattern, guard, block)           |

Operators have the names of their classes in `ast`. An absent part is a node of kind `empty`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from operator import attrgetter
from typing import Any, NamedTuple

from .limits import STRING_OR_COMMENT

FUNCTIONS = ("def", "lambda")
DISPLAYS = ("tuple", "list", "set")


class Summary(NamedTuple):
    """All that is kept of a parsed file, in flat lists that JSON can hold."""

    nodes: list[Any]  # in post-order: kind, text, offset and arity
    statements: list[int]  # start and end offsets, alternating


class Node:
    __slots__ = ("first", "index", "kids", "kind", "module", "offset", "parent", "text")

    kind: str
    text: str
    offset: int
    kids: list["Node"]
    parent: "Node"  # the root is its own parent
    module: "Module"
    index: int
    first: int  # the index of its first descendant

    @property
    def line(self) -> int:
        return self.module.line_at(self.offset)

    def walk(self) -> list["Node"]:
        return self.module.nodes[self.first : self.index + 1]

    def of_kind(self, *kinds: str) -> list["Node"]:
        return [node for node in self.walk() if node.kind in kinds]

    def named(self, text: str, *kinds: str) -> list["Node"]:
        alike, key = self.module.by_text.get(text, []), attrgetter("index")
        start, end = (
            bisect_left(alike, self.first, key=key),
            bisect_right(alike, self.index, key=key),
        )
        return [node for node in alike[start:end] if node.kind in kinds]

    def holds(self, other: "Node") -> bool:
        return other.module is self.module and self.first <= other.index <= self.index

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.kind != "module":
            node = node.parent
            yield node

    def inside(self, *kinds: str) -> "Node | None":
        return next((node for node in self.ancestors() if node.kind in kinds), None)

    def keyword(self, name: str) -> "Node | None":
        """The value that a call gives for a keyword."""
        return next((k.kids[0] for k in self.kids if k.kind == "kw" and k.text == name), None)

    @property
    def label(self) -> str:
        """The last name in a reference, or in the function of a call: `c` for `a.b.c(d)`."""
        node = self.kids[0] if self.kind == "call" else self
        return node.text if node.kind in ("name", "attr") else ""

    def is_call_of(self, *labels: str) -> bool:
        return self.kind == "call" and self.label in labels

    @property
    def is_called(self) -> bool:
        return self.parent.kind == "call" and self.parent.kids[0] is self

    @property
    def is_spelling(self) -> bool:
        """Whether it takes the `.name` or `.value` of what may be a member."""
        return self.kind == "attr" and self.text in ("name", "value")

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text!r} {self.module.path}:{self.line}>"


class Module:
    def __init__(self, name: str, path: str, text: str, summary: Summary) -> None:
        self.name = name
        self.path = path
        self.text = text
        self.statements = summary.statements
        self.nodes: list[Node] = []
        self.by_text: dict[str, list[Node]] = {}
        pending: list[Node] = []
        no_kids: list[Node] = []  # one for all leaves, which are half of the nodes
        columns = (summary.nodes[column::4] for column in range(4))
        for index, (kind, word, offset, arity) in enumerate(zip(*columns, strict=True)):
            node = Node()
            node.kind, node.text, node.offset = kind, word, offset
            node.module, node.index = self, index
            if arity:
                node.kids = kids = pending[-arity:]
                del pending[-arity:]
                node.first = kids[0].first
                for kid in kids:
                    kid.parent = node
            else:
                node.kids, node.first = no_kids, index
            if word:
                self.by_text.setdefault(word, []).append(node)
            pending.append(node)
            self.nodes.append(node)
        self.root = self.nodes[-1]
        self.root.parent = self.root

    @property
    def package(self) -> str:
        return self.name if self.path.endswith("__init__.py") else self.name.rpartition(".")[0]

    def named(self, text: str, *kinds: str) -> list[Node]:
        return [node for node in self.by_text.get(text, ()) if node.kind in kinds]

    def imports_of(self, name: str) -> list[Node]:
        """The aliases of `from ... import name`."""
        return self._imports.get(name, [])

    @cached_property
    def _imports(self) -> dict[str, list[Node]]:
        imports: dict[str, list[Node]] = {}
        for alias in self.root.of_kind("alias"):
            imports.setdefault(alias.kids[0].text.partition(":")[2], []).append(alias)
        return imports

    @property
    def comments(self) -> list[int]:
        return [each.start() for each in STRING_OR_COMMENT.finditer(self.text) if each[0][0] == "#"]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def column_at(self, offset: int) -> int:
        return offset - self._line_starts[self.line_at(offset) - 1] + 1

    def source_line(self, line: int) -> str:
        return self.text[self._line_starts[line - 1] : self._line_starts[line] - 1]

    def statement_at(self, offset: int) -> tuple[int, int]:
        """The offsets of the simple statement, header or decorator round an offset."""
        bounds = self.statements
        at = bisect_right(range(0, len(bounds), 2), offset, key=bounds.__getitem__) - 1
        return (bounds[2 * at], bounds[2 * at + 1]) if at >= 0 else (0, 0)


def qualified(node: Node) -> str:
    """The dotted name of the function, class or module that is or holds a node."""
    names = [each.text for each in (node, *node.ancestors()) if each.kind in ("def", "class")]
    return ".".join([node.module.name, *reversed(names)])
