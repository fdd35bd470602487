"""The `django-fsm-2` package."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..evaluation.values import (
    Class,
    Declared,
    Function,
    Model,
    Unknown,
    Unreadable,
    is_state,
    listed,
)


class Field(Model):
    def __init__(self, *_: Any, default: Any = None, choices: Any = None, **__: Any) -> None:
        self.default, self.choices = default, choices


@dataclass(frozen=True)
class _Dynamic:
    """A target that the method chooses. With no list, it can be any state."""

    allowed: list[Any]


@dataclass(frozen=True)
class _Transition:
    field: Any
    sources: Any
    target: Any
    on_error: Any
    method: str


def _transition(
    field: Any, source: Any = "*", target: Any = None, on_error: Any = None, *_: Any, **__: Any
) -> Callable[[Function], Function]:
    def mark(method: Function) -> Function:
        method.marks.append(_Transition(field, source, target, on_error, method.node.text))
        return method

    return mark


def fields_of(owner: Class) -> dict[str, Field]:
    return {name: value for name, value in owner.everything().items() if isinstance(value, Field)}


def declared(owner: Class, field: Field, known: list[Any]) -> Declared:
    """`known` are the configured states, which the wildcards range over too."""
    fields = fields_of(owner)
    moves = [move for move in _moves(owner) if fields.get(move.field, move.field) is field]
    initial = [field.default] if is_state(field.default) else []
    choices = () if field.choices is None else field.choices
    states = [*known, *(each if is_state(each) else each[0] for each in choices), *initial]
    for move in moves:
        targets = move.target.allowed if isinstance(move.target, _Dynamic) else [move.target]
        named = [*listed(move.sources), *targets, move.on_error]
        states += [each for each in named if each is not None and each not in ("*", "+")]
    edges, triggers = [], []
    for move in moves:
        dynamic = isinstance(move.target, _Dynamic)
        targets = [*((move.target.allowed or states) if dynamic else [move.target]), move.on_error]
        triggers += [(move.method, target) for target in targets if target is not None]
        for source in listed(move.sources):
            others = [each for each in states if source == "*" or each != move.target]
            for each in others if source in ("*", "+") else [source]:
                edges += [(each, target) for target in targets if target is not None]
    return Declared(edges, states, initial, triggers)


def _moves(owner: Class) -> list[_Transition]:
    moves = []
    for method in owner.everything().values():
        if isinstance(method, Function):
            written = [each for each in method.node.kids[0].kids if each.label == "transition"]
            if len(written) > len(method.marks):
                raise Unreadable("this transition cannot be evaluated", written[0])
            moves += method.marks
    for move in moves:
        if isinstance(move.field, Unknown):
            move.field.fail()
    return moves


NAMES = {
    "FSMField": Field,
    "FSMIntegerField": Field,
    "FSMKeyField": Field,
    "transition": _transition,
    "RETURN_VALUE": lambda *allowed: _Dynamic(list(allowed)),
    "GET_STATE": lambda func, states=None: _Dynamic(list(states or ())),
    "ANY_STATE": "*",
    "ANY_OTHER_STATE": "+",
}
