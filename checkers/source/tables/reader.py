"""Reads the states and the table that a machine's configuration names."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any

from ....machine.model import Machine
from ..names.references import References
from ..names.scopes import annotation_of, class_of_method, parameters
from ..names.targets import Target
from ..reading.tree import Node
from . import shapes
from .changes import changers, outermost_callers
from .dependencies import members_used, shortened
from .evaluation.expressions import MOST_STEPS
from .evaluation.interpreter import Interpreter
from .evaluation.values import (
    MISUSE,
    Class,
    Declared,
    Function,
    Instance,
    Member,
    Model,
    TooCostly,
    Unknown,
    Unreadable,
    listed,
)
from .libraries import django_fsm, modelled, statemachine
from .states import States, states_in, states_of_dependency

MOST_CONDITIONS = 40


@dataclass(frozen=True)
class SourceTable:
    """One table that the program can have at run time."""

    edges: dict[tuple[str, str], Node | None]  # with where each is written
    initial: tuple[str, ...]
    states: States
    triggers: tuple[tuple[str, str], ...] = ()  # a library's methods, and where each leads

    def machine(self, done: str | None = None) -> Machine:
        """The table by itself, with no configuration."""
        states = tuple(self.states.by_name)
        edges, initial = frozenset(self.edges), frozenset(self.initial)
        return Machine(
            name="", states=states, done=done or states[-1], edges=edges, initial=initial
        )


def read_states(references: References, target: Target, also: Iterable[str] = ()) -> States:
    """`also` are states that a dependency's enum is said to have, though the project names none."""
    with _within_limits():
        return _states(Interpreter(references.names, lambda _: False, modelled), target, also)


def _states(interpreter: Interpreter, target: Target, also: Iterable[str] = ()) -> States:
    if isinstance(target, str):
        return states_of_dependency(target, [*members_used(interpreter.names, target), *also])
    if not isinstance(target, Node):
        return states_in(interpreter.scope_of_module(target), None)
    annotation = annotation_of(target)
    if annotation and any(node.label == "Literal" for node in annotation.walk()):
        scope = interpreter.run_module(target.module)  # a field, as in `status: Literal[...]`
        return states_in(interpreter.value(annotation, scope), target)
    return states_in(interpreter.value_at(target), target)


def read_tables(
    references: References, target: Node, states_at: Target | None
) -> list[SourceTable]:
    """Conditions that only run time can answer give several tables, and each must obey the rules.

    They are answered all no, all yes, and with each one in turn the other way.
    """
    seen: dict[Node, None] = {}
    places = changers(references, target) if target.kind not in ("class", "def") else []
    starts = [start for place in places for start in outermost_callers(references, place, set())]

    def read(usual: bool, flipped: Node | None = None) -> SourceTable:
        def guess(condition: Node) -> bool:
            seen[condition] = None
            return usual != (condition is flipped)

        with _within_limits():
            return _Reading(references, guess, states_at).table(target, places, starts)

    tables = [read(False)]
    if seen:
        tables.append(read(True))
        if len(seen) > MOST_CONDITIONS:
            raise Unreadable(f"it depends on more than {MOST_CONDITIONS} run-time conditions")
        conditions = list(seen) if len(seen) > 1 else []
        tables += [read(usual, each) for each in conditions for usual in (False, True)]
    return list({frozenset(table.edges): table for table in tables}.values())


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except TooCostly:
        raise Unreadable(f"it takes more than the limit of {MOST_STEPS:,} steps") from None
    except MISUSE as error:
        raise Unreadable(f"building it raises {type(error).__name__}") from None


