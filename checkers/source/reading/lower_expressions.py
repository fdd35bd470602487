"""Lowers expressions. Every method emits exactly one node, after its children."""

import ast
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, ClassVar

from .limits import MOST_DEPTH, Unparsable

Placed = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.alias | ast.pattern | ast.excepthandler


class ExpressionLowerer:
    _methods: ClassVar[dict[type, Callable[[Any, Any], int]]] = {}

    def __init__(self, text: str) -> None:
        self.text = text
        self.nodes: list[Any] = []
        self.statements: list[int] = []
        self.position = 0  # of the current statement, for the parts that have no text
        self._lines = ["", *text.split("\n")]
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self._lines[1:])]
        self._depth = 0

    def start(self, node: Placed) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Placed) -> int:
        return self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def _offset(self, number: int, column: int) -> int:
        """`ast` counts bytes, and a line of newer syntax has grown when it was rewritten."""
        line = self._lines[number]
        if not line.isascii():
            column = len(line.encode()[:column].decode(errors="ignore"))
        return self._starts[number] + (column if column < len(line) else len(line))  # noqa: FURB136

    def emit(self, kind: str, offset: int, arity: int = 0, text: str = "") -> int:
        self.nodes += kind, text, offset, arity
        return offset

    def lower(self, node: ast.AST | None) -> int:
        """Emit a node and return its offset."""
        if node is None:
            return self.emit("empty", self.position)
        if type(node) is ast.Name:  # a third of all nodes
            return self.emit("name", self._offset(node.lineno, node.col_offset), 0, node.id)
        kind = type(node)
        if (method := self._methods.get(kind)) is None:
            method = getattr(type(self), f"on_{kind.__name__}", ExpressionLowerer._other)
            self._methods[kind] = method
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self._too_deep()
        offset = method(self, node)
        self._depth -= 1
        return offset

    def _too_deep(self) -> Unparsable:
        line = self.text.count("\n", 0, self.position) + 1
        return Unparsable(f"it nests deeper than the limit of {MOST_DEPTH:,} levels", line)

    def of(self, kind: str, kids: Sequence[ast.AST | None], text: str = "") -> int:
        offsets = [self.lower(kid) for kid in kids]
        return self.emit(kind, offsets[0] if offsets else self.position, len(offsets), text)

    def _other(self, node: ast.AST) -> int:
        return self.of("other", list(ast.iter_child_nodes(node)), type(node).__name__)

    def on_Attribute(self, node: ast.Attribute) -> int:
        self.lower(node.value)
        return self.emit("attr", self.end(node) - len(node.attr), 1, node.attr)

    def on_Constant(self, node: ast.Constant | ast.MatchSingleton) -> int:
        value, offset = node.value, self.start(node)
        if isinstance(value, str):
            return self.emit("str", offset, 0, value)
        if value is None or isinstance(value, bool):
            return self.emit("name", offset, 0, str(value))
        if isinstance(value, bytes):
            return self.emit("str", offset, 0, value.decode("latin-1"))
        if value is ...:
            return self.emit("ellipsis", offset)
        is_huge = isinstance(value, int) and value.bit_length() > 1_000  # `str` may refuse it
        return self.emit("num", offset, 0, f"{value:#x}" if is_huge else str(value))

    on_MatchSingleton = on_Constant

    def on_JoinedStr(self, node: ast.JoinedStr) -> int:
        for part in node.values:
            self.lower(part)
        return self.emit("fstr", self.start(node), len(node.values))

    def on_Await(self, node: ast.Await) -> int:
        return self.lower(node.value)

    on_TemplateStr = on_JoinedStr
    on_FormattedValue = on_Interpolation = on_Await

    def on_Call(self, node: ast.Call) -> int:
        return self.of("call", [node.func, *node.args, *node.keywords])

    def on_keyword(self, node: ast.keyword) -> int:
        if node.arg is None:
            return self.of("dstar", [node.value])
        self.lower(node.value)
        return self.emit("kw", self.start(node), 1, node.arg)

    def on_Starred(self, node: ast.Starred) -> int:
        return self.of("star", [node.value])

    def on_Subscript(self, node: ast.Subscript) -> int:
        return self.of("sub", [node.value, node.slice])

    def on_Slice(self, node: ast.Slice) -> int:
        return self.of("slice", [node.lower, node.upper, node.step])

    def on_Tuple(self, node: ast.Tuple) -> int:
        kind = type(node).__name__.lower()
        return self.of(kind, node.elts) if node.elts else self.emit(kind, self.start(node))

    on_List = on_Set = on_Tuple

    def on_Dict(self, node: ast.Dict) -> int:
        offsets = [
            self.of("pair", [key, value]) if key else self.of("dstar", [value])
            for key, value in zip(node.keys, node.values, strict=True)
        ]
        return self.emit("dict", offsets[0] if offsets else self.start(node), len(offsets))

    def on_ListComp(self, node: ast.ListComp | ast.SetComp) -> int:
        builds = "set" if isinstance(node, ast.SetComp) else "list"
        return self._clauses(self.lower(node.elt), node.generators, builds)

    on_SetComp = on_GeneratorExp = on_ListComp

    def on_DictComp(self, node: ast.DictComp) -> int:
        return self._clauses(self.of("pair", [node.key, node.value]), node.generators, "dict")

    def _clauses(self, offset: int, clauses: list[ast.comprehension], builds: str) -> int:
        for clause in clauses:
            self.of("clause", [clause.target, clause.iter])
            for condition in clause.ifs:
                self.lower(condition)
        return self.emit("comp", offset, 1 + sum(1 + len(each.ifs) for each in clauses), builds)

    def on_BinOp(self, node: ast.BinOp) -> int:
        return self.of("binop", [node.left, node.right], type(node.op).__name__)

    def on_BoolOp(self, node: ast.BoolOp) -> int:
        if self._depth + len(node.values) > MOST_DEPTH:
            raise self._too_deep()
        offset = self.lower(node.values[0])
        for value in node.values[1:]:
            self.lower(value)
            self.emit("boolop", offset, 2, type(node.op).__name__)
        return offset

    def on_UnaryOp(self, node: ast.UnaryOp) -> int:
        return self.of("unary", [node.operand], type(node.op).__name__)

    def on_Compare(self, node: ast.Compare) -> int:
        operators = " ".join(type(each).__name__ for each in node.ops)
        return self.of("compare", [node.left, *node.comparators], operators)

    def on_IfExp(self, node: ast.IfExp) -> int:
        return self.of("ifexp", [node.body, node.test, node.orelse])

    def on_NamedExpr(self, node: ast.NamedExpr) -> int:
        return self.of("walrus", [node.target, node.value])

    def on_Yield(self, node: ast.Yield) -> int:
        self.lower(node.value)
        return self.emit("yield", self.start(node), 1)

    def on_YieldFrom(self, node: ast.YieldFrom) -> int:
        self.of("star", [node.value])
        return self.emit("yield", self.start(node), 1)

    def on_Lambda(self, node: ast.Lambda) -> int:
        self.lower(node.args)
        self.lower(node.body)
        return self.emit("lambda", self.start(node), 2)

    def on_arguments(self, node: ast.arguments) -> int:
        plain = [*node.posonlyargs, *node.args]
        defaults = [None] * (len(plain) - len(node.defaults)) + node.defaults
        marked = [
            *((each, default, "") for each, default in zip(plain, defaults, strict=True)),
            (node.vararg, None, "*"),
            *((*each, "kw") for each in zip(node.kwonlyargs, node.kw_defaults, strict=True)),
            (node.kwarg, None, "**"),
        ]
        present = [(each, default, marker) for each, default, marker in marked if each]
        for parameter, default, marker in present:
            self.lower(parameter.annotation)
            self.lower(default)
            offset = self.emit("marker", self.start(parameter), 0, marker)
            self.emit("param", offset, 3, parameter.arg)
        return self.emit("group", self.position, len(present))
