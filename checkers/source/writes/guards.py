"""Whether the tests round a use of a variable rule the done state out."""

from ..names.scopes import leaves, value_of
from ..reading.tree import DISPLAYS, Node
from .subject import Subject


def is_ruled_out(subject: Subject, use: Node, binding: Node) -> bool:
    """As after `if status is DONE: return`, or within `if status != DONE:`."""
    tests: list[tuple[Node, bool]] = []  # with the outcome that each had
    inner = use
    for outer in use.ancestors():
        if outer.kind in ("def", "lambda"):
            break
        if outer.kind == "if" and inner is not outer.kids[0]:
            tests.append((outer.kids[0], inner is outer.kids[1]))
        elif outer.kind == "ifexp" and inner is not outer.kids[1]:
            tests.append((outer.kids[1], inner is outer.kids[0]))
        elif outer.kind == "comp" and inner is outer.kids[0]:
            tests += [(kid, True) for kid in outer.kids[1:] if kid.kind != "clause"]
        elif outer.kind == "block":
            earlier = (
                s for s in outer.kids if s.kind == "if" and binding.index < s.index < use.index
            )
            tests += [(each.kids[0], False) for each in earlier if leaves(each.kids[1])]
        inner = outer
    return any(
        binding.index < test.index and _excludes(subject, test, outcome, use.text)
        for test, outcome in tests
    )


def _excludes(subject: Subject, test: Node, outcome: bool, name: str) -> bool:
    if test.kind == "unary" and test.text == "Not":
        return _excludes(subject, test.kids[0], not outcome, name)
    if test.kind == "boolop":
        is_each_known = outcome == (test.text == "And")
        verdicts = (_excludes(subject, kid, outcome, name) for kid in test.kids)
        return any(verdicts) if is_each_known else all(verdicts)
    if test.kind != "compare" or len(test.kids) != 2:
        return False
    variable, other = test.kids
    if other.kind == "name" and other.text == name and test.text not in ("In", "NotIn"):
        variable, other = other, variable
    if variable.kind != "name" or variable.text != name:
        return False
    if test.text not in ("Is", "IsNot", "Equal", "NotEqual", "In", "NotIn"):
        return False
    candidates = _constants(subject, other, 0)
    if outcome == (test.text in ("Is", "Equal", "In")):  # it is one of them
        return all(_is_other_state(subject, each) for each in candidates)
    return any(each in subject.mentions for each in candidates)


def holds_done(subject: Subject, node: Node) -> bool:
    return any(each in subject.mentions for each in _constants(subject, node, 0))


def _is_other_state(subject: Subject, node: Node) -> bool:
    is_member = node.kind == "attr" and subject.is_states(node.kids[0])
    is_state = (is_member or node.kind == "str") and subject.states.find(node.text) is not None
    return is_state and node not in subject.mentions


def _constants(subject: Subject, node: Node, depth: int) -> list[Node]:
    """The items of a constant collection, or else the expression itself."""
    parts = None
    if node in subject.mentions or depth > 5 or _is_other_state(subject, node):
        return [node]
    if node.kind in DISPLAYS:
        parts = node.kids
    elif node.kind == "call" and node.label in ("frozenset", "set", "tuple"):
        parts = node.kids[1:]
    elif len(found := subject.names.resolve(node)) == 1 and isinstance(found[0], Node):
        parts = [value] if (value := value_of(found[0])) else None
    return [c for part in parts for c in _constants(subject, part, depth + 1)] if parts else [node]
