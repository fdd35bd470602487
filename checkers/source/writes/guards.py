"""The tests that decide whether a piece of code runs, and what they say of the done state."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..names.scopes import leaves, returned
from ..names.targets import nodes_among
from ..reading.tree import DISPLAYS, FUNCTIONS, Node
from .subject import Subject

SAME = ("Is", "Eq", "In")
DIFFERENT = ("IsNot", "NotEq", "NotIn")


class Condition(NamedTuple):
    test: Node
    outcome: bool


def conditions(node: Node) -> Iterator[Condition]:
    """What held on the way to a node within its function, the latest first."""
    inner = node
    for outer in node.ancestors():
        if outer.kind in FUNCTIONS:
            return
        if outer.kind == "if" and inner is not outer.kids[0]:
            yield Condition(outer.kids[0], inner is outer.kids[1])
        elif outer.kind == "ifexp" and inner is not outer.kids[1]:
            yield Condition(outer.kids[1], inner is outer.kids[0])
        elif outer.kind == "comp" and inner is outer.kids[0]:
            yield from (Condition(kid, True) for kid in outer.kids[1:] if kid.kind != "clause")
        elif outer.kind == "block":
            before = outer.kids[: bisect_left(outer.kids, inner.index, key=lambda s: s.index)]
            earlier = (each for each in reversed(before) if each.kind == "if")
            yield from (Condition(each.kids[0], False) for each in earlier if leaves(each.kids[1]))
        inner = outer


def parts_of(condition: Condition, *, decisive: bool = False) -> Iterator[Condition]:
    """Its terms, each with the outcome that favours it; if decisive, those that are enough."""
    test, outcome = condition
    if test.kind == "unary" and test.text == "Not":
        yield from parts_of(Condition(test.kids[0], not outcome), decisive=decisive)
    elif test.kind != "boolop":
        yield condition
    elif not decisive or outcome == (test.text == "Or"):
        for kid in test.kids:
            yield from parts_of(Condition(kid, outcome), decisive=decisive)


def branch_of(test: Node) -> Node | None:
    """What is run or evaluated when a test or a pattern holds."""
    outer = test.parent
    tested, taken = {"if": (0, 1), "ifexp": (1, 0), "case": (0, 2)}.get(outer.kind, (None, 0))
    return outer.kids[taken] if tested is not None and outer.kids[tested] is test else None


def is_ruled_out(subject: Subject, use: Node, binding: Node) -> bool:
    """As after `if status is DONE: return`, or within `if status != DONE:`."""
    return any(
        binding.index < test.index and _excludes(subject, test, outcome, use.text)
        for test, outcome in conditions(use)
    )


def _excludes(subject: Subject, test: Node, outcome: bool, name: str) -> bool:
    if test.kind == "unary" and test.text == "Not":
        return _excludes(subject, test.kids[0], not outcome, name)
    if test.kind == "boolop":
        is_each_known = outcome == (test.text == "And")
        verdicts = (_excludes(subject, kid, outcome, name) for kid in test.kids)
        return any(verdicts) if is_each_known else all(verdicts)
    if test.kind != "compare" or test.text not in (*SAME, *DIFFERENT):
        return False
    variable, other = test.kids
    if other.kind == "name" and other.text == name and test.text not in ("In", "NotIn"):
        variable, other = other, variable
    if variable.kind != "name" or variable.text != name:
        return False
    candidates = constants(subject, other)
    if outcome == (test.text in SAME):  # it is one of them
        return all(subject.state_of(each) not in (None, subject.done) for each in candidates)
    return any(each in subject.mentions for each in candidates)


def holds_done(subject: Subject, node: Node) -> bool:
    return any(each in subject.mentions for each in constants(subject, node))


def constants(subject: Subject, node: Node, depth: int = 0) -> list[Node]:
    """The items of a constant collection, or else the expression itself."""
    parts = None
    if node in subject.mentions or depth > 5 or subject.state_of(node):
        return [node]
    if node.kind in (*DISPLAYS, "star") or node.text in ("BitOr", "MatchOr", "MatchValue"):
        parts = node.kids
    elif node.is_spelling:
        parts = node.kids if subject.state_of(node.kids[0]) else None
    elif node.is_call_of("frozenset", "set", "tuple"):
        parts = node.kids[1:]
    elif node.kind == "call" and len(node.kids) == 1:  # `Status.finished_statuses()`
        called = nodes_among(subject.names.resolve(node.kids[0]), "def")
        parts = [value for each in called for value in returned(each)]
        parts = parts if len(parts) == 1 else None
    elif value := subject.value_behind(node):
        parts = [value]
    return [c for part in parts for c in constants(subject, part, depth + 1)] if parts else [node]
