"""Finds the status types and transition tables of a project, by their names and contents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ....machine.table import reachable
from ..names.references import References
from ..names.scopes import is_target, scope_of, value_of
from ..names.targets import Package
from ..names.words import words
from ..reading.tree import DISPLAYS, Node, qualified
from ..tables.evaluation.values import Unreadable
from ..tables.reader import SourceTable, read_states, read_tables
from ..tables.states import States

_STATUS = "Status|State|Stage|Phase|Lifecycle"
_TYPE_NAME = re.compile(rf"\w*(?:{_STATUS})(?:e?s|[A-Z]\w*)?")
_CHOICES_NAME = re.compile(r"(?i)\w*(?:status|state)_choices")
_FIELD_NAME = re.compile("status|state|stage|phase")
_TYPE_IN_FILE = (
    rf"class {_TYPE_NAME.pattern}[(:]|(?:{_STATUS})\w*(?:: \w+)? = [\w.]*(?:Literal\[|Enum\()"
    r"|(?:STATUS|STATE|status|state)_(?:CHOICES|choices)\b[^=\n]*= "
)
_FIELD_IN_FILE = rf"(?:{_FIELD_NAME.pattern}): [\w.]*Literal\["
_TABLE_WORDS = {"transitions", "transition", "edges", "moves", "pipeline", "successors", "next"}
_TABLE_IN_FILE = (
    r"(?:TRANSITION|transition|EDGES|MOVES|PIPELINE|SUCCESSORS|NEXT)\w*(?::[^=]{1,200})? = [\[{(\w]"
    r"|\[([\w.]+), [\w.]+\[\1[\],]"
)
_PAIRS_IN_FILE = r"= [\[{]\s*\(?(\w+)\.\w+[:,] (?:\w*[\[({]\s*)*\1\."
_LIBRARY_IN_FILE = r"(?:from|import) (?:transitions|statemachine|django_fsm|langgraph)\b"
_MIGRATION = re.compile(r"(?:^|/)(?:migrations|alembic)/")
_BUILDERS = re.compile(r"\w*Machine|StateGraph|FSM\w*Field")


@dataclass
class Candidate:
    name: str  # of the type, or of the table if there is none
    states: States
    states_at: str | None = None
    table: SourceTable | None = None
    table_at: str | None = None


def candidates(references: References) -> tuple[list[Candidate], list[str]]:
    """The machines, and a note on each likely table that could not be read."""
    found = list(_types(references, _TYPE_IN_FILE)) + list(_modules(references))
    found = found or list(_types(references, _FIELD_IN_FILE))
    notes = []
    for node in dict.fromkeys(_tables(references)):
        try:
            table = read_tables(references, node, None)[-1]
        except Unreadable as problem:
            if node.kind != "name" or "TRANSITIONS" in node.text or node.text.endswith("graph"):
                notes.append(f"{dotted(node)} may be a table, but cannot be evaluated: {problem}")
            continue
        is_chained = {source for source, _ in table.edges} & {target for _, target in table.edges}
        if is_chained or table.initial:
            _attach(references, found, node, table)
    for node in _displays_of_pairs(references):
        with suppress(Unreadable):
            _adopt(found, node, read_tables(references, node, None)[-1])
    return found, notes


def dotted(binding: Node) -> str:
    if binding.kind in ("class", "def"):
        return qualified(binding)
    return f"{qualified(binding)}.{binding.text}"


def _types(references: References, pattern: str) -> Iterator[Candidate]:
    for module in references.project.matching(pattern):
        if _MIGRATION.search(module.path):  # its states are a copy of what they once were
            continue
        for text, nodes in module.by_text.items():
            names = (_FIELD_NAME,) if pattern is _FIELD_IN_FILE else (_TYPE_NAME, _CHOICES_NAME)
            if len(text) > 80 or not any(name.fullmatch(text) for name in names):
                continue
            if words(text)[-1:] == ("filter",):  # the choices of a search
                continue
            for node in (n for n in nodes if _is_definition(n) and _may_list_states(n)):
                with suppress(Unreadable):
                    states = read_states(references, node)
                    places = [state.at for state in states.by_name.values()]
                    is_own = states.enum in (None, node, value_of(node)) and all(
                        place and scope_of(node).holds(place) for place in places
                    )
                    if is_own and len(places) > 1:
                        yield Candidate(_name_for(node), states, dotted(node))


def _modules(references: References) -> Iterator[Candidate]:
    for file in references.project.files:
        if (
            file.names
            and re.search(r"[._](states|status|statuses)$", file.names[0])
            and len(re.findall(rb"""(?m)^[A-Z_]+ = ["']""", references.project.data(file))) > 2
        ):
            with suppress(Unreadable):
                states = read_states(references, Package(file.names[0]))
                yield Candidate(file.names[0].rpartition(".")[2], states, file.names[0])


