"""Finds transition tables, by their names, their contents and the libraries that build them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ....machine.table import reachable
from ..names.references import References
from ..names.scopes import scope_of, value_of
from ..names.targets import outside_among
from ..names.words import word_set, words
from ..reading.tree import DISPLAYS, Node
from ..tables.evaluation.values import Unreadable
from ..tables.reader import SourceTable, read_tables
from .candidates import TYPE_NAME, Candidate, Survey, dotted, is_definition, name_for

_TABLE_WORDS = word_set("transitions transition edges moves pipeline successors next")
_TABLE_IN_FILE = (
    *(
        rf"{word}\w*(?::[^=]{{1,200}})? = (?:[\[{{(]|[\w.]+\(|[A-Z_]+ [|+])"
        for word in ("TRANSITION", "transition", "EDGES", "MOVES", "PIPELINE", "SUCCESSORS", "NEXT")
    ),
    r"\[([\w.]*(?:Sta|Phase|Lifecycle)\w*), [\w.]+\[\1[\],]",
)
_PAIRS_IN_FILE = r"= [\[{]\s*\(?(\w+)\.\w+[:,] (?:\w*[\[({]\s*)*\1\."
_LIBRARY_IN_FILE = [
    rf"{word} (?:transitions|statemachine|django_fsm|langgraph)\b" for word in ("from", "import")
]
_BUILDERS = re.compile(r"\w*Machine|StateGraph|FSM\w*Field")


def add_tables(survey: Survey) -> None:
    references = survey.references
    for node in dict.fromkeys(_tables(survey)):
        try:
            table = read_tables(references, node, None)[-1]
        except Unreadable as problem:
            if node.kind != "name" or "TRANSITIONS" in node.text or node.text.endswith("graph"):
                survey.unread[dotted(node)] = str(problem)
            continue
        is_chained = {source for source, _ in table.edges} & {target for _, target in table.edges}
        if is_chained or table.initial:
            _attach(references, survey.candidates, node, table)
    for node in (n for n, value in _constants(survey, _PAIRS_IN_FILE) if _pairs_states(value)):
        with suppress(Unreadable):
            _adopt(survey.candidates, node, read_tables(references, node, None)[-1])


def _tables(survey: Survey) -> Iterator[Node]:
    references = survey.references
    for node, value in _constants(survey, *_TABLE_IN_FILE):
        is_named = not _TABLE_WORDS.isdisjoint(words(node.text))
        types = [each.text for each in node.parent.kids[1].of_kind("name")]
        is_typed = node.parent.kind == "declare" and any(
            types.count(each) > 1 and TYPE_NAME.fullmatch(each) for each in types
        )
        is_built = value.kind in ("dict", "list", "set", "tuple", "comp", "call", "binop")
        if (is_named or is_typed) and is_built and not _feeds_another(references, node):
            yield node
    for module in survey.modules(*_LIBRARY_IN_FILE):
        for node in module.nodes:
            if node.kind == "call" and _BUILDERS.fullmatch(node.label):
                yield from _holder(references, node)
            elif node.kind == "class" and node.inside("def") is None:
                libraries = ("statemachine.", "transitions.")
                if any(base.startswith(libraries) for base in references.names.outside_bases(node)):
                    yield node


def _constants(survey: Survey, *patterns: str) -> Iterator[tuple[Node, Node]]:
    """The variables outside functions, with their values, in the files that match."""
    for module in survey.modules(*patterns):
        for node in filter(is_definition, module.root.of_kind("name")):
            if value := value_of(node):
                yield node, value


def _adopt(found: list[Candidate], node: Node, table: SourceTable) -> None:
    """What is not named as a table is one if it leads from the first state to all the others."""
    if len(reachable(table.machine())) == len(table.states.by_name):
        for owner in found:
            if owner.table is None and table.states.enum and owner.states.enum is table.states.enum:
                owner.table, owner.table_at = table, dotted(node)


def _pairs_states(value: Node) -> bool:
    """Whether a display has several rows that each join members of one class."""

    def joins(row: Node) -> bool:
        owners = [node.kids[0].label for node in row.of_kind("attr")]
        return len(owners) > 1 and len(set(owners)) == 1

    return value.kind in ("dict", *DISPLAYS) and sum(map(joins, value.kids)) > 1


def _feeds_another(references: References, binding: Node) -> bool:
    """Whether it is only a part of a larger table, or the input of a library's."""
    for use in references.names.scopes.uses(binding):
        call = use.inside("call")
        if use.parent.kind == "dstar" or (call and _BUILDERS.fullmatch(call.label)):
            return True
    return False


def _holder(references: References, call: Node) -> Iterator[Node]:
    """The name by which a machine that a call builds can be configured."""
    is_outside = outside_among(references.names.definitions(call.kids[0]))
    statement, scope = call.inside("assign", "declare"), scope_of(call)
    if is_outside and scope.kind == "def":
        owner = scope.inside("class")
        yield owner if owner and scope.text == "__init__" else scope
    elif is_outside and statement and statement.kids[0].kind == "name":
        yield statement.kids[0]


def _named_by(enum: Node) -> Node | None:
    """Its class, or the `Status` of `Status = Enum("Status", ...)`."""
    binding = enum if enum.kind == "class" else enum.parent.kids[0]
    return binding if binding.kind == "class" or is_definition(binding) else None


def _attach(references: References, found: list[Candidate], node: Node, table: SourceTable) -> None:
    used = table.states
    owners = [
        each
        for each in found
        if (each.states.enum is used.enum if used.enum else all(map(each.states.find, used.raw)))
    ]
    owners.sort(key=lambda each: not (each.states_at or "").startswith(f"{node.module.name}."))
    if not owners:
        name = name_for(node) if node.inside("class") or node.kind == "class" else ""
        enum = used.enum and _named_by(used.enum)
        name = enum.text if enum else name or node.module.name.rpartition(".")[2]
        states_at = dotted(enum) if enum else None
        found.append(Candidate(name, used, states_at, table, dotted(node)))
        return
    owner = owners[0]
    with suppress(Unreadable):
        table = read_tables(references, node, references.names.dotted(owner.states_at or "")[0])[-1]
        if owner.table is None or len(table.edges) > len(owner.table.edges):
            owner.table, owner.table_at = table, dotted(node)
