"""The `transitions` package."""

from itertools import pairwise
from typing import Any

from ..evaluation.values import Declared, Evaluation, Instance, Member, Model, Unreadable, listed

_PARAMETERS = ("model", "states", "initial", "transitions", "send_event", "auto_transitions")


class MachineModel(Model):
    offers = (
        "add_model",
        "add_ordered_transitions",
        "add_state",
        "add_states",
        "add_transition",
        "add_transitions",
        "remove_transition",
        "set_state",
    )

    def __init__(self, *given: Any, **named: Any) -> None:
        options = dict(zip((*_PARAMETERS, "ordered_transitions"), given, strict=False)) | named
        self.automatic = options.get("auto_transitions", True)
        attribute = options.get("model_attribute", "state")
        self.prefix = "to_" if attribute == "state" else f"to_{attribute}_"
        self.states: dict[str, Any] = {}
        self.moves: list[tuple[Any, Any, Any]] = []
        if options.get("states") is not None:
            self.add_states(options["states"])
        self.initial = options.get("initial", "initial")
        if self.initial is not None and _name(self.initial) not in self.states:
            self.add_states(self.initial)
        if options.get("transitions") is not None:
            self.add_transitions(options["transitions"])
        if options.get("ordered_transitions"):
            self.add_ordered_transitions()

    def add_model(self, *_: Any, **__: Any) -> None:
        """A model, like the state that it is set to, adds no edge."""

    set_state = add_model

    def add_states(self, states: Any, *_: Any, **__: Any) -> None:
        for state in [states] if isinstance(states, dict) else listed(states):
            if isinstance(state, dict):
                if state.keys() & {"children", "states", "parallel"}:
                    raise Unreadable("nested states are not read")
                state = state["name"]
            self.states[_name(state)] = state
            for name, other in self.states.items() if self.automatic else ():
                self.add_transition(self.prefix + name, "*" if other is state else state, other)

    add_state = add_states

    def add_transition(self, trigger: Any, source: Any, dest: Any, *_: Any, **__: Any) -> None:
        for each in list(self.states.values()) if source == "*" else listed(source):
            self.moves.append((trigger, each, each if dest is None or dest == "=" else dest))

    def add_transitions(self, transitions: Any) -> None:
        for each in [transitions] if isinstance(transitions, dict) else transitions:
            if isinstance(each, dict):
                self.add_transition(**each)
            else:
                self.add_transition(*each)

    def add_ordered_transitions(
        self,
        states: Any = None,
        trigger: str = "next_state",
        loop: bool = True,
        loop_includes_initial: bool = True,
        *_: Any,
        **__: Any,
    ) -> None:
        order = list(self.states.values() if states is None else states)
        names = list(self.states) if states is None else order
        first = order[0]
        if self.initial is not None and _name(self.initial) in names:
            start = names.index(_name(self.initial))
            order = order[start:] + order[:start]
            first = order[0 if loop_includes_initial else 1]
        for source, target in pairwise([*order, first] if loop else order):
            self.add_transition(trigger, source, target)

    def remove_transition(self, trigger: Any, source: Any = "*", dest: Any = "*") -> None:
        def is_named(state: Any, among: Any) -> bool:
            return among == "*" or _name(state) in map(_name, listed(among))

        self.moves = [
            move
            for move in self.moves
            if not (move[0] == trigger and is_named(move[1], source) and is_named(move[2], dest))
        ]

    def declared(self, evaluation: Evaluation) -> Declared:
        states = list(self.states.values())
        edges = [(source, target) for _, source, target in self.moves]
        triggers = [(name, target) for name, source, target in self.moves if source != target]
        return Declared(edges, states, [] if self.initial is None else [self.initial], triggers)


def _name(state: Any) -> str:
    if isinstance(state, Instance):
        raise Unreadable("a state of a class of the project's own is not read")
    return state.name if isinstance(state, Member) else str(state)


def _state(name: Any, *_: Any, **__: Any) -> Any:
    return name


_FLAVOURS = ("", "Async", "Graph", "Locked", "Markup", "AsyncGraph", "LockedGraph", "Hierarchical")
NAMES = {f"{flavour}Machine": MachineModel for flavour in _FLAVOURS} | {"State": _state}
