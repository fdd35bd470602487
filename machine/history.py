"""The rules on one entity's changes of status, whether stored, reported or observed.

What a change did is told without a subject ("went from A to B"), for the caller to name.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..core.registry import Registry
from ..core.results import Breach, Result
from .model import Machine, Transition

on_history: Registry[Callable[[Machine, Transition], Result]] = Registry()


class Occasion(NamedTuple):
    """A time that a rule had something to judge."""

    position: int  # of the transition
    rule: str
    breach: Breach | None


def check_history(machine: Machine, transitions: Iterable[Transition]) -> Iterator[Occasion]:
    """A transition that repeats the status is no change, and is not judged."""
    for position, change in enumerate(transitions):
        if change.source != change.target:
            for rule, check in on_history.items():
                if result := check(machine, change):
                    yield Occasion(position, rule, None if result is True else result)


def told(source: str | None, target: str) -> str:
    return f"began as {target}" if source is None else f"went from {source} to {target}"


@on_history("forbidden-edge")
def forbidden_edge(machine: Machine, change: Transition) -> Result:
    source, target, _ = change
    if source is None:
        if not machine.initial or target in machine.initial:
            return bool(machine.initial)
        due = f"the first status is {' or '.join(machine.in_order(machine.initial))}"
    elif (source, target) in (machine.forbidden or ()):
        due = f"{source} -> {target} is forbidden"
    elif machine.edges is None or (source, target) in machine.edges:
        return machine.edges is not None or machine.forbidden is not None
    else:
        due = "only hops that the tables list"
    return Breach(due, told(source, target))


@on_history("single-predecessor")
def single_predecessor(machine: Machine, change: Transition) -> Result:
    if machine.done_from is None or not machine.completes(change):
        return False
    if change.source in machine.done_from:
        return True
    way_in = " or ".join(machine.in_order(machine.done_from)) or "no state"
    due = f"{machine.done} is entered from {way_in} alone"
    return Breach(due, told(change.source, change.target))


@on_history("terminal-has-exit")
def terminal_has_exit(machine: Machine, change: Transition) -> Result:
    if machine.terminal is None:
        return False
    if change.source in machine.terminal:
        return Breach(f"{change.source} is never left", told(change.source, change.target))
    return change.target in machine.terminal
