"""Evaluates expressions. What cannot be known raises `Unreadable`, or is kept as `Unknown`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...reading.tree import Node
from .standard import OPERATORS, bounded, within_limit
from .values import (
    MISUSE,
    Class,
    Function,
    Instance,
    LiteralType,
    Member,
    Outside,
    PlacedNumber,
    PlacedText,
    Scope,
    TooCostly,
    Unknown,
    Unreadable,
    known,
    misuse,
)

MOST_STEPS = 300_000

_MISUSE = (*MISUSE, RuntimeError, StopIteration)  # iterators raise the last two


class Evaluator(ABC):
    steps = 0

    @abstractmethod
    def _name(self, node: Node, scope: Scope) -> Any: ...

    @abstractmethod
    def attribute(self, value: Any, name: str) -> Any: ...

    @abstractmethod
    def assign(self, target: Node, value: Any, scope: Scope) -> None: ...

    @abstractmethod
    def decide(self, test: Node, scope: Scope) -> bool: ...

    def value(self, node: Node, scope: Scope) -> Any:
        """The value of an expression, which may be `Unknown`."""
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise TooCostly
        try:
            if (method := getattr(self, f"_{node.kind}", None)) is None:
                raise Unreadable("this kind of expression is not evaluated")
            found = method(node, scope)
        except Unreadable as problem:
            return Unknown(problem.near(node))
        except _MISUSE as error:
            return Unknown(misuse(error, node))
        if isinstance(found, str | list | tuple | set | dict):
            self.steps += len(found) // 100
        return found

    def known(self, node: Node, scope: Scope) -> Any:
        return known(self.value(node, scope))

    def elements(self, nodes: list[Node], scope: Scope) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            is_spread = node.kind == "star"
            found += self.known(node.kids[0], scope) if is_spread else [self.value(node, scope)]
        return bounded(found)

    def _empty(self, node: Node, scope: Scope) -> None:
        return None

    def _str(self, node: Node, scope: Scope) -> PlacedText:
        text = PlacedText(node.text)
        text.at = node
        return text

    def _num(self, node: Node, scope: Scope) -> PlacedNumber:
        number = PlacedNumber(node.text, 0)
        number.at = node
        return number

    def _fstr(self, node: Node, scope: Scope) -> Any:
        return within_limit("".join(str(self.known(part, scope)) for part in node.kids))

    def _attr(self, node: Node, scope: Scope) -> Any:
        found = self.attribute(self.value(node.kids[0], scope), node.text)
        return replace(found, at=node) if isinstance(found, Member) else found

    def _tuple(self, node: Node, scope: Scope) -> tuple[Any, ...]:
        return tuple(self.elements(node.kids, scope))

    def _list(self, node: Node, scope: Scope) -> list[Any]:
        return self.elements(node.kids, scope)

    def _set(self, node: Node, scope: Scope) -> set[Any]:
        return set(self.elements(node.kids, scope))

    _pair = _tuple

    def _dict(self, node: Node, scope: Scope) -> dict[Any, Any]:
        found: dict[Any, Any] = {}
        for entry in node.kids:
            if entry.kind == "dstar":
                found.update(self.known(entry.kids[0], scope))
            else:
                found.update([self._pair(entry, scope)])
        return found

    def _comp(self, node: Node, scope: Scope) -> Any:
        inner = Scope(node, scope)

        def items(clauses: list[Node]) -> Iterator[Any]:
            if not clauses:
                yield self.value(node.kids[0], inner)
            elif clauses[0].kind != "clause":
                yield from items(clauses[1:]) if self.known(clauses[0], inner) else ()
            else:
                target, source = clauses[0].kids
                for item in self.known(source, scope if clauses[0] is node.kids[1] else inner):
                    self.assign(target, item, inner)
                    yield from items(clauses[1:])

        return {"list": list, "set": set, "dict": dict}[node.text](bounded(items(node.kids[1:])))

    def _slice(self, node: Node, scope: Scope) -> slice:
        return slice(*(self.known(kid, scope) for kid in node.kids))

    def _sub(self, node: Node, scope: Scope) -> Any:
        owner, index = self.elements(node.kids, scope)
        if isinstance(owner, Outside) and owner.name in ("typing.Literal", "typing.Union"):
            parts = index if isinstance(index, tuple) else (index,)
            nested = (each.values if isinstance(each, LiteralType) else [each] for each in parts)
            return LiteralType(tuple(value for values in nested for value in values))
        if isinstance(owner, Outside | Unknown):
            return owner
        if isinstance(index, Outside | Unknown) and not isinstance(owner, Class):
            return Unknown(index.problem, source=owner)
        if isinstance(owner, Class):
            return replace(owner.members[index], at=node) if owner.members else owner
        return (list(owner) if isinstance(owner, Instance) else owner)[index]

    def _binop(self, node: Node, scope: Scope) -> Any:
        left, right = self.elements(node.kids, scope)
        return operate(OPERATORS, node.text, left, right)

    def _compare(self, node: Node, scope: Scope) -> bool:
        values = self.elements(node.kids, scope)
        steps = zip(node.text.split(), values, values[1:], strict=False)
        return all(operate(OPERATORS, *step) for step in steps)

    def _boolop(self, node: Node, scope: Scope) -> Any:
        left = self.value(node.kids[0], scope)
        return left if bool(left) == (node.text == "Or") else self.value(node.kids[1], scope)

    def _unary(self, node: Node, scope: Scope) -> Any:
        value = self.known(node.kids[0], scope)
        return not value if node.text == "Not" else {"USub": -value, "UAdd": value}[node.text]

    def _ifexp(self, node: Node, scope: Scope) -> Any:
        return self.value(node.kids[0 if self.decide(node.kids[1], scope) else 2], scope)

    def _walrus(self, node: Node, scope: Scope) -> Any:
        value = self.value(node.kids[1], scope)
        self.assign(node.kids[0], value, scope)
        return value

    def _lambda(self, node: Node, scope: Scope) -> Function:
        return Function(node, scope)

    def _yield(self, node: Node, scope: Scope) -> None:
        spread = self.value(node.kids[0].kids[0], scope) if node.kids[0].kind == "star" else None
        if spread is None:
            scope.yielded.append(self.value(node.kids[0], scope))
        else:
            scope.yielded += spread if isinstance(spread, list | set | tuple) else [spread]


def operate(operators: dict[str, Any], name: str, left: Any, right: Any) -> Any:
    operands = known(left), known(right)
    if name not in operators:
        raise Unreadable("this operator is not evaluated")
    try:
        return within_limit(operators[name](*operands))
    except _MISUSE as error:
        raise misuse(error) from None
