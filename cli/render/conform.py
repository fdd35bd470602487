"""The lifecycle's two machines, drawn with the edges that a run took."""

from collections.abc import Mapping
from collections.abc import Set as AbstractSet

from ...core.diagram import Arrow, Diagram, DiagramNode
from ...machine import model
from ...machine.builtin import LIFECYCLE


def diagrams(taken: Mapping[str, AbstractSet[model.Edge]]) -> dict[str, Diagram]:
    return {
        name: _diagram(each, taken.get(name, set())) for name, each in LIFECYCLE.items() if taken
    }


def _diagram(machine: model.Machine, taken: AbstractSet[model.Edge]) -> Diagram:
    allowed = machine.edges or frozenset()
    names = dict.fromkeys([*machine.states, *(status for edge in sorted(taken) for status in edge)])
    has_exit = {source for source, _ in allowed}
    nodes = [DiagramNode(name, name, shape="box" if name in has_exit else "end") for name in names]
    edges = [Arrow(*edge, "taken") for edge in sorted(allowed & taken)]
    edges += [Arrow(*edge, "never taken", "dotted") for edge in sorted(allowed - taken)]
    edges += [Arrow(*edge, "forbidden", "faulty") for edge in sorted(taken - allowed)]
    return Diagram(nodes, edges)
