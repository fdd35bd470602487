"""Rewrites what Python 3.12 to 3.14 added as Python 3.11, with each statement on its own lines."""

import ast
from collections.abc import Iterator

import libcst as cst

from .limits import Unparsable

_FIELDS = (cst.FormattedStringExpression, cst.TemplatedStringExpression)


def as_python_311(text: str) -> str:
    try:
        return cst.parse_module(text).visit(_Rewriter()).code
    except cst.ParserSyntaxError as error:
        problem = error.message.partition("\n")[0].split(": ")[-1].partition(" at byte range")[0]
        raise Unparsable(f"syntax error: {problem[:80]}", error.raw_line) from None
    except (cst.CSTValidationError, cst.CSTLogicError) as error:
        raise Unparsable(f"syntax error: {error}") from None


def _code(node: cst.CSTNode) -> str:
    return cst.Module([]).code_for_node(node)


def _continuations(count: int) -> cst.SimpleWhitespace:
    return cst.SimpleWhitespace(" " + "\\\n" * count)


class _Rewriter(cst.CSTTransformer):
    def on_visit(self, node: cst.CSTNode) -> bool:
        """Only a statement that Python refuses is looked into."""
        if isinstance(node, cst.SimpleStatementLine):
            return not _parses(_code(node))
        return not isinstance(node, cst.BaseString)

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        return self._rewritten(updated_node)  # type: ignore[return-value]

    def _rewritten(self, node: cst.CSTNode) -> cst.CSTNode:
        if isinstance(node, cst.FunctionDef | cst.ClassDef) and node.type_parameters:
            gap = _continuations(_code(node.type_parameters).count("\n"))
            return node.with_changes(type_parameters=None, whitespace_after_name=gap)
        if isinstance(node, cst.TypeAlias):
            gap = _continuations(_code(node).count("\n") - _code(node.value).count("\n"))
            target = cst.AssignTarget(node.name, whitespace_after_equal=gap)
            return cst.Assign([target], node.value, node.semicolon)
        is_handler = isinstance(node, cst.ExceptHandler | cst.ExceptStarHandler)
        if is_handler and isinstance(caught := getattr(node, "type", None), cst.Tuple):
            brackets = {"lpar": [cst.LeftParen()], "rpar": [cst.RightParen()]}
            return node if caught.lpar else node.with_changes(type=caught.with_changes(**brackets))
        if isinstance(node, cst.BaseString) and not _parses(f"({_code(node)})"):
            terms = " + ".join(self._terms(node)) or "''"
            padding = "\n" * (_code(node).count("\n") - terms.count("\n"))
            return cst.parse_expression(f"({terms}{padding})")
        return node

    def _terms(self, node: cst.BaseString) -> Iterator[str]:
        """An f-string or template string, as plain strings to add up."""
        if isinstance(node, cst.ConcatenatedString):
            yield from (*self._terms(node.left), *self._terms(node.right))
        elif isinstance(node, cst.FormattedString | cst.TemplatedString):
            opening = node.start.lower().replace("f", "").replace("t", "")
            for part in node.parts:
                if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                    text = part.value.replace("{{", "{").replace("}}", "}")
                    # The blank keeps a last quote or backslash from joining the closing quote.
                    yield repr(ast.literal_eval(f"{opening}{text} {node.end}")[:-1])
                elif isinstance(part, _FIELDS):
                    value = part.expression.visit(self)
                    assert isinstance(value, cst.CSTNode)
                    yield f"str(({_code(value)}))"
        else:
            yield _code(node)


def _parses(code: str) -> bool:
    try:
        ast.parse(code)
    except SyntaxError:
        return False
    return True
