"""The configured machines as a diagram, with their faults marked."""

from typing import Literal

from ...core.diagram import Diagram, Edge, Node
from ...spec.errors import CannotCheck, did_you_mean
from .edge_rules import dead_ends, starts
from .job import LintJob, open_project
from .machine import Machine, check_table
from .reading.limits import with_deep_stack


def draw_machines(settings: LintJob, only: str | None = None) -> Diagram:
    configured = settings.options.machines
    if only is not None and only not in configured:
        raise CannotCheck(f"there is no machine {only!r}{did_you_mean(only, configured)}")
    chosen = {n: each for n, each in configured.items() if each.transitions and only in (None, n)}
    if not chosen:
        hint = "" if configured else "; `plangate init` writes a configuration"
        raise CannotCheck(f"there is no machine with `transitions` to draw{hint}")
    references = open_project(settings)
    machines = with_deep_stack(lambda: [check_table(references, *each) for each in chosen.items()])
    for machine in machines:
        for key, problem in machine.problems:
            place = f"{problem.at.module.path}:{problem.at.line}: " if problem.at else ""
            raise CannotCheck(f"{place}machines.{machine.name}.{key}: {problem}")
    parts = list(map(diagram_of, machines))
    return Diagram(
        [n for part in parts for n in part.nodes], [e for part in parts for e in part.edges]
    )


def diagram_of(machine: Machine) -> Diagram:
    """Of a machine whose table and done state could be read."""
    assert machine.expected is not None
    table, expected = machine.tables[-1], machine.expected
    broken: dict[tuple[str, str | None], list[str]] = {}
    for fault in machine.faults:
        broken.setdefault((fault.state, fault.target), []).append(fault.rule)
    ends = dead_ends(table) if expected.terminal is None else expected.terminal
    first = starts(table, expected)

    def shape(state: str) -> Literal["box", "start", "end"]:
        return "start" if state in first else "end" if state in ends else "box"

    nodes = [
        Node(f"{machine.name} {s}", s, machine.name, shape(s), broken.get((s, None), ()))
        for s in dict.fromkeys(s for each in machine.tables for s in each.states.by_name)
    ]
    edges = []
    for edge in sorted({edge for each in machine.tables for edge in each.edges}):
        is_certain = all(edge in each.edges for each in machine.tables)
        rules = broken.get(edge, [])
        source, target = (f"{machine.name} {state}" for state in edge)
        edges.append(
            Edge(
                source,
                target,
                ", ".join(rules),
                "faulty" if rules else "solid" if is_certain else "dotted",
            )
        )
    return Diagram(nodes, edges)
