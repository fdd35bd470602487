"""Finds the code, anywhere in the project, that changes a table after it is built."""

from collections.abc import Iterator

from ..names.references import References
from ..names.scopes import is_target, scope_of, value_of
from ..names.words import word_set
from ..reading.tree import Node
from .evaluation.standard import MUTATORS

_VIEWS = ("get", "items", "values", "setdefault")
# How the names of the libraries' building methods begin.
_BUILDING = tuple(
    word_set(
        "add_conditional_edges add_edge add_node add_ordered add_sequence add_state add_transition "
        "remove_transition set_conditional_entry_point set_entry_point set_node_defaults"
    )
)


def changers(references: References, table: Node) -> list[Node]:
    """The places that use a table to change it, or that bind its name anew."""
    names = references.names
    uses = (use for binding in _same_object(references, table) for use in references.to(binding))
    found = [use for use in uses if _changes(references, use, set())]
    for module in names.project.matching(rf"\b{table.text}\s*[|+&-]?=(?!=)", table.text):
        for node in filter(is_target, module.named(table.text, "name", "attr")):
            if node.kind == "attr":
                rebinds = not names.is_self(node.kids[0]) and table in names.resolve(node)
            elif node.parent.kind == "augment":
                rebinds = table in names.resolve(node)
            else:
                home = names.scopes.home(node, node.text)
                rebinds = home is table.module.root and scope_of(node) is not home
            found += [node] if rebinds else []
    return found


def _same_object(references: References, table: Node) -> list[Node]:
    """With `TABLE = BASE` or `graph = builder.compile()`, the first name can change it too."""
    found = [table]
    for binding in found:
        value = value_of(binding)
        while value and value.is_call_of("compile", "with_config"):
            value = next(iter(value.kids[0].kids), None)
        origins = references.names.bindings(value) if value else []
        found += [each for each in origins if each not in found]
    return found


def outermost_callers(references: References, place: Node, seen: set[Node]) -> Iterator[Node]:
    """The modules, classes and uncalled functions from which a place is reached."""
    function = place.inside("def")
    if function is None:
        yield place.inside("class") or place.module.root
    elif function not in seen:
        seen.add(function)
        uses = references.to(function)
        calls = [use for use in uses if use.parent.kind == "call" and not function.holds(use)]
        if not calls:
            yield function
        for call in calls:
            yield from outermost_callers(references, call, seen)


def _changes(references: References, node: Node, seen: set[Node]) -> bool:
    if node in seen:
        return False
    seen.add(node)
    parent = node.parent
    if parent.kind == "sub" and node is parent.kids[0]:
        is_deleted = parent.parent.kind == "del" or parent.parent.parent.kind == "del"
        return is_target(parent) or is_deleted or _changes(references, parent, seen)
    if parent.kind == "attr":
        if parent.text in MUTATORS or parent.text.startswith(_BUILDING):
            return True
        return parent.text in _VIEWS and _changes(references, parent.parent, seen)
    if parent.kind in ("assign", "declare", "for") and not is_target(node):
        holders = list(filter(is_target, parent.kids[0].of_kind("name")))
    else:
        holders = references.names.receiving(node)
    uses = (use for holder in holders for use in references.names.scopes.uses(holder))
    return any(_changes(references, use, seen) for use in uses)
