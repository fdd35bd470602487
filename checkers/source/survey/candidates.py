"""Finds the types that list a project's statuses, by their names."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ..names.references import References
from ..names.scopes import base_labels, is_target, scope_of, value_of
from ..names.targets import Package
from ..names.words import words
from ..reading.tree import Module, Node, qualified
from ..tables.dependencies import members_used, shortened
from ..tables.evaluation.values import Unreadable
from ..tables.reader import SourceTable, read_states
from ..tables.states import States, states_of_dependency

_STATUS = "Status|State|Stage|Phase|Lifecycle"
TYPE_NAME = re.compile(rf"\w*(?:{_STATUS})(?:e?s|[A-Z]\w*)?")
_CONSTANT_NAME = re.compile(r"(?i)\w*(?:status|state)_choices|(?-i:\w*(?:STATUS|STATUSES|STATES?))")
_MODULE_NAME = re.compile(r"(?:^|[._])(states|status|statuses)$")
_WORD_CONSTANT = re.compile(rb"""(?m)^[A-Z_]+ = ["']""")
_FIELD_NAME = re.compile("status|state|stage|phase")
# Each pattern starts with plain text, which is found many times faster than a choice of words.
_CONSTANT = r"""(?:[A-Z_]{2,}(?:: [^=\n]*)? = |\w+ = ["'])"""
_CONSTANT_IN_BODY = rf"[^:]*:.*(?:\n(?:[ \t].*|\r?))*?\n(?: {{2,8}}|\t\t?){_CONSTANT}"
_TYPE_IN_FILE = (
    rf"class {TYPE_NAME.pattern}\b(?:\([^)]*(?:Enum|Choice)|{_CONSTANT_IN_BODY})",
    *(
        rf"{word}\w*(?:: \w+)? = [\w.]*(?:Literal\[|Enum\(|Namespace\()"
        for word in ("Sta", "Phase")
    ),
    r"STAT\w* = [\w.]*(?:Namespace|Enum|Choices|namedtuple)\(",
    r"STAT(?:US|E)_CHOICES\b[^=\n]*= ",
    r"stat(?:us|e)_choices\b[^=\n]*= ",
)
_FIELD_IN_FILE = (rf"(?:{_FIELD_NAME.pattern}): [\w.]*Literal\[",)
_IMPORT = re.compile(rb"from (\w[\w.]*) import ((?:\([^)]*|.*)Stat(?:us|e)\b(?:[^)\n]*))")
_IMPORTED_NAME = re.compile(r"[A-Z]\w+Stat(?:us|e)")
_BUILDERS = ("Literal", "Enum", "Namespace", "Choices", "namedtuple")
_MIGRATION = re.compile(r"(?:^|/)(?:\w*migrations|alembic)/")


@dataclass(eq=False)
class Candidate:
    name: str  # of the type, or of the table or model if there is none
    states: States
    states_at: str | None = None  # None: they are the table's, or are to be written out
    table: SourceTable | None = None
    table_at: str | None = None
    column: str | None = None

    @property
    def place(self) -> str:
        return self.states_at or self.table_at or self.column or self.name

    def has(self, states: States) -> bool:
        """Whether some states are these, as those of choices that are built from them are."""
        own, others = (
            {shortened(each.outside) if each.outside else each.at for each in some.by_name.values()}
            for some in (self.states, states)
        )
        return bool(own & others - {None}) or _repeats(states, self.states)


def _repeats(states: States, other: States) -> bool:
    """Whether some bare words, as in a Literal, are much the same as the values of other states."""
    is_bare = not states.enum and not any(each.constant for each in states.by_name.values())
    own, values = set(states.by_name), {str(each.value) for each in other.by_name.values()}
    return is_bare and len(own) > 2 and len(own & values) >= 0.8 * len(own | values)


@dataclass
class Survey:
    references: References
    candidates: list[Candidate] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # why, by dotted name

    def modules(self, *patterns: str) -> list[Module]:
        """Those of migrations hold copies of what the states once were."""
        project = self.references.project
        searches = [re.compile(pattern.encode()).search for pattern in patterns]
        files = (file for file in project.files if not _MIGRATION.search(file.path))
        chosen = (file for file in files if any(each(project.data(file)) for each in searches))
        return list(project.modules(chosen))

    def add(self, candidate: Candidate) -> Candidate:
        """Returns the candidate that has these states, which may be an earlier one."""
        known = next((each for each in self.candidates if each.has(candidate.states)), None)
        if known is None:
            self.candidates.append(candidate)
        return known or candidate


