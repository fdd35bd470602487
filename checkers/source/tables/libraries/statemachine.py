"""The `python-statemachine` package."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...names.scopes import base_labels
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


@dataclass(eq=False)
class _Move:
    source: Any  # None: any state that is not final
    target: Any
    events: list[Any]  # ids, and the objects that get theirs from a name in the class


class Transitions(Model):
    offers = ("add_event",)

    def __init__(self, moves: list[_Move]) -> None:
        self.moves = moves

    def __or__(self, other: "Transitions") -> "Transitions":
        return Transitions(self.moves + other.moves)

    def __call__(self, function: Function) -> Function:
        function.marks.append(self)
        return function

    def add_event(self, event: Any) -> None:
        for move in self.moves:
            move.events += listed(event)


class EventModel(Transitions):
    def __init__(self, transitions: Any = None, id: Any = None, *_: Any, **__: Any) -> None:
        super().__init__([] if isinstance(transitions, str | None) else transitions.moves)
        self.id = transitions if isinstance(transitions, str) else id
        self.add_event(self)


class _Builder(Model):
    offers = ("itself", "any")

    def __init__(self, state: "StateModel", *, outward: bool) -> None:
        self.state, self.outward = state, outward

    def __call__(self, *others: Any, event: Any = None, **_: Any) -> Transitions:
        ends = [(self.state, other) if self.outward else (other, self.state) for other in others]
        made = Transitions([_Move(source, to, []) for source, to in ends if to is not None])
        made.add_event([] if event is None else event)
        self.state.moves += made.moves
        return made

    def itself(self, **options: Any) -> Transitions:
        return self(self.state, **options)

    def any(self, **options: Any) -> Transitions:
        return self(None, **options)


class StateModel(Model):
    offers = ("to", "from_")

    def __init__(
        self, name: Any = "", value: Any = None, initial: Any = False, final: Any = False, **_: Any
    ) -> None:
        self.value, self.initial, self.final = value, initial, final
        self.moves: list[_Move] = []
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
        if isinstance(value, Class) and {"Compound", "Parallel"} & set(base_labels(value.node)):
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

    moves = [move for state in names for move in state.moves]
    live = [state for state in names if not state.final]
    edges = [
        (named(source), named(move.target))
        for move in moves
        for source in (live if move.source is None else [move.source])
    ]
    events = {move: list(_events(owner, move)) for move in moves}
    # A transition with no event is taken as soon as its source is entered.
    automatic = [move for move in moves if not events[move]]
    triggers = [
        (event, named(target))
        for move in moves
        for target in _onward(move.target, automatic)
        for event in events[move]
    ]
    initial = [named(state) for state in names if state.initial]
    return Declared(edges, list(map(named, names)), initial, triggers)


def _events(owner: Class, move: _Move) -> Iterator[str]:
    for event in move.events:
        word = event.id if isinstance(event, EventModel) else event
        yield from [] if word is None else str(word).split()
    for name, value in owner.everything().items():
        for each in value.marks if isinstance(value, Function) else [value]:
            if isinstance(each, Transitions) and (move in each.moves or each in move.events):
                yield name


def _onward(state: Any, automatic: list[_Move]) -> list[Any]:
    found = [state]
    for each in found:
        found += [m.target for m in automatic if m.source is each and m.target not in found]
    return found


NAMES = {"State": StateModel, "States": StatesModel, "Event": EventModel}
