"""The rules on a transition table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .tables.reader import SourceTable


@dataclass(frozen=True)
class Expectations:
    """A machine's configuration, by the names of its states. None switches a rule off."""

    done: str
    done_from: tuple[str, ...] | None = None
    initial: tuple[str, ...] | None = None
    terminal: tuple[str, ...] | None = None
    unconditional: tuple[str, ...] | None = None
    forbidden: tuple[tuple[str, str], ...] | None = None

    def rules(self) -> list[str]:
        switches = {
            "forbidden-edge": self.forbidden,
            "single-predecessor": self.done_from,
            "no-exit": self.unconditional,
            "terminal-has-exit": self.terminal,
            "unreachable-state": (),
        }
        return [rule for rule, switch in switches.items() if switch is not None]


class Fault(NamedTuple):
    rule: str
    state: str
    target: str | None  # None: the state is at fault, and no edge
    message: str


def starts(table: SourceTable, expected: Expectations) -> tuple[str, ...]:
    return expected.initial or table.initial or (next(iter(table.states.by_name)),)


def reachable(table: SourceTable, expected: Expectations) -> set[str]:
    return _closure(table, list(table.edges), starts(table, expected))


def dead_ends(table: SourceTable) -> tuple[str, ...]:
    leaving = {source for source, target in table.edges if source != target}
    return tuple(state for state in table.states.by_name if state not in leaving)


def faults(table: SourceTable, expected: Expectations) -> Iterator[Fault]:
    done, way_in = expected.done, expected.done_from
    for source, target in table.edges:
        edge = f"{source} -> {target}"
        if (source, target) in (expected.forbidden or ()):
            yield Fault("forbidden-edge", source, target, f"{edge} is forbidden")
        if source == target:  # no status changes
            continue
        if way_in is not None and target == done and source not in way_in:
            message = f"{edge}, but {done} may be entered only from {' or '.join(way_in)}"
            yield Fault("single-predecessor", source, target, message)
        if source in (expected.terminal or ()):
            yield Fault("terminal-has-exit", source, target, f"{edge}, but {source} is terminal")
    if (free := expected.unconditional) is not None:
        ends = dead_ends(table) if expected.terminal is None else expected.terminal
        backwards = [(target, source) for source, target in table.edges if target in free]
        can_end = _closure(table, backwards, ends)
        for state in (state for state in table.states.by_name if state not in can_end):
            message = f"{state} cannot reach a terminal state by way of {' or '.join(free)} alone"
            yield Fault("no-exit", state, None, message)
    reached, first = reachable(table, expected), " or ".join(starts(table, expected))
    for state in (state for state in table.states.by_name if state not in reached):
        yield Fault("unreachable-state", state, None, f"{state} cannot be reached from {first}")


def _closure(
    table: SourceTable, edges: list[tuple[str, str]], sources: tuple[str, ...]
) -> set[str]:
    import networkx  # slow to import, and a machine need not have a table

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(table.states.by_name)
    graph.add_edges_from(edges)
    return {state for layer in networkx.bfs_layers(graph, list(sources)) for state in layer}
