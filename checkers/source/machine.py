"""Reads one configured machine, and where in the source its parts are."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ...core.options.lint import MachineOptions
from ...machine.configured import configured_machine
from ...machine.model import Edge, Machine, UnknownState
from ...machine.table import Judged, check_table
from ...spec.errors import CannotCheck
from .configured import defined, states_named
from .job import LintJob, open_project
from .names.references import References
from .names.scopes import scope_of
from .names.targets import Package, Target
from .reading.limits import with_deep_stack
from .reading.tree import Node
from .tables.evaluation.values import Unreadable
from .tables.reader import SourceTable, read_states, read_tables
from .tables.states import SourceState, States
from .writes.follow import Followed, find_writes
from .writes.subject import Subject
from .writes.worklist import SourceWrite


class Problem(NamedTuple):
    key: str  # of the machine's configuration
    error: Unreadable


@dataclass
class SourceMachine:
    model: Machine  # where run-time conditions give several tables, it has the edges of all
    options: MachineOptions
    references: References
    states: States
    tables: list[SourceTable]
    table_at: Node | None
    writers: list[Node | Package]
    reopens: list[Node | Package]
    readers: tuple[str, ...]

    @cached_property
    def variants(self) -> list[Machine]:
        """The machine under each table that it can have."""
        if not self.tables:
            return [] if self.model.edges is None else [self.model]
        return [replace(self.model, edges=frozenset(self._edges(each))) for each in self.tables]

    @cached_property
    def places(self) -> dict[Edge, Node | None]:
        """Where each edge of a table in the source is written."""
        return {edge: at for table in self.tables for edge, at in self._edges(table).items()}

    @cached_property
    def judged(self) -> dict[str, list[Judged]]:
        """By each rule on tables that is on, over all variants."""
        judged: dict[str, dict[Judged, None]] = {}
        for variant in self.variants:
            for rule, each in check_table(variant).items():
                judged.setdefault(rule, {}).update(dict.fromkeys(each))
        return {rule: list(each) for rule, each in judged.items()}

    @cached_property
    def subject(self) -> Subject:
        model = self.model
        done = next(s for s in self.states.by_name.values() if model.state(s.name) == model.done)
        triggers = (name for table in self.tables for name, to in table.triggers if to == done.name)
        return Subject(
            self.references,
            self.states,
            done,
            model.name,
            model.column,
            self.readers,
            self.table_at,
            frozenset(triggers),
            next((c for w, c in self.options.values.items() if model.state(w) == model.done), None),
        )

    @cached_property
    def followed(self) -> Followed:
        return find_writes(self.subject)

    @property
    def writes(self) -> list[SourceWrite]:
        return self.followed.writes

    def is_licensed(self, write: SourceWrite) -> bool:
        return self._is_within(self.writers, write.site)

    def may_reopen(self, place: Node) -> bool:
        return self._is_within(self.reopens, place)

    def _is_within(self, listed: list[Node | Package], place: Node) -> bool:
        file = self.references.project.file_of(place.module.name)
        modules = [f"{name}." for name in (file.names if file else ())]
        return any(
            each.holds(place)
            if isinstance(each, Node)
            else any(m.startswith(f"{each.name}.") for m in modules)
            for each in listed
        )

    def _edges(self, table: SourceTable) -> dict[Edge, Node | None]:
        state = self.model.state
        return {(state(a) or a, state(b) or b): at for (a, b), at in table.edges.items()}


def source_machine(
    references: References, name: str, options: MachineOptions, readers: tuple[str, ...] = ()
) -> tuple[SourceMachine | None, list[Problem]]:
    """A machine whose table or some writer cannot be read is given without them."""
    problems: list[Problem] = []
    states = states_at = table_at = None
    tables: list[SourceTable] = []
    if isinstance(options.states, str):
        with _reading("states", problems):
            states_at = states_named(references.names, options.states)
            with _naming(options.states, states_at):
                others = [each for each in options.terminal or () if each != options.done]
                states = read_states(references, states_at, others)
    if isinstance(options.transitions, str) and not problems:
        with _reading("transitions", problems):
            found = defined(references.names, options.transitions)[-1]
            with _naming(options.transitions, found):
                if isinstance(found, Package):
                    raise Unreadable("it is a module; name the table in it")
                tables, table_at = read_tables(references, found, states_at), found
            states = states or tables[-1].states
    if problems and not states:
        return None, problems
    try:
        model = _model(name, options, states, tables)
    except UnknownState as error:
        return None, [*problems, Problem(error.key, Unreadable(error.problem))]
    writers = list(_listed(references, "writers", options.writers or (), problems))
    reopens = list(_listed(references, "reopens", options.reopens, problems))
    states = states or _listed_states(model, options)
    readers += options.readers
    return SourceMachine(
        model, options, references, states, tables, table_at, writers, reopens, readers
    ), problems


def whole_machine(job: LintJob, references: References, name: str) -> SourceMachine:
    """For the commands that stop at what cannot be read. Only lint looks up listed functions."""
    options = job.options.machines[name].model_copy(update={"writers": None, "reopens": ()})
    machine, problems = source_machine(references, name, options, job.options.readers)
    for key, error in problems:
        place = f"{error.at.module.path}:{error.at.line}: " if error.at else ""
        raise CannotCheck(f"{place}tool.plangate.machines.{name}.{key}: {error}")
    assert machine is not None
    return machine


def read_machine(job: LintJob, name: str) -> Machine:
    return with_deep_stack(lambda: whole_machine(job, open_project(job), name).model)


@contextmanager
def _reading(key: str, problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        problems.append(Problem(key, error))


@contextmanager
def _naming(dotted: str, at: Target) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        place = problem.at or (at if isinstance(at, Node) else None)
        raise Unreadable(f"{dotted} cannot be evaluated: {problem}", place) from None


def _model(
    name: str, options: MachineOptions, states: States | None, tables: list[SourceTable]
) -> Machine:
    read = states.by_name if states else {}
    own = options.states if isinstance(options.states, tuple) else read
    spellings: dict[str, str] = {}
    for state in read.values():
        words = [state.name, *state.aliases, *([] if state.value is None else [str(state.value)])]
        if chosen := next((word for word in words if word in own), None):
            spellings |= {word: chosen for word in words if word != chosen}
    return configured_machine(
        name,
        options,
        states=list(read),
        spellings=spellings,
        edges={edge for table in tables for edge in table.edges} if tables else None,
        initial={state for table in tables for state in table.initial},
    )


def _listed_states(model: Machine, options: MachineOptions) -> States:
    """The states that the configuration writes out."""
    codes = {model.state(word): code for word, code in options.values.items()}
    return States({name: SourceState(name, codes.get(name, name)) for name in model.states})


def _listed(
    references: References, key: str, names: Iterable[str], problems: list[Problem]
) -> Iterator[Node | Package]:
    """Overloads, and the functions of a dispatch, share one name."""
    for dotted in names:
        with _reading(key, problems):
            for found in defined(references.names, dotted):
                if isinstance(found, Node) and found.kind == "def":
                    yield from references.names.scopes.bindings(scope_of(found), found.text)
                else:
                    yield found
