"""Whether a flag keeps its default, because nothing in the project sets it."""

from collections.abc import Iterator

from ..names.references import References
from ..names.scopes import (
    bound_to,
    class_of_method,
    decorators,
    is_target,
    parameters,
    scope_of,
    value_of,
)
from ..names.words import word_set
from ..reading.tree import Node

_MOST_HANDS = 4  # that a flag is passed through
# A framework fills in the parameters of a function that one of these registers.
_ENTRY_POINTS = word_set("api_route command delete get option patch post put route task tool")

Values = Iterator[Node | None]  # None: one that cannot be seen


def is_always(references: References, flag: Node, value: bool, seen: tuple[Node, ...] = ()) -> bool:
    """Of a constant, a parameter or an attribute. What is in doubt may be set."""
    if flag.kind == "name" and flag.text in ("True", "False", "None"):
        return (flag.text == "True") == value
    bindings = references.names.resolve(flag) if len(seen) < _MOST_HANDS else []
    return bool(bindings) and all(
        isinstance(binding, Node)
        and all(
            each and is_always(references, each, value, (*seen, binding))
            for each in _given(references, binding)
        )
        for binding in bindings
        if binding not in seen
    )


def _given(references: References, binding: Node) -> Values:
    scope = scope_of(binding)
    if binding.kind == "param":
        yield binding.kids[1]
        yield from _arguments(references, binding)
    elif scope.kind == "class" and references.names.outside_bases(scope):
        yield None  # a field, which settings or a request may fill in
    else:
        yield value_of(binding)
        if binding.kind == "attr" or scope.kind != "def":
            yield from _by_name(references, binding.text)


def _arguments(references: References, parameter: Node) -> Values:
    """Calls are found by name, as the class of a receiver is often unknown."""
    function = parameter.parent.parent
    if decorators(function) & _ENTRY_POINTS:
        yield None
    owner = class_of_method(function)
    position = parameters(function).index(parameter) + (0 if bound_to(function) else 1)
    is_indirect = function.text == "__init__"  # an heir may be called in its place
    called = owner.text if owner and is_indirect else function.text
    for module in references.project.matching("", called):
        for use in module.named(called, "name", "attr"):
            call = use.parent.kids if use.parent.kind == "call" else [use]
            plain = [each for each in call[call.index(use) :] if each.kind not in ("kw", "dstar")]
            if not parameter.kids[2].text:
                yield from (e for at, e in enumerate(plain) if at == position or e.kind == "star")
            yield from filter(None, [use.parent.keyword(parameter.text)])
            is_indirect |= use.parent.kind != "call" or any(e.kind == "dstar" for e in call)
    if is_indirect:
        yield from _by_name(references, parameter.text)


def _by_name(references: References, name: str) -> Values:
    """What any keyword, attribute or constant of this name is given. A string may be its key."""
    for module in references.project.matching("", name):
        for node in module.named(name, "kw", "str", "attr", "name"):
            if node.kind in ("kw", "str"):
                yield node.kids[0] if node.kids else None
            elif is_target(node) and (node.kind == "attr" or scope_of(node).kind != "def"):
                yield value_of(node)
