"""Reads one configured machine, and finds what is wrong with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from ...core.finding import FlowStep
from ...core.options.lint import MachineOptions
from ...machine import model
from ...machine.configured import configured_machine
from ...spec.errors import CannotCheck
from .configured import defined
from .edge_rules import Expectations, Fault, faults
from .findings import Located, located
from .job import LintJob, open_project
from .names.references import References
from .names.scopes import scope_of
from .names.targets import Package
from .reading.limits import with_deep_stack
from .reading.tree import Node, qualified
from .tables.evaluation.values import Unreadable
from .tables.reader import SourceTable, read_states, read_tables
from .tables.states import States
from .writes.follow import find_writes
from .writes.subject import Subject
from .writes.worklist import Write

_TABLE_KEYS = ("done_from", "initial", "terminal", "unconditional", "forbidden")


@dataclass
class Machine:
    name: str
    states: States | None = None
    expected: Expectations | None = None
    table_at: Node | None = None
    tables: list[SourceTable] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    writes: list[tuple[Write, bool]] = field(default_factory=list)  # with whether it is licensed
    findings: list[Located] = field(default_factory=list)
    witnesses: dict[str, int] = field(default_factory=dict)  # of the rules that were checked
    problems: list[tuple[str, Unreadable]] = field(default_factory=list)  # by configuration key

    @contextmanager
    def reading(self, key: str) -> Iterator[None]:
        try:
            yield
        except Unreadable as problem:
            self.problems.append((key, problem))


def rules_asked_for(options: MachineOptions) -> list[str]:
    switches = {key: getattr(options, key) for key in _TABLE_KEYS}
    rules = Expectations(options.done, **switches).rules()
    rules = [rule for rule in rules if options.transitions or rule != "unreachable-state"]
    return rules + ["sole-writer"] * (options.writers is not None)


def check_table(references: References, name: str, options: MachineOptions) -> Machine:
    machine, names = Machine(name), references.names
    states_at = table_at = None
    if isinstance(options.states, str):
        with machine.reading("states"):
            states_at = defined(names, options.states)[-1]
            with _naming(options.states, states_at):
                machine.states = read_states(references, states_at)
    if isinstance(options.transitions, str) and not machine.problems:
        with machine.reading("transitions"):
            table_at = defined(names, options.transitions)[-1]
            with _naming(options.transitions, table_at):
                if isinstance(table_at, Package):
                    raise Unreadable("it is a module; name the table in it")
                machine.tables = read_tables(references, table_at, states_at)
            machine.states = machine.states or machine.tables[-1].states
    elif not options.transitions and set(rules_asked_for(options)) - {"sole-writer"}:
        problem = Unreadable("the rules on edges need a table, and none is configured")
        machine.problems.append(("transitions", problem))
    if machine.states:
        machine.expected = _expectations(machine, machine.states, options)
    if machine.expected and machine.tables and isinstance(table_at, Node):
        machine.table_at = table_at
        _check_edges(machine, machine.expected, table_at)
    return machine


def read_machine(settings: LintJob, name: str) -> model.Machine:
    """Where run-time conditions give several tables, a hop that any of them allows is lawful."""
    options, references = settings.options.machines[name], open_project(settings)
    read = with_deep_stack(lambda: check_table(references, name, options))
    for key, problem in read.problems:
        if options.transitions or key != "transitions":
            raise CannotCheck(f"tool.plangate.machines.{name}.{key}: {problem}")
    assert read.states is not None
    states = read.states.by_name.values()
    spellings = {alias: state.name for state in states for alias in state.aliases}
    spellings |= {str(state.value): state.name for state in states if state.value is not None}
    return configured_machine(
        name,
        options,
        states=list(read.states.by_name),
        spellings=spellings,
        edges={edge for table in read.tables for edge in table.edges} if read.tables else None,
        initial={state for table in read.tables for state in table.initial},
    )


@contextmanager
def _naming(dotted: str, at: Node | Package) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        place = problem.at or (at if isinstance(at, Node) else None)
        raise Unreadable(f"{dotted} cannot be evaluated: {problem}", place) from None


def _expectations(machine: Machine, states: States, options: MachineOptions) -> Expectations | None:
    def named(key: str, words: tuple[str, ...] | None) -> tuple[str, ...] | None:
        with machine.reading(key):
            return None if words is None else tuple(states.named(word).name for word in words)
        return None

    done = named("done", (options.done,))
    edges = [named("forbidden", edge) for edge in options.forbidden or ()]
    expected = Expectations(
        done[0] if done else "",
        named("done-from", options.done_from),
        named("initial", options.initial),
        named("terminal", options.terminal),
        named("unconditional", options.unconditional),
        None if options.forbidden is None else tuple((e[0], e[1]) for e in edges if e),
    )
    return expected if done else None


def _check_edges(machine: Machine, expected: Expectations, table_at: Node) -> None:
    found: dict[Fault, Node | None] = {}
    for table in machine.tables:
        for fault in faults(table, expected):
            at = table.edges.get((fault.state, fault.target)) if fault.target else None
            found.setdefault(fault, at)
    machine.faults = list(found)
    for fault, at in found.items():
        message = f"{machine.name}: {fault.message}"
        machine.findings.append(located(at or table_at, fault.rule, message))
    table = machine.tables[-1]
    for rule in expected.rules():
        is_on_states = rule in ("no-exit", "unreachable-state")
        machine.witnesses[rule] = len(table.states.by_name if is_on_states else table.edges)


def check_writers(
    references: References, machine: Machine, options: MachineOptions, readers: tuple[str, ...]
) -> None:
    if options.writers is None or machine.states is None or machine.expected is None:
        return
    licensed: list[Node | Package] = []
    for writer in options.writers:
        with machine.reading("writers"):
            for found in defined(references.names, writer):
                # Overloads, and the functions of a dispatch, share one name.
                scopes = references.names.scopes
                licensed += (
                    scopes.bindings(scope_of(found), found.text)
                    if isinstance(found, Node) and found.kind == "def"
                    else [found]
                )
    done = machine.states.by_name[machine.expected.done]
    readers = (*readers, *options.readers)
    triggers = (name for table in machine.tables for name, to in table.triggers if to == done.name)
    subject = Subject(
        references.names,
        machine.states,
        done,
        machine.name,
        options.column,
        readers,
        machine.table_at,
        frozenset(triggers),
    )
    writes, machine.witnesses["sole-writer"] = find_writes(subject, references)
    for write in writes:
        is_licensed = any(_holds(references, writer, write.site) for writer in licensed)
        machine.writes.append((write, is_licensed))
        if not is_licensed:
            machine.findings.append(_unlicensed(machine.name, done.name, write, options.writers))


def writer_of(site: Node) -> str:
    """The outermost function round a write, else its class or module."""
    functions = [each for each in site.ancestors() if each.kind == "def"]
    return qualified(functions[-1] if functions else site)


def flow_of(write: Write) -> list[FlowStep]:
    """One hop for each line in a row: the first of all, else the last on its line."""
    hops = [FlowStep(node.module.path, node.line, note) for node, note in write.trail]
    lines = [list(each) for _, each in groupby(hops, key=lambda hop: (hop.path, hop.line))]
    flow = [each[-1] for each in lines]
    if len(lines) > 1 and flow[0].note.startswith("held"):
        return [hops[0], *flow[1:]]
    return flow if flow[0] is hops[0] else [hops[0], *flow]


def _holds(references: References, writer: Node | Package, site: Node) -> bool:
    if isinstance(writer, Node):
        return writer.holds(site)
    file = references.project.file_of(site.module.name)
    return any(f"{name}.".startswith(f"{writer.name}.") for name in (file.names if file else ()))


def _unlicensed(machine: str, done: str, write: Write, writers: tuple[str, ...]) -> Located:
    writer = writer_of(write.site)
    verb = "writes" if write.is_certain else "may write"
    allowed = (
        f"only {', '.join(writers)} may" if 0 < len(writers) <= 2 else "it is not in `writers`"
    )
    repair = "go through a listed writer, or add `# lint-allow: verified-completion -- <reason>`"
    if not write.is_certain:
        repair = f"if the call only reads the state, list it in `readers`; else {repair}"
    message = f"{machine}: {writer} {verb} {done}, but {allowed}"
    notes = {"repair": repair}
    return located(write.site, "sole-writer", message, flow=flow_of(write), notes=notes)
