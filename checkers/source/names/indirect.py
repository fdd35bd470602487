"""Calls of a function that is taken out of a collection, or that was passed in."""

from ..reading.tree import DISPLAYS, FUNCTIONS, Node
from .references import References
from .resolver import Resolver
from .scopes import class_of_method, is_target, parameters, value_of
from .targets import nodes_among

_LOOKS = ("get", "items", "keys", "values")


def collections_behind(names: Resolver, function: Node) -> list[Node]:
    """The variable `C` of `C[key](...)`, `C.get(key)(...)` or `for f in C: f(...)`."""
    sources = [function]
    for binding in names.bindings(function):
        is_looped = binding.parent.kind in ("for", "clause")
        sources += filter(None, [binding.parent.kids[1] if is_looped else value_of(binding)])
    found = []
    for source in sources:
        if source.is_call_of(*_LOOKS) and source.kids[0].kind == "attr":
            found += names.resolve(source.kids[0].kids[0])
        elif source.kind == "sub":
            found += names.resolve(source.kids[0])
        elif source is not function:
            found += names.resolve(source)
    return nodes_among(found, "name")


def functions_behind(references: References, function: Node) -> list[Node]:
    """Every function that such a call can run, or none unless all are known."""
    names = references.names
    choices: list[Node] = []
    for collection in collections_behind(names, function):
        value = value_of(collection)
        if not value or value.kind not in ("dict", *DISPLAYS) or _may_grow(references, collection):
            return []
        choices += [kid.kids[1] if kid.kind == "pair" else kid for kid in value.kids]
    choices += function.kids[2:] if function.kind == "call" else []  # the default of `get`
    for parameter in nodes_among(names.resolve(function), "param"):
        given = arguments_for(references, parameter)
        if len(given) != len(references.to(parameter.parent.parent)):
            return []
        choices += given
    found = [names.definitions(choice) for choice in choices]
    functions = [f for each in found for f in nodes_among(each, *FUNCTIONS)]
    is_whole = all(found) and len(functions) == sum(map(len, found))
    return functions if is_whole and not any(map(class_of_method, functions)) else []


def arguments_for(references: References, parameter: Node) -> list[Node]:
    """What the calls of a plain function give for one of its parameters."""
    function = parameter.parent.parent
    if function.kind != "def" or class_of_method(function):
        return []
    at = parameters(function).index(parameter) + 1
    calls = (use.parent for use in references.to(function) if use.is_called)
    given = (call.keyword(parameter.text) or next(iter(call.kids[at:]), None) for call in calls)
    return list(filter(None, given))


def _may_grow(references: References, collection: Node) -> bool:
    def only_looks(use: Node) -> bool:
        outer = use.parent
        if outer.kind == "attr":
            return outer.text in _LOOKS
        return outer.kind in ("for", "clause", "compare", "sub") and not is_target(outer)

    return not all(map(only_looks, references.to(collection)))
