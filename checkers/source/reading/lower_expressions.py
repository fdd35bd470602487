"""Lowers libcst's expressions. Every method emits exactly one node, after its children."""

from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from .cursor import TokenCursor
from .tree import Summary

_COMPREHENSIONS = {"ListComp": "list", "SetComp": "set", "GeneratorExp": "list"}


class ExpressionLowerer:
    def __init__(self, text: str) -> None:
        self.cursor = TokenCursor(text)
        self.summary = Summary()
        self._methods: dict[type, Callable[[Any], int]] = {}

    def emit(self, kind: str, offset: int, arity: int = 0, text: str = "") -> int:
        summary = self.summary
        summary.kinds.append(kind)
        summary.texts.append(text)
        summary.offsets.append(offset)
        summary.arities.append(arity)
        return offset

    def lower(self, node: cst.CSTNode | None) -> int:
        """Emit a node and return its offset."""
        if node is None:
            return self.emit("empty", self.cursor.at)
        kind = type(node)
        if (method := self._methods.get(kind)) is None:
            method = self._methods[kind] = getattr(self, f"on_{kind.__name__}", self._other)
        return method(node)

    def of(self, kind: str, kids: Sequence[cst.CSTNode | None], text: str = "") -> int:
        offsets = [self.lower(kid) for kid in kids]
        return self.emit(kind, offsets[0] if offsets else self.cursor.at, len(offsets), text)

    def drop(self, node: cst.CSTNode | None) -> None:
        """Move past a node and keep nothing of it."""
        summary, kept = self.summary, len(self.summary.kinds)
        self.lower(node)
        del summary.kinds[kept:], summary.texts[kept:]
        del summary.offsets[kept:], summary.arities[kept:]

    def _other(self, node: cst.CSTNode) -> int:
        spacing = cst.BaseParenthesizableWhitespace
        kids = [kid for kid in node.children if not isinstance(kid, spacing)]
        return self.of("other", kids, type(node).__name__)

    def on_Name(self, node: cst.Name) -> int:
        return self.emit("name", self.cursor.word(node.value), 0, node.value)

    def on_Attribute(self, node: cst.Attribute) -> int:
        self.lower(node.value)
        return self.emit("attr", self.cursor.word(node.attr.value), 1, node.attr.value)

    def on_Integer(self, node: cst.Integer) -> int:
        return self.emit("num", self.cursor.token(node.value), 0, node.value)

    on_Float = on_Imaginary = on_Integer

    def on_Ellipsis(self, node: cst.Ellipsis) -> int:
        return self.emit("ellipsis", self.cursor.token("..."))

    def on_SimpleString(self, node: cst.SimpleString) -> int:
        return self.emit("str", self.cursor.token(node.value), 0, _content(node))

    def on_ConcatenatedString(self, node: cst.ConcatenatedString) -> int:
        pieces: list[cst.BaseExpression] = []
        rest: cst.BaseExpression = node
        while isinstance(rest, cst.ConcatenatedString):
            pieces.append(rest.left)
            rest = rest.right
        pieces.append(rest)
        plain = [piece for piece in pieces if isinstance(piece, cst.SimpleString)]
        if len(plain) < len(pieces):
            return self.of("fstr", pieces)
        offsets = [self.cursor.token(piece.value) for piece in plain]
        return self.emit("str", offsets[0], 0, "".join(map(_content, plain)))

    def on_FormattedString(self, node: cst.FormattedString) -> int:
        offset = self.cursor.token(node.start)
        for part in node.parts:
            self.lower(part)
        self.cursor.quoted(node.end)
        return self.emit("fstr", offset, len(node.parts))

    def on_FormattedStringText(self, node: cst.FormattedStringText) -> int:
        text = node.value
        for escape, meaning in (("\\\n", ""), ("\\n", "\n"), ("\\'", "'"), ('\\"', '"')):
            text = text.replace(escape, meaning)
        return self.emit("str", self.cursor.quoted(node.value), 0, text)

    def on_FormattedStringExpression(self, node: cst.FormattedStringExpression) -> int:
        self.cursor.quoted("{")
        offset = self.lower(node.expression)
        for part in node.format_spec or ():
            self.drop(part)
        return offset

    on_TemplatedString = on_FormattedString
    on_TemplatedStringText = on_FormattedStringText
    on_TemplatedStringExpression = on_FormattedStringExpression

    def on_Call(self, node: cst.Call) -> int:
        return self.of("call", [node.func, *node.args])

    def on_Arg(self, node: cst.Arg) -> int:
        if node.keyword is not None:
            offset = self.cursor.word(node.keyword.value)
            self.lower(node.value)
            return self.emit("kw", offset, 1, node.keyword.value)
        if node.star:
            return self.of("star" if node.star == "*" else "dstar", [node.value])
        return self.lower(node.value)

    def on_Subscript(self, node: cst.Subscript) -> int:
        offset = self.lower(node.value)
        if len(node.slice) == 1:
            self.lower(node.slice[0].slice)
        else:
            self.of("tuple", [element.slice for element in node.slice])
        return self.emit("sub", offset, 2)

    def on_Slice(self, node: cst.Slice) -> int:
        return self.of("slice", [node.lower, node.upper, node.step])

    def on_Element(self, node: cst.Element) -> int:
        return self.lower(node.value)

    on_Index = on_Element

    def on_StarredElement(self, node: cst.StarredElement) -> int:
        return self.of("star", [node.value])

    def on_StarredDictElement(self, node: cst.StarredDictElement) -> int:
        return self.of("dstar", [node.value])

    def on_DictElement(self, node: cst.DictElement) -> int:
        return self.of("pair", [node.key, node.value])

    def on_Tuple(self, node: cst.Tuple) -> int:
        kind = type(node).__name__.lower()
        if node.elements:
            return self.of(kind, node.elements)
        return self.emit(kind, self.cursor.token({"tuple": "(", "list": "["}.get(kind, "{")))

    on_List = on_Set = on_Dict = on_Tuple

    def on_ListComp(self, node: cst.ListComp) -> int:
        return self._clauses(
            self.lower(node.elt), node.for_in, _COMPREHENSIONS[type(node).__name__]
        )

    on_SetComp = on_GeneratorExp = on_ListComp

    def on_DictComp(self, node: cst.DictComp) -> int:
        return self._clauses(self.of("pair", [node.key, node.value]), node.for_in, "dict")

    def _clauses(self, offset: int, clause: cst.CompFor | None, builds: str) -> int:
        arity = 1
        while clause is not None:
            self.of("clause", [clause.target, clause.iter])
            for condition in clause.ifs:
                self.lower(condition.test)
            arity += 1 + len(clause.ifs)
            clause = clause.inner_for_in
        return self.emit("comp", offset, arity, builds)

    def on_BinaryOperation(self, node: cst.BinaryOperation) -> int:
        return self.of("binop", [node.left, node.right], type(node.operator).__name__)

    def on_BooleanOperation(self, node: cst.BooleanOperation) -> int:
        return self.of("boolop", [node.left, node.right], type(node.operator).__name__)

    def on_UnaryOperation(self, node: cst.UnaryOperation) -> int:
        return self.of("unary", [node.expression], type(node.operator).__name__)

    def on_Comparison(self, node: cst.Comparison) -> int:
        operators = " ".join(type(each.operator).__name__ for each in node.comparisons)
        operands = [node.left, *(each.comparator for each in node.comparisons)]
        return self.of("compare", operands, operators)

    def on_IfExp(self, node: cst.IfExp) -> int:
        return self.of("ifexp", [node.body, node.test, node.orelse])

    def on_NamedExpr(self, node: cst.NamedExpr) -> int:
        return self.of("walrus", [node.target, node.value])

    def on_Await(self, node: cst.Await) -> int:
        return self.lower(node.expression)

    def on_Yield(self, node: cst.Yield) -> int:
        offset = self.cursor.token("yield")
        if isinstance(node.value, cst.From):
            self.of("star", [node.value.item])
        else:
            self.lower(node.value)
        return self.emit("yield", offset, 1)

    def on_Lambda(self, node: cst.Lambda) -> int:
        return self.of("lambda", [node.params, node.body])

    def on_Parameters(self, node: cst.Parameters) -> int:
        marked: list[tuple[object, str]] = [(p, "") for p in (*node.posonly_params, *node.params)]
        marked += [(node.star_arg, "*"), *((p, "kw") for p in node.kwonly_params)]
        marked.append((node.star_kwarg, "**"))
        arity = 0
        for parameter, marker in marked:
            if isinstance(parameter, cst.Param):
                offset = self.cursor.word(parameter.name.value)
                self.lower(parameter.annotation)
                self.lower(parameter.default)
                self.emit("marker", offset, 0, marker)
                self.emit("param", offset, 3, parameter.name.value)
                arity += 1
        return self.emit("group", self.cursor.at, arity)

    def on_Annotation(self, node: cst.Annotation) -> int:
        return self.lower(node.annotation)


def _content(node: cst.SimpleString) -> str:
    if "\\" not in node.value:
        return node.raw_value
    value = node.evaluated_value
    return value if isinstance(value, str) else value.decode("latin-1")
