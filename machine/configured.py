"""Builds a machine from its table in the configuration."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..core.options.lint import MachineOptions
from ..spec.errors import CannotCheck
from .model import Edge, Machine, UnknownState

_INTERRUPT = re.compile(r"CANCEL|ABORT|KILL|STOP|REVOKE|EXPIRE|TIMED?[\W_]?OUT", re.IGNORECASE)


def configured_machine(
    name: str,
    options: MachineOptions,
    *,
    states: Sequence[str] = (),
    spellings: Mapping[str, str] | None = None,
    edges: Iterable[Edge] | None = None,
    initial: Iterable[str] = (),
) -> Machine:
    """The keywords are what was read from the source, where the options only name it."""
    if isinstance(options.states, tuple):
        states = options.states
    if isinstance(rows := options.transitions, dict):
        edges = [(source, target) for source in rows for target in rows[source]]
        states = states or [*rows, *(target for _, target in edges)]
        initial = {*list(rows)[:1], *(rows.keys() - {to for at, to in edges if at != to})}
    if not states:
        raise CannotCheck(f"machines.{name}: it has no states")
    machine = Machine(
        name=name, states=tuple(dict.fromkeys(states)), done=states[0], spellings=spellings or {}
    )

    def state(key: str, word: str) -> str:
        if (found := machine.state(word)) is None:
            raise UnknownState(name, key, word, machine.states)
        return found

    def some(key: str, words: Iterable[str] | None) -> frozenset[str] | None:
        return None if words is None else frozenset(state(key, word) for word in words)

    def pairs(key: str, words: Iterable[Edge] | None) -> frozenset[Edge] | None:
        if words is None:
            return None
        return frozenset((state(key, source), state(key, target)) for source, target in words)

    values = {str(stored): state("values", word) for word, stored in options.values.items()}
    machine = replace(machine, spellings={**machine.spellings, **values})
    machine = replace(
        machine,
        done=state("done", options.done),
        initial=some("initial" if options.initial else "transitions", options.initial or initial)
        or frozenset(),
        edges=pairs("transitions", edges),
        done_from=some("done-from", options.done_from),
        terminal=some("terminal", options.terminal),
        unconditional=some("unconditional", options.unconditional),
        forbidden=pairs("forbidden", options.forbidden),
        column=options.column,
    )
    interrupts = some("interrupts", options.interrupts)
    if interrupts is None:
        interrupts = interrupts_among(machine.ends() - {machine.done})
    return replace(machine, interrupts=interrupts)


def interrupts_among(terminal: Iterable[str]) -> frozenset[str]:
    """Those whose names say that somebody else ended the work."""
    return frozenset(filter(_INTERRUPT.search, terminal))
