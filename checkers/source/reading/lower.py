"""Parses a file with libcst and lowers its statements into a summary."""

import warnings
from collections.abc import Sequence

import libcst as cst

from .limits import Unparsable, refuse_if_too_deep
from .lower_expressions import ExpressionLowerer
from .tree import Summary


def summarise(text: str) -> Summary:
    refuse_if_too_deep(text)
    lowerer = _Lowerer(text)
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd escapes in the user's strings
            lowerer.block(cst.parse_module(text).body)
    except cst.ParserSyntaxError as error:
        problem = error.message.partition("\n")[0].split(": ")[-1].partition(" at byte range")[0]
        raise Unparsable(f"syntax error: {problem[:80]}", error.raw_line) from None
    except (cst.CSTValidationError, cst.CSTLogicError, SyntaxError, ValueError) as error:
        raise Unparsable(f"syntax error: {error}") from None
    lowerer.emit("module", 0, 1)
    lowerer.summary.comments = lowerer.cursor.finish()
    return lowerer.summary


class _Lowerer(ExpressionLowerer):
    def block(self, lines: Sequence[cst.CSTNode]) -> int:
        start, arity = self.cursor.at, 0
        for line in lines:
            if isinstance(line, cst.BaseCompoundStatement):
                self.lower(line)
                arity += 1
                continue
            for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
                self._close(self.lower(statement))
                arity += 1
        return self.emit("block", start, arity)

    def _close(self, start: int) -> int:
        self.summary.statements += start, self.cursor.end_of_statement()
        return start

    def _header(self, keyword: str, *parts: cst.CSTNode | None) -> int:
        start = self.cursor.token(keyword)
        for part in parts:
            self.lower(part)
        return self._close(start)

    def _keyword(self, keyword: str, *parts: cst.CSTNode | None) -> int:
        start = self.cursor.token(keyword)
        for part in parts:
            self.lower(part)
        return self.emit(keyword, start, len(parts))

    def _suite(self, clause: cst.Else | cst.Finally | None) -> None:
        self.block(clause.body.body if clause else ())

    def on_IndentedBlock(self, node: cst.IndentedBlock) -> int:
        return self.block(node.body)

    on_SimpleStatementSuite = on_IndentedBlock

    def on_Expr(self, node: cst.Expr) -> int:
        return self._simple("expr", [node.value])

    def on_Assign(self, node: cst.Assign) -> int:
        return self._simple("assign", [*(each.target for each in node.targets), node.value])

    def on_AnnAssign(self, node: cst.AnnAssign) -> int:
        return self._simple("declare", [node.target, node.annotation, node.value])

    def on_AugAssign(self, node: cst.AugAssign) -> int:
        operator = type(node.operator).__name__.removesuffix("Assign")
        return self._simple("augment", [node.target, node.value], operator)

    def _simple(self, kind: str, kids: Sequence[cst.CSTNode | None], text: str = "") -> int:
        """Emit a statement that has no keyword, at its first token."""
        start = self.cursor.next_code()
        for kid in kids:
            self.lower(kid)
        return self.emit(kind, start, len(kids), text)

    def on_TypeAlias(self, node: cst.TypeAlias) -> int:
        start = self.cursor.token("type")
        self.lower(node.name)
        self.drop(node.type_parameters)
        self.lower(node.value)
        return self.emit("assign", start, 2)

    def on_Return(self, node: cst.Return) -> int:
        return self._keyword("return", node.value)

    def on_Raise(self, node: cst.Raise) -> int:
        return self._keyword("raise", node.exc, node.cause.item if node.cause else None)

    def on_Assert(self, node: cst.Assert) -> int:
        return self._keyword("assert", node.test, node.msg)

    def on_Del(self, node: cst.Del) -> int:
        return self._keyword("del", node.target)

    def on_Pass(self, node: cst.Pass) -> int:
        return self._keyword(type(node).__name__.lower())

    on_Break = on_Continue = on_Pass

    def on_Global(self, node: cst.Global) -> int:
        return self._keyword(type(node).__name__.lower(), *(item.name for item in node.names))

    on_Nonlocal = on_Global

    def on_Import(self, node: cst.Import) -> int:
        start = self.cursor.token("import")
        for alias in node.names:
            dotted = self._dotted(alias.name)
            self._alias(alias, dotted if alias.asname else dotted.partition(".")[0], "")
        return self.emit("import", start, len(node.names))

    def on_ImportFrom(self, node: cst.ImportFrom) -> int:
        start = self.cursor.token("from")
        module = "." * len(node.relative) + (self._dotted(node.module) if node.module else "")
        if isinstance(node.names, cst.ImportStar):
            offset = self.emit("str", self.cursor.token("*"), 0, f"{module}:*")
            self.emit("alias", offset, 1, "*")
            return self.emit("import", start, 1)
        for alias in node.names:
            self._alias(alias, module, self._dotted(alias.name))
        return self.emit("import", start, len(node.names))

    def _dotted(self, node: cst.BaseExpression) -> str:
        if isinstance(node, cst.Attribute):
            return f"{self._dotted(node.value)}.{self._dotted(node.attr)}"
        name = cst.ensure_type(node, cst.Name).value
        self.cursor.word(name)
        return name

    def _alias(self, alias: cst.ImportAlias, module: str, name: str) -> None:
        bound = self._dotted(alias.asname.name) if alias.asname else name or module
        offset = self.emit("str", self.cursor.at - 1, 0, f"{module}:{name}" if name else module)
        self.emit("alias", offset, 1, bound)

    def on_Decorator(self, node: cst.Decorator) -> int:
        return self._header("@", node.decorator)

    def on_FunctionDef(self, node: cst.FunctionDef) -> int:
        self.of("group", node.decorators)
        start = self.cursor.word(node.name.value)
        self.drop(node.type_parameters)
        self.lower(node.params)
        self.lower(node.returns)
        self._close(start)
        self.lower(node.body)
        return self.emit("def", start, 4, node.name.value)

    def on_ClassDef(self, node: cst.ClassDef) -> int:
        self.of("group", node.decorators)
        start = self.cursor.word(node.name.value)
        self.drop(node.type_parameters)
        self.of("group", [*node.bases, *node.keywords])
        self._close(start)
        self.lower(node.body)
        return self.emit("class", start, 3, node.name.value)

    def on_If(self, node: cst.If) -> int:
        start = self._header("if", node.test)
        self.lower(node.body)
        if isinstance(node.orelse, cst.If):
            self.of("block", [node.orelse])
        else:
            self._suite(node.orelse)
        return self.emit("if", start, 3)

    def on_While(self, node: cst.While) -> int:
        start = self._header("while", node.test)
        self.lower(node.body)
        self._suite(node.orelse)
        return self.emit("while", start, 3)

    def on_For(self, node: cst.For) -> int:
        start = self._header("for", node.target, node.iter)
        self.lower(node.body)
        self._suite(node.orelse)
        return self.emit("for", start, 4)

    def on_With(self, node: cst.With) -> int:
        start = self._header("with", *node.items)
        self.lower(node.body)
        return self.emit("with", start, len(node.items) + 1)

    def on_WithItem(self, node: cst.WithItem) -> int:
        return self.of("item", [node.item, node.asname.name if node.asname else None])

    def on_Try(self, node: cst.Try) -> int:
        start = self._header("try")
        for part in (node.body, *node.handlers):
            self.lower(part)
        self._suite(node.orelse)
        self._suite(node.finalbody)
        return self.emit("try", start, len(node.handlers) + 3)

    on_TryStar = on_Try

    def on_ExceptHandler(self, node: cst.ExceptHandler) -> int:
        start = self._header("except", node.type, node.name.name if node.name else None)
        self.lower(node.body)
        return self.emit("except", start, 3)

    on_ExceptStarHandler = on_ExceptHandler

    def on_Match(self, node: cst.Match) -> int:
        start = self._header("match", node.subject)
        for case in node.cases:
            offset = self._header("case", case.pattern, case.guard)
            self.lower(case.body)
            self.emit("case", offset, 3)
        return self.emit("match", start, len(node.cases) + 1)

    def on_MatchAs(self, node: cst.MatchAs | cst.MatchStar) -> int:
        pattern = node.pattern if isinstance(node, cst.MatchAs) else None
        if pattern is not None:
            self.lower(pattern)
        name = node.name.value if node.name else "_"
        return self.emit("capture", self.cursor.word(name), int(pattern is not None), name)

    on_MatchStar = on_MatchAs
