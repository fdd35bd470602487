"""What a test comes to when a constant stands in for a value that could not be had."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..names.scopes import is_target, value_of
from ..names.targets import nodes_among
from ..reading.tree import DISPLAYS, FUNCTIONS, Node
from ..tables.evaluation.standard import COMPARISONS
from ..writes.subject import Subject
from .causes import cause_of
from .vocabulary import is_same

_MOST_STEPS = 6  # from a test back to a constant
_SAME_VALUE = ("bool", "casefold", "float", "int", "lower", "str", "strip", "upper")
_KEYWORDS = {"True": True, "False": False, "None": None}


class StandIn(NamedTuple):
    value: object
    constant: Node
    cause: str


class _NotConstant(Exception):
    pass


def stand_ins(
    subject: Subject, node: Node, steps: int = 0, field: str | None = None
) -> Iterator[StandIn]:
    """What an expression, or one field of it, comes to when a constant stands in."""

    def further(*nodes: Node | None, field: str | None = field) -> Iterator[StandIn]:
        for each in filter(None, nodes if steps < _MOST_STEPS else ()):
            yield from stand_ins(subject, each, steps + 1, field)

    with suppress(_NotConstant):
        value = _value(subject, _field(node, field) if field else node)
        is_plain = node.kind == "str" or not subject.state_of(node)
        if is_plain and (cause := cause_of(subject, node)):
            yield StandIn(value, node, cause)
        return
    if node.kind == "name":
        values = filter(None, map(value_of, subject.names.scopes.reaching(node)))
        yield from further(*(e for e in values if e.inside(*FUNCTIONS) is node.inside(*FUNCTIONS)))
    elif node.kind == "ifexp" or (node.kind, node.text) == ("boolop", "Or"):
        yield from further(node.kids[0], node.kids[-1])
    elif field:
        return
    elif (node.kind, node.text) == ("boolop", "And"):
        yield from further(*node.kids)
    elif (node.kind, node.text) == ("unary", "Not"):
        yield from (each._replace(value=not each.value) for each in further(*node.kids))
    elif node.kind == "compare" and node.text in COMPARISONS:
        for at, side in enumerate(node.kids):
            for each in further(side):
                with suppress(_NotConstant, TypeError):
                    other = node.kids[1 - at]
                    limit = each.value if is_same(other, each.constant) else _limit(subject, other)
                    operands = (limit, each.value) if at else (each.value, limit)
                    yield each._replace(value=COMPARISONS[node.text](*operands))
    elif node.kind == "attr":
        earlier = (node.inside(*FUNCTIONS) or node).walk()
        alike = (e for e in earlier if e.text == node.text and e.index < node.index)
        yield from further(*(value_of(e) for e in alike if is_target(e) and is_same(e, node)))
        yield from further(node.kids[0], field=node.text)
    elif node.kind == "sub":
        yield from further(node.kids[0], field=node.kids[1].text or "?")
    elif node.kind == "walrus":
        yield from further(node.kids[-1])
    elif node.kind == "call":
        function, *given = node.kids
        if node.label in _SAME_VALUE:
            yield from further(*(given or function.kids))
        elif node.label in ("get", "getattr", "pop") and given:
            yield from further(*given[1:][-1:])
            yield from further(*function.kids, field=given[0].text or "?")


def _field(record: Node, name: str) -> Node:
    """Of `{"passed": True}` or `Verdict(passed=True)`."""
    pairs = (each.kids for each in record.kids if each.kind == "pair")
    if value := record.keyword(name) or next((v for key, v in pairs if key.text == name), None):
        return value
    raise _NotConstant


def _limit(subject: Subject, node: Node) -> object:
    """A pass mark may also be the default of a parameter or field."""
    defaults = (each.kids[1] for each in nodes_among(subject.names.resolve(node), "param"))
    return _value(subject, next(defaults, None) or subject.value_behind(node) or node)


def _value(subject: Subject, node: Node, depth: int = 0) -> object:
    if node.kind == "str":
        return node.text.casefold()
    if node.kind == "num" and node.text.replace(".", "", 1).isdecimal():
        return float(node.text)
    if node.kind == "name" and node.text in _KEYWORDS:
        return _KEYWORDS[node.text]
    if node.kind in DISPLAYS:
        return [_value(subject, each, depth) for each in node.kids]
    if node.kind in ("name", "attr") and node.text.isupper() and depth < _MOST_STEPS:
        value = subject.value_behind(node)
        return _value(subject, value, depth + 1) if value else node.text.casefold()
    raise _NotConstant
