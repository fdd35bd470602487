"""Finds where the done state is named."""

import re
from collections.abc import Iterator

from ..names.scopes import base_labels, is_target, scope_of, value_of
from ..reading.tree import Module, Node
from ..tables.dependencies import uses_of
from .subject import Subject
from .taint import Taint

Mentions = Iterator[tuple[Node, Taint]]


def mentions(subject: Subject) -> list[tuple[Node, Taint]]:
    found = dict([*_strings(subject), *_numbers(subject), *_members(subject)])
    found |= {use: Taint("member") for node in found for use in _searched_for(subject, node)}
    return sorted(found.items(), key=lambda item: (item[0].module.path, item[0].index))


def _members(subject: Subject) -> Mentions:
    done, enum, project = subject.done, subject.states.enum, subject.names.project
    if done.constant:
        yield from ((use, Taint("member")) for use in subject.references.to(done.constant))
    if done.outside:
        yield from ((use, Taint("member")) for use in uses_of(subject.names, done.outside))
    if enum is None:
        return
    for name in dict.fromkeys([done.name, *done.aliases]):
        for binding in subject.names.scopes.bindings(enum, name):
            yield from ((use, Taint("member")) for use in subject.names.scopes.uses(binding))
        for module in project.matching(rf"\.[\s\\]*{re.escape(name)}\b", name):
            for node in module.named(name, "attr"):
                if not is_target(node) and (taint := _attribute(subject, enum, node.kids[0])):
                    yield node, taint
    order = list(subject.states.by_name)
    places = (str(order.index(done.name)), f"-{len(order) - order.index(done.name)}")
    for module in project.matching(rf"{enum.text}\)\[-?\d", enum.text):  # list(Status)[-1]
        for listing, index in (node.kids for node in module.root.of_kind("sub")):
            number = f"-{index.kids[0].text}" if index.text == "USub" else index.text
            is_listing = listing.label in ("list", "tuple") and len(listing.kids) == 2
            if is_listing and number in places and subject.is_states(listing.kids[1]):
                yield listing.parent, Taint("member")


def _numbers(subject: Subject) -> Mentions:
    enum, project = subject.states.enum, subject.names.project
    for number in subject.numbers:
        given = rf"=\s*{number}\b"
        modules = [*project.matching(rf"\w\(\s*{number}\s*\)|{given}", enum.text)] if enum else []
        if subject.code is not None:
            field = subject.field or "status"
            modules += project.matching(rf"{re.escape(field)}\s*{given}", field)
        yield from ((node, Taint("bare")) for each in modules for node in each.named(number, "num"))


def _searched_for(subject: Subject, mention: Node) -> Iterator[Node]:
    """The `s` of `next(s for s in Status if s.value == "done")`, or of such a loop."""
    test = mention.parent
    if test.kind != "compare" or test.text not in ("Eq", "Is"):
        return
    other = test.kids[test.kids[0] is mention]
    variable = other.kids[0] if other.is_spelling else other
    chosen = {"comp": 0, "if": 1}.get(test.parent.kind)
    if chosen is not None:
        for binding in subject.names.scopes.reaching(variable):
            loop, uses = binding.parent, subject.names.scopes.uses
            if loop.kind in ("for", "clause") and subject.is_states(loop.kids[1]):
                yield from filter(test.parent.kids[chosen].holds, uses(binding))


def _attribute(subject: Subject, enum: Node, receiver: Node) -> Taint | None:
    if subject.is_states(receiver):
        return Taint("member")
    if owners := [*subject.names.definitions(receiver), *subject.names.types(receiver)]:
        return Taint("member") if enum in owners else None
    # The owner is not known: `model.PlanStatus.COMPLETED`, or `kind.COMPLETED`.
    return Taint("member" if _is_called(subject, receiver, enum.text) else "bare")


def _is_called(subject: Subject, node: Node, name: str) -> bool:
    """A variable of that name is something else, unless what it is given names it too."""
    values = map(value_of, subject.names.bindings(node) if node.kind == "name" else [])
    return node.label == name and all(
        value and any(part.text.endswith(name) for part in value.walk()) for value in values
    )


def _strings(subject: Subject) -> Mentions:
    quoted = "|".join(rf"""["']{re.escape(word)}\\?["']""" for word in subject.spellings)
    for number in subject.numbers if subject.column else ():
        quoted += rf"|(?i:{re.escape(subject.field)})\b[^\"']*\b{number}\b"
    quoted = quoted.lstrip("|")
    modules: dict[Module, None] = {}
    for word in [*subject.spellings, *([subject.field] if quoted.count("(?i:") else [])]:
        first = re.search(r"\w+", word)
        modules |= dict.fromkeys(subject.names.project.matching(quoted, first and first[0]))
    search = re.compile(quoted).search
    for module in modules:
        for text, nodes in module.by_text.items():
            if text in subject.spellings:
                yield from ((n, Taint("bare")) for n in nodes if _is_value(subject, n))
            elif subject.column and search(text):
                yield from ((n, Taint("sql", sql=text)) for n in nodes if _is_value(subject, n))


def _is_value(subject: Subject, node: Node) -> bool:
    if node.kind != "str" or node.parent.kind in ("expr", "alias"):
        return False
    scope = scope_of(node)
    is_of_an_enum = scope is subject.states.enum or any("Enum" in b for b in base_labels(scope))
    return node is not subject.done.at and not is_of_an_enum
