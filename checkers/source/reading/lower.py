"""Parses a file and lowers its statements into a summary."""

import ast
import re
import warnings
from collections.abc import Sequence

from .limits import Unparsable, refuse_if_too_deep
from .lower_expressions import ExpressionLowerer, Placed
from .tree import Summary

_CLOSERS = re.compile(r"(?:(?:[\s,:(\[{*/\\]|#.*+)*+[)\]}])*+")


def summarise(text: str) -> Summary:
    lowerer = _Lowerer(text)
    with warnings.catch_warnings(action="ignore"):  # of odd escapes in the user's strings
        lowerer.block(_parse(text).body)
    lowerer.emit("module", 0, 1)
    return Summary(lowerer.nodes, lowerer.statements)


def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        refuse_if_too_deep(text)
    from .newer_syntax import as_python_311  # libcst is slow to load, and seldom needed

    try:
        return ast.parse(as_python_311(text))
    except SyntaxError as error:
        raise Unparsable(f"syntax error: {error.msg}", error.lineno or 1) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise Unparsable(f"Python cannot parse it: {error or 'it nests too deep'}") from None


class _Lowerer(ExpressionLowerer):
    def block(self, statements: Sequence[ast.stmt]) -> int:
        start = self.position
        for statement in statements:
            self.position = self.start(statement)
            self.lower(statement)
        return self.emit("block", start, len(statements))

    def _simple(self, kind: str, node: ast.stmt, arity: int, text: str = "") -> int:
        """End a statement of one logical line, whose children have been emitted."""
        self.statements += self.position, self.end(node)
        return self.emit(kind, self.position, arity, text)

    def _statement(
        self, kind: str, node: ast.stmt, kids: Sequence[ast.AST | None], text: str = ""
    ) -> int:
        for kid in kids:
            self.lower(kid)
        return self._simple(kind, node, len(kids), text)

    def _header(self, start: int, parts: Sequence[Placed | None]) -> int:
        """Note the extent of a header or decorator: up to the brackets after its last part."""
        end = max((self.end(part) for part in parts if part), default=start + 1)
        closers = _CLOSERS.match(self.text, end)
        self.statements += start, closers.end() if closers else end
        return start

    def _compound(
        self, kind: str, parts: Sequence[Placed | None], *blocks: Sequence[ast.stmt]
    ) -> int:
        start = self._header(self.position, parts)
        for part in parts:
            self.lower(part)
        for block in blocks:
            self.block(block)
        return self.emit(kind, start, len(parts) + len(blocks))

    def on_Expr(self, node: ast.Expr) -> int:
        return self._statement("expr", node, [node.value])

    def on_Assign(self, node: ast.Assign) -> int:
        return self._statement("assign", node, [*node.targets, node.value])

    def on_AnnAssign(self, node: ast.AnnAssign) -> int:
        return self._statement("declare", node, [node.target, node.annotation, node.value])

    def on_AugAssign(self, node: ast.AugAssign) -> int:
        return self._statement("augment", node, [node.target, node.value], type(node.op).__name__)

    def on_TypeAlias(self, node: ast.stmt) -> int:
        return self._statement("assign", node, [vars(node)["name"], vars(node)["value"]])

    def on_Return(self, node: ast.Return) -> int:
        return self._statement("return", node, [node.value])

    def on_Raise(self, node: ast.Raise) -> int:
        return self._statement("raise", node, [node.exc, node.cause])

    def on_Assert(self, node: ast.Assert) -> int:
        return self._statement("assert", node, [node.test, node.msg])

    def on_Delete(self, node: ast.Delete) -> int:
        first, *rest = node.targets
        return self._statement("del", node, [ast.Tuple(node.targets) if rest else first])

    def on_Pass(self, node: ast.Pass) -> int:
        return self._simple(type(node).__name__.lower(), node, 0)

    on_Break = on_Continue = on_Pass

    def on_Global(self, node: ast.Global) -> int:
        for name in node.names:
            self.emit("name", self.position, 0, name)
        return self._simple(type(node).__name__.lower(), node, len(node.names))

    on_Nonlocal = on_Global

    def on_Import(self, node: ast.Import) -> int:
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self._alias(alias, module, alias.asname or module)
        return self._simple("import", node, len(node.names))

    def on_ImportFrom(self, node: ast.ImportFrom) -> int:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            self._alias(alias, f"{module}:{alias.name}", alias.asname or alias.name)
        return self._simple("import", node, len(node.names))

    def _alias(self, alias: ast.alias, origin: str, bound: str) -> None:
        self.emit("alias", self.emit("str", self.end(alias) - 1, 0, origin), 1, bound)

    def _decorated(self, node: ast.FunctionDef | ast.ClassDef, keyword: str) -> int:
        """Emit a definition's decorators, and return the offset of its name."""
        for decorator in node.decorator_list:
            self._header(self.text.rfind("@", 0, self.start(decorator)), [decorator])
        self.of("group", node.decorator_list)
        after = self.text.find(keyword, self.position) + len(keyword)
        return max(after, self.text.find(node.name, after, self.start(node.body[0])))

    def on_FunctionDef(self, node: ast.FunctionDef) -> int:
        start = self.position = self._decorated(node, "def")
        parts = [each for each in ast.iter_child_nodes(node.args) if isinstance(each, Placed)]
        self._header(start, [*parts, node.returns])
        self.lower(node.args)
        self.lower(node.returns)
        self.block(node.body)
        return self.emit("def", start, 4, node.name)

    def on_ClassDef(self, node: ast.ClassDef) -> int:
        start = self.position = self._decorated(node, "class")
        self._header(start, [*node.bases, *node.keywords])
        self.of("group", [*node.bases, *node.keywords])
        self.block(node.body)
        return self.emit("class", start, 3, node.name)

    def on_If(self, node: ast.If) -> int:
        return self._compound("if", [node.test], node.body, node.orelse)

    def on_While(self, node: ast.While) -> int:
        return self._compound("while", [node.test], node.body, node.orelse)

    def on_For(self, node: ast.For) -> int:
        return self._compound("for", [node.target, node.iter], node.body, node.orelse)

    def on_With(self, node: ast.With) -> int:
        items = [[item.context_expr, item.optional_vars] for item in node.items]
        start = self._header(self.position, items[-1])
        for item in items:
            self.of("item", item)
        self.block(node.body)
        return self.emit("with", start, len(items) + 1)

    def on_Try(self, node: ast.Try) -> int:
        start = self._header(self.position, [])
        self.block(node.body)
        for handler in node.handlers:
            offset = self.position = self._header(self.start(handler), [handler.type])
            self.lower(handler.type)
            self.emit("name" if handler.name else "empty", offset, 0, handler.name or "")
            self.block(handler.body)
            self.emit("except", offset, 3)
        self.block(node.orelse)
        self.block(node.finalbody)
        return self.emit("try", start, len(node.handlers) + 3)

    on_AsyncFunctionDef, on_AsyncFor, on_AsyncWith = on_FunctionDef, on_For, on_With
    on_TryStar = on_Try

    def on_Match(self, node: ast.Match) -> int:
        start = self._header(self.position, [node.subject])
        self.lower(node.subject)
        for case in node.cases:
            self.position = self.text.rfind("case", 0, self.start(case.pattern))
            self._compound("case", [case.pattern, case.guard], case.body)
        return self.emit("match", start, len(node.cases) + 1)

    def on_MatchAs(self, node: ast.MatchAs | ast.MatchStar) -> int:
        pattern = node.pattern if isinstance(node, ast.MatchAs) else None
        if pattern is not None:
            self.lower(pattern)
        name = node.name or "_"
        return self.emit("capture", self.end(node) - len(name), int(pattern is not None), name)

    on_MatchStar = on_MatchAs
