"""The rules on a transition table. An edge is judged as a history that took it would be."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..core.registry import Registry
from ..core.results import Result
from . import history
from .model import Edge, Machine, Transition


class Judged(NamedTuple):
    """An edge or a state that a rule looked at."""

    state: str
    target: str | None  # None: it is the state, and no edge
    fault: str | None


# A rule that the machine does not switch on judges nothing.
on_table: Registry[Callable[[Machine], Iterator[Judged]]] = Registry()


def check_table(machine: Machine) -> dict[str, list[Judged]]:
    """What each rule that is on has judged."""
    rules = {} if machine.edges is None else on_table
    return {rule: judged for rule, check in rules.items() if (judged := list(check(machine)))}


def starts(machine: Machine) -> list[str]:
    return machine.in_order(machine.initial) or [machine.states[0]]


def reachable(machine: Machine) -> set[str]:
    return _closure(machine, machine.edges or (), starts(machine))


@on_table("forbidden-edge")
def forbidden_edge(machine: Machine) -> Iterator[Judged]:
    if machine.forbidden is not None:
        for edge in _edges(machine):
            result = history.forbidden_edge(machine, Transition(*edge))
            yield Judged(*edge, None if isinstance(result, bool) else result.due)


@on_table("single-predecessor")
def single_predecessor(machine: Machine) -> Iterator[Judged]:
    if machine.done_from is not None:
        yield from _as_changes(machine, history.single_predecessor)


@on_table("terminal-has-exit")
def terminal_has_exit(machine: Machine) -> Iterator[Judged]:
    if machine.terminal is not None:
        yield from _as_changes(machine, history.terminal_has_exit)


@on_table("no-exit")
def no_exit(machine: Machine) -> Iterator[Judged]:
    if (free := machine.unconditional) is not None:
        backwards = [(target, source) for source, target in _edges(machine) if target in free]
        can_end = _closure(machine, backwards, machine.ends())
        way = " or ".join(machine.in_order(free))
        for state in machine.states:
            fault = f"{state} cannot reach a terminal state by way of {way} alone"
            yield Judged(state, None, None if state in can_end else fault)


@on_table("unreachable-state")
def unreachable_state(machine: Machine) -> Iterator[Judged]:
    reached, first = reachable(machine), " or ".join(starts(machine))
    for state in machine.states:
        fault = f"{state} cannot be reached from {first}"
        yield Judged(state, None, None if state in reached else fault)


def _edges(machine: Machine) -> list[Edge]:
    return sorted(machine.edges or ())


def _as_changes(
    machine: Machine, rule: Callable[[Machine, Transition], Result]
) -> Iterator[Judged]:
    for source, target in _edges(machine):
        result = source != target and rule(machine, Transition(source, target))
        fault = None if isinstance(result, bool) else f"{source} -> {target}, but {result.due}"
        yield Judged(source, target, fault)


def _closure(machine: Machine, edges: Iterable[Edge], sources: Iterable[str]) -> set[str]:
    import networkx  # slow to import, and a machine need not have a table

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(machine.states)
    graph.add_edges_from(edges)
    return {state for layer in networkx.bfs_layers(graph, list(sources)) for state in layer}
