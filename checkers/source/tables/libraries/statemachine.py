"""The `python-statemachine` package."""

from collections.abc import Callable
from typing import Any

from ..evaluation.values import (
    Class,
    Declared,
    Function,
    Member,
    Model,
    Outside,
    Unknown,
    Unreadable,
    listed,
)


class Transitions(Model):
    """States record their own edges, so a list of transitions keeps only where it leads."""

    def __init__(self, targets: list[Any]) -> None:
        self.targets = targets

    def __or__(self, other: "Transitions") -> "Transitions":
        return Transitions(self.targets + other.targets)

    def __call__(self, function: Function) -> Function:
        function.marks.append(self)
        return function


class _Builder(Model):
    offers = ("itself", "any")

    def __init__(self, state: "StateModel", *, outward: bool) -> None:
        self.state, self.outward = state, outward

    def __call__(self, *others: Any, **_: Any) -> Transitions:
        for other in filter(lambda each: each is not None, others):
            self.state.edges.append((self.state, other) if self.outward else (other, self.state))
        return Transitions(list(others) if self.outward else [self.state])

    def itself(self, **_: Any) -> Transitions:
        return self(self.state)

    def any(self, **_: Any) -> Transitions:
        self.state.from_any = True
        return Transitions([self.state])


class StateModel(Model):
    offers = ("to", "from_")

    def __init__(
        self, name: Any = "", value: Any = None, initial: Any = False, final: Any = False, **_: Any
    ) -> None:
        self.value, self.initial, self.final = value, initial, final
        self.edges: list[tuple[Any, Any]] = []
        self.from_any = False
        self.to, self.from_ = _Builder(self, outward=True), _Builder(self, outward=False)


class StatesModel(Model):
    offers = ("from_enum",)

    def __init__(self, states: dict[str, StateModel]) -> None:
        self.states = states

    @classmethod
    def from_enum(
        cls, enum_type: Class, initial: Any, final: Any = None, **_: Any
    ) -> "StatesModel":
        ends = listed(final)
        return cls({m.name: StateModel("", m, m == initial, m in ends) for m in enum_type})

    def part(self, name: str) -> StateModel:
        return self.states[name]


def is_machine(owner: Class) -> bool:
    bases = owner.outside_bases()
    return any(isinstance(b, Outside) and b.name.startswith("statemachine.") for b in bases)


def states_of(owner: Class) -> dict[StateModel, str]:
    names: dict[StateModel, str] = {}
    for name, value in owner.everything().items():
        if isinstance(value, Class) and {"Compound", "Parallel"} & {
            base.label for base in value.node.kids[1].kids
        }:
            raise Unreadable("nested states are not read", value.node)
        if isinstance(value, StatesModel):
            names |= {state: key for key, state in value.states.items()}
        elif isinstance(value, StateModel):
            names.setdefault(value, name)
    return names


def declared(owner: Class, find: Callable[[Any], object] | None) -> Declared:
    """A state goes by its value if that is a member or a configured state, else by its id."""
    names = states_of(owner)

    def named(state: Any) -> Any:
        if isinstance(state, Unknown):
            state.fail()
        if state not in names:
            raise Unreadable("a transition names a state that is not in the class")
        by_value = isinstance(state.value, Member) or (find and find(state.value))
        return state.value if by_value else names[state]

    edges = [edge for state in names for edge in state.edges]
    edges += [(each, end) for end in names if end.from_any for each in names if not each.final]
    initial = [named(state) for state in names if state.initial]
    triggers = [
        (name, named(target))
        for name, value in owner.everything().items()
        for event in (value.marks if isinstance(value, Function) else [value])
        if isinstance(event, Transitions)
        for target in filter(None, event.targets)
    ]
    pairs = [(named(source), named(target)) for source, target in edges]
    return Declared(pairs, list(map(named, names)), initial, triggers)


NAMES = {
    "State": StateModel,
    "States": StatesModel,
    "Event": lambda transitions=None, *_, **__: transitions,
}
