"""The contract's two machines, drawn with the edges that a run took."""

from collections.abc import Collection, Mapping

from ...core.diagram import Diagram, Edge, Node
from ...spec.lifecycle import PLAN_EDGES, PROJECT_EDGES
from ..driver.outcome import Hop

TABLES: dict[str, Mapping[str, Collection[str]]] = {
    "plan": {origin.value: targets for origin, targets in PLAN_EDGES.items()},
    "project": {origin.value: targets for origin, targets in PROJECT_EDGES.items()},
}


def diagrams(hops: Collection[Hop]) -> dict[str, Diagram]:
    return {
        entity: _diagram(table, {(origin, to) for kind, origin, to in hops if kind == entity})
        for entity, table in TABLES.items()
    }


def _diagram(table: Mapping[str, Collection[str]], taken: set[tuple[str, str]]) -> Diagram:
    allowed = {(origin, str(to)) for origin, targets in table.items() for to in targets}
    names = dict.fromkeys([*table, *(status for edge in sorted(taken) for status in edge)])
    nodes = [Node(name, name, shape="box" if table.get(name) else "end") for name in names]
    edges = [Edge(*edge, "taken") for edge in sorted(allowed & taken)]
    edges += [Edge(*edge, "never taken", "dotted") for edge in sorted(allowed - taken)]
    edges += [Edge(*edge, "forbidden", "faulty") for edge in sorted(taken - allowed)]
    return Diagram(nodes, edges)