def add_types(survey: Survey) -> None:
    found = [*_named(survey, _TYPE_IN_FILE, TYPE_NAME, _CONSTANT_NAME), *_modules(survey)]
    for candidate in sorted(found, key=lambda each: each.states.enum is None):
        survey.add(candidate)


def imported_types(survey: Survey) -> Iterator[Candidate]:
    """The status types of dependencies, of which the project names several members."""
    project, names = survey.references.project, survey.references.names
    found: dict[str, str] = {}
    for file in project.files:
        for origin, imported in _IMPORT.findall(project.data(file)):
            package = origin.decode().partition(".")[0]
            if package not in project.module_names and package not in sys.stdlib_module_names:
                listed = re.findall(r"\w+", imported.decode(errors="replace"))
                for word in filter(_IMPORTED_NAME.fullmatch, listed):
                    if re.search(rb"%s\.[A-Z]{2}" % word.encode(), project.data(file)):
                        found.setdefault(f"{package}.{word}", f"{origin.decode()}.{word}")
    for place in found.values():
        if len(members := members_used(names, place)) > 2:
            yield Candidate(place.rpartition(".")[2], states_of_dependency(place, members), place)


def add_literal_fields(survey: Survey) -> None:
    for candidate in _named(survey, _FIELD_IN_FILE, _FIELD_NAME):
        survey.add(candidate)


def dotted(binding: Node) -> str:
    if binding.kind in ("class", "def"):
        return qualified(binding)
    return f"{qualified(binding)}.{binding.text}"


def _named(
    survey: Survey, patterns: tuple[str, ...], *names: re.Pattern[str]
) -> Iterator[Candidate]:
    for module in survey.modules(*patterns):
        for text, nodes in module.by_text.items():
            if len(text) > 80 or not any(name.fullmatch(text) for name in names):
                continue
            if words(text)[-1:] == ("filter",):  # the choices of a search
                continue
            for node in (each for each in nodes if is_definition(each) and _may_list_states(each)):
                try:
                    states = read_states(survey.references, node)
                except Unreadable as problem:
                    if problem.at and not name_for(node).endswith("Form"):
                        survey.unread[dotted(node)] = str(problem)
                    continue
                if _are_its_own(node, states):
                    yield Candidate(name_for(node), states, dotted(node))


def _are_its_own(node: Node, states: States) -> bool:
    places = [state.at for state in states.by_name.values()]
    is_defined_here = states.enum in (None, node, value_of(node))
    is_inside = all(place and scope_of(node).holds(place) for place in places)
    return is_defined_here and is_inside and len(places) > 1


def _modules(survey: Survey) -> Iterator[Candidate]:
    """Modules of constants, such as `states.py`."""
    project = survey.references.project
    for name, file in ((file.names[0], file) for file in project.files if file.names):
        if _MODULE_NAME.search(name) and len(_WORD_CONSTANT.findall(project.data(file))) > 2:
            with suppress(Unreadable):
                states = read_states(survey.references, Package(name))
                yield Candidate(name.rpartition(".")[2], states, name)


def is_definition(node: Node) -> bool:
    is_binding = node.kind == "class" or (node.kind == "name" and is_target(node))
    return is_binding and node.inside("def") is None


def _may_list_states(node: Node) -> bool:
    """Spares evaluating every model and variable that is called a state."""
    if node.kind != "class":
        parts = {each.label for each in node.parent.walk()}
        is_built = any(part.endswith(_BUILDERS) for part in parts)
        value = value_of(node)
        is_field = value is not None and value.label.endswith(("Field", "Column", "column"))
        return node.text.lower().endswith("_choices") or (is_built and not is_field)
    fields = [each for each in node.kids[-1].kids if each.kind in ("assign", "declare")]
    is_enum = any(base.endswith(("Enum", "Choices")) for base in base_labels(node))
    words_only = [each for each in fields if each.kind == "assign" and each.kids[-1].kind == "str"]
    return is_enum or sum(each.kids[0].text.isupper() for each in fields) > 1 or len(words_only) > 2


def name_for(node: Node) -> str:
    """`Basket.STATUS_CHOICES` and `Order.Status` are named for their class."""
    owner = node.inside("class") if node.kind != "def" else None
    return owner.text if owner else node.text
