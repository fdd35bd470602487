"""`fallback-done`: the done state, or a value that decides for it, stands in for an answer."""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..names.references import References
from ..names.scopes import is_target, value_of
from ..reading.tree import DISPLAYS, FUNCTIONS, Node
from ..writes.follow import Followed, write_from
from ..writes.guards import Condition, conditions, parts_of
from ..writes.subject import Subject
from ..writes.worklist import Write
from .causes import MISSING, cause_of
from .handlers import next_to_set
from .vocabulary import APPROVAL, EXIT_CODE, JUDGEMENT, is_same, names_a_failure, words_in

_MOST_STEPS = 6  # from a test back to a constant
_SAME_VALUE = ("bool", "casefold", "float", "int", "lower", "str", "strip", "upper")
_KEYWORDS = {"True": True, "False": False, "None": None}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "Is": operator.eq,
    "IsNot": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
    "In": lambda item, items: item in items,
    "NotIn": lambda item, items: item not in items,
}


class Fallback(NamedTuple):
    constant: Node
    cause: str
    write: Write


class _StandIn(NamedTuple):
    value: object
    constant: Node
    cause: str


class _NotConstant(Exception):
    pass


def fallbacks(subject: Subject, references: References, followed: Followed) -> Iterator[Fallback]:
    seen: set[Node] = set()
    for start in sorted(followed.starts, key=lambda node: (node.module.path, node.index)):
        if start.parent.kind == "compare":
            continue
        cause = cause_of(subject, start)
        found = [(start, cause)] if cause else list(_deciding(subject, start))
        write = found and write_from(subject, references, start, followed.starts[start])
        for constant, cause in found:
            if write and constant not in seen:
                seen.add(constant)
                yield Fallback(constant, cause, write)


def _deciding(subject: Subject, start: Node) -> Iterator[tuple[Node, str]]:
    """The stand-ins that make a test come out for the done state."""
    tests = list(conditions(start))
    if (later := next_to_set(start)) and later.kind == "if" and not later.kids[2].kids:
        tests.insert(0, Condition(later.kids[0], False))  # it stands unless that replaces it
    for condition in tests:
        for term, outcome in parts_of(condition):
            for value, constant, cause in _stand_ins(subject, term, 0):
                said = words_in(term, constant.parent)
                # No errors are listed where there are none, but a lost exit code is not 0.
                is_empty = constant.text in ("", "0", "False", "None") and not said & EXIT_CODE
                # Further out, a default is that of an option.
                is_usual = cause == MISSING and (is_empty or condition is not tests[0])
                if bool(value) == outcome and not is_usual and _is_verdict(subject, term, said):
                    yield constant, cause


def _is_verdict(subject: Subject, term: Node, said: set[str]) -> bool:
    """By its words, or because a failed state is named in or beside its test."""
    choice = term.inside("if", "ifexp") or term
    near = [choice]
    if choice.kind == "if":
        at = choice.parent.kids.index(choice)
        near = choice.parent.kids[max(at - 1, 0) : at + 2]
    is_named_so = bool(said & (APPROVAL | JUDGEMENT | EXIT_CODE))
    return is_named_so or any(names_a_failure(subject, each) for each in near)


def _stand_ins(
    subject: Subject, node: Node, steps: int, field: str | None = None
) -> Iterator[_StandIn]:
    """What an expression, or one field of it, comes to when a constant stands in."""

    def further(*nodes: Node | None, field: str | None = field) -> Iterator[_StandIn]:
        for each in filter(None, nodes if steps < _MOST_STEPS else ()):
            yield from _stand_ins(subject, each, steps + 1, field)

    with suppress(_NotConstant):
        value = _value(subject, _field(node, field) if field else node)
        if cause := cause_of(subject, node):
            yield _StandIn(value, node, cause)
        return
    if node.kind == "name":
        bindings = subject.names.scopes.reaching(node, node.text)
        local = (each for each in bindings if each.inside(*FUNCTIONS) is node.inside(*FUNCTIONS))
        yield from further(*map(value_of, local))
    elif node.kind == "ifexp" or (node.kind, node.text) == ("boolop", "Or"):
        yield from further(node.kids[0], node.kids[-1])
    elif field:
        return
    elif (node.kind, node.text) == ("boolop", "And"):
        yield from further(*node.kids)
    elif (node.kind, node.text) == ("unary", "Not"):
        yield from (each._replace(value=not each.value) for each in further(*node.kids))
    elif node.kind == "compare" and node.text in _COMPARISONS:
        for at, side in enumerate(node.kids):
            for each in further(side):
                with suppress(_NotConstant, TypeError):
                    other = node.kids[1 - at]
                    limit = each.value if is_same(other, each.constant) else _limit(subject, other)
                    operands = (limit, each.value) if at else (each.value, limit)
                    yield each._replace(value=_COMPARISONS[node.text](*operands))
    elif node.kind == "attr":
        function = node.inside(*FUNCTIONS) or node
        alike = (
            e for e in node.module.named(node.text, "attr") if function.holds(e) and is_target(e)
        )
        yield from further(
            *(value_of(e) for e in alike if e.index < node.index and is_same(e, node))
        )
        yield from further(node.kids[0], field=node.text)
    elif node.kind == "sub":
        yield from further(node.kids[0], field=node.kids[1].text or "?")
    elif node.kind == "walrus":
        yield from further(node.kids[-1])
    elif node.kind == "call":
        function, *given = node.kids
        if node.label in _SAME_VALUE:
            yield from further(*(given or function.kids))
        elif node.label in ("get", "getattr", "pop") and len(given) > 0:
            yield from further(*given[1:][-1:])
            yield from further(*function.kids, field=given[0].text or "?")


def _field(record: Node, name: str) -> Node:
    """Of `{"passed": True}` or `Verdict(passed=True)`."""
    pairs = (
        each.kids[1] for each in record.kids if each.kind == "pair" and each.kids[0].text == name
    )
    if value := record.keyword(name) or next(pairs, None):
        return value
    raise _NotConstant


def _limit(subject: Subject, node: Node) -> object:
    """A pass mark may also be the default of a parameter or field."""
    match [] if node.text.isupper() else subject.names.resolve(node):
        case [Node(kind="param") as parameter]:
            node = parameter.kids[1]
        case [Node() as binding] if (value := value_of(binding)) and value.kind == "num":
            node = value
    return _value(subject, node)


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
        match subject.names.resolve(node):
            case [Node() as binding] if (value := value_of(binding)) and not subject.is_in_enum(
                binding
            ):
                return _value(subject, value, depth + 1)
        return node.text.casefold()
    raise _NotConstant