def _is_definition(node: Node) -> bool:
    is_binding = node.kind == "class" or (node.kind == "name" and is_target(node))
    return is_binding and node.inside("def") is None


def _may_list_states(node: Node) -> bool:
    """Spares evaluating every model that is called a state."""
    if node.kind != "class":
        return True
    statements = (s for s in node.kids[-1].kids if s.kind in ("assign", "declare"))
    constants = [s for s in statements if s.kind == "assign" or s.kids[0].text.isupper()]
    is_enum = any(base.label.endswith(("Enum", "Choices")) for base in node.kids[1].kids)
    return is_enum or sum(s.kids[0].text.isupper() for s in constants) > 1


def _name_for(node: Node) -> str:
    """`Basket.STATUS_CHOICES` and `Order.Status` are named for their class."""
    owner = node.inside("class") if node.kind != "def" else None
    return owner.text if owner else node.text


def _tables(references: References) -> Iterator[Node]:
    for module in references.project.matching(_TABLE_IN_FILE):
        for node in module.nodes:
            if node.kind == "name" and _is_definition(node) and (value := value_of(node)):
                is_named = not _TABLE_WORDS.isdisjoint(words(node.text))
                types = [n.text for n in node.parent.kids[1].walk() if n.kind == "name"]
                is_typed = node.parent.kind == "declare" and any(
                    types.count(each) > 1 and _TYPE_NAME.fullmatch(each) for each in types
                )
                is_built = value.kind in ("dict", "list", "set", "tuple", "comp", "call", "binop")
                if (is_named or is_typed) and is_built and not _feeds_another(references, node):
                    yield node
    for module in references.project.matching(_LIBRARY_IN_FILE):
        for node in module.nodes:
            if node.kind == "call" and _BUILDERS.fullmatch(node.label):
                yield from _holder(references, node)
            elif node.kind == "class" and node.inside("def") is None:
                libraries = ("statemachine.", "transitions.")
                if any(base.startswith(libraries) for base in references.names.outside_bases(node)):
                    yield node


def _displays_of_pairs(references: References) -> Iterator[Node]:
    for module in references.project.matching(_PAIRS_IN_FILE):
        for node in (n for n in module.nodes if n.kind == "name" and _is_definition(n)):
            if (value := value_of(node)) and _pairs_states(value):
                yield node


def _adopt(found: list[Candidate], node: Node, table: SourceTable) -> None:
    """What is not named as a table is one if it leads from the first state to all the others."""
    if len(reachable(table.machine())) == len(table.states.by_name):
        for owner in found:
            if owner.table is None and table.states.enum and owner.states.enum is table.states.enum:
                owner.table, owner.table_at = table, dotted(node)


def _pairs_states(value: Node) -> bool:
    """Whether a display has several rows that each join members of one class."""

    def joins(row: Node) -> bool:
        owners = [node.kids[0].label for node in row.walk() if node.kind == "attr"]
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
    is_outside = any(isinstance(each, str) for each in references.names.definitions(call.kids[0]))
    statement, scope = call.inside("assign", "declare"), scope_of(call)
    if is_outside and scope.kind == "def":
        owner = scope.inside("class")
        yield owner if owner and scope.text == "__init__" else scope
    elif is_outside and statement and statement.kids[0].kind == "name":
        yield statement.kids[0]


def _attach(references: References, found: list[Candidate], node: Node, table: SourceTable) -> None:
    used = table.states
    owners = [
        each
        for each in found
        if (each.states.enum is used.enum if used.enum else all(map(each.states.find, used.raw)))
    ]
    owners.sort(key=lambda each: not (each.states_at or "").startswith(f"{node.module.name}."))
    if not owners:
        name = _name_for(node) if node.inside("class") or node.kind == "class" else ""
        name = used.enum.text if used.enum else name or node.module.name.rpartition(".")[2]
        found.append(
            Candidate(name, used, dotted(used.enum) if used.enum else None, table, dotted(node))
        )
        return
    owner = owners[0]
    with suppress(Unreadable):
        table = read_tables(references, node, references.names.dotted(owner.states_at or "")[0])[-1]
        if owner.table is None or len(table.edges) > len(owner.table.edges):
            owner.table, owner.table_at = table, dotted(node)