class _Reading:
    def __init__(
        self, references: References, guess: Callable[[Node], bool], states_at: Target | None
    ) -> None:
        read = [] if states_at is None else read_states(references, states_at).by_name.values()
        outside = {shortened(state.outside): state.name for state in read if state.outside}
        self.interpreter = Interpreter(
            references.names, guess, lambda name: outside.get(shortened(name)) or modelled(name)
        )
        self.states = None if states_at is None else _states(self.interpreter, states_at)

    def table(self, target: Node, places: list[Node], starts: list[Node]) -> SourceTable:
        interpreter = self.interpreter
        value = interpreter.value_at(target)
        for module in [p.module for p in (*places, *starts) if p.module is not target.module]:
            interpreter.run_module(module)
        for start in dict.fromkeys(starts):
            is_uncalled = start.kind == "def" and start not in interpreter.last_scopes
            if start.kind == "class":
                interpreter.value_at(start)
            elif is_uncalled and interpreter.guess(start):
                interpreter.with_unknowns(self._as_function(start))
        if places and target.kind != "attr":
            value = interpreter.value_at(target)
        owner = target.inside("class")
        if isinstance(value, django_fsm.Field) and owner:
            return self._matched(self._django(interpreter.value_at(owner), value))
        return self._matched(self._declared(self._bound(value)))

    def _as_function(self, node: Node) -> Any:
        while outer := node.inside("def"):
            node = outer
        return self._bound(self.interpreter.value_at(node))

    def _bound(self, value: Any) -> Any:
        """A method, on an instance of its class."""
        if isinstance(value, Function) and (node := class_of_method(value.node)):
            owner = self.interpreter.value_at(node)
            if owner.members is None and not value.bound:
                instance = self.interpreter.with_unknowns(owner)
                return self.interpreter.attribute(instance, value.node.text)
        return value

    def _declared(self, value: Any) -> Declared:
        interpreter = self.interpreter
        if isinstance(value, Function):
            return self._of_function(value)
        if isinstance(value, Instance):
            if value.model or not _is_library_class(value.owner):
                return self._declared(value.model or _only_table(list(value.values.values())))
            value = value.owner
        if isinstance(value, Class):
            return self._of_class(value)
        self._refuse_if_spoiled(value, set())
        if isinstance(value, Model):
            return value.declared(interpreter)
        return shapes.declared(value, self.states.find if self.states else None)

    def _of_class(self, owner: Class) -> Declared:
        if statemachine.is_machine(owner):
            for state in statemachine.states_of(owner):
                self._refuse_if_spoiled(state, set())
            return statemachine.declared(owner, self.states.find if self.states else None)
        if fields := django_fsm.fields_of(owner):
            if len(fields) > 1:
                raise Unreadable(f"it has several machines; name a field: {', '.join(fields)}")
            return self._django(owner, *fields.values())
        instance = self.interpreter.with_unknowns(owner)
        if not isinstance(instance, Instance):
            raise Unreadable("it is not a table")
        held = [*owner.everything().values(), *instance.values.values()]
        return self._declared(instance.model or _only_table([*held, *self.interpreter.built]))

    def _django(self, owner: Class, field: django_fsm.Field) -> Declared:
        return django_fsm.declared(owner, field, self.states.raw if self.states else [])

    def _of_function(self, function: Function) -> Declared:
        """A function builds the table, gives the targets of one state, or judges one edge."""
        call, at = self.interpreter.call, function.node
        wanted = [p for p in parameters(at)[len(function.bound) :] if p.kids[1].kind == "empty"]
        built = self.interpreter.with_unknowns(function)
        if self.states and not isinstance(built, Model | dict) and len(wanted) in (1, 2):
            every = self.states.raw
            if len(wanted) == 1:
                return self._declared({each: call(function, [each], {}, at) for each in every})
            return Declared([e for e in product(every, every) if call(function, list(e), {}, at)])
        return self._declared(_only_table(self.interpreter.built) if built is None else built)

    def _refuse_if_spoiled(self, value: Any, seen: set[int]) -> None:
        if id(value) in self.interpreter.spoiled:
            raise self.interpreter.spoiled[id(value)][1]
        if id(value) not in seen and isinstance(value, dict | list | tuple | Instance):
            seen.add(id(value))
            for each in value.values() if isinstance(value, dict) else value:
                self._refuse_if_spoiled(each, seen)

    def _matched(self, declared: Declared) -> SourceTable:
        ends = [end for edge in declared.edges for end in edge if end != "*" and end is not None]
        named = [*declared.states, *declared.initial, *ends]
        if not named:
            raise Unreadable("it is empty")
        enums = [each.owner for each in named if isinstance(each, Member)]
        states = self.states or states_in(enums[0] if enums else named, None)
        states.symbol = states.symbol or states.enum
        initial = [states.named(each).name for each in declared.initial]
        edges: dict[tuple[str, str], Node | None] = {}
        for source, target in declared.edges:
            at = getattr(target, "at", None) or getattr(source, "at", None)
            name = states.named(target).name
            if source is None:  # the edge by which a record is created
                initial.append(name)
            for each in states.raw if source == "*" else [] if source is None else listed(source):
                edges.setdefault((states.named(each).name, name), at)
        named_triggers = (each for each in declared.triggers if isinstance(each[0], str))
        triggers = tuple((str(name), states.named(target).name) for name, target in named_triggers)
        return SourceTable(edges, tuple(dict.fromkeys(initial)), states, triggers)


def _is_library_class(owner: Class) -> bool:
    return statemachine.is_machine(owner) or bool(django_fsm.fields_of(owner))


def _only_table(values: list[Any]) -> Any:
    """The machine among the things that a class or function holds."""
    for kinds in (Model, dict, list | tuple | set | frozenset, Unknown):
        found = list({id(each): each for each in values if isinstance(each, kinds)}.values())
        if len(found) == 1:
            return found[0]
        if found:
            break
    raise Unreadable("it does not hold exactly one table; name the table itself")
