"""A plan as a picture."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from ...core.diagram import Diagram, Edge, Node
from ...db.urls import redact
from ...sql.catalog import describe
from .check import Examined, Plan, examine, read_plan
from .ordering import unordered_pairs
from .world import World

LABEL_WIDTH = 60


def plan_diagram(plan: Plan, world: World | None = None, *, name: str = "plan") -> Diagram:
    """Declared edges are solid and recovered ones dotted. Steps in one box can run side by side."""
    nodes: list[Node] = []
    edges: list[Edge] = []
    for outline in read_plan(plan, name)[1]:
        examined = examine(outline, world or World.unknown())
        prefix = f"{outline.tag}, " if outline.tag else ""
        links = list(_links(examined))
        edges += [Edge(prefix + a.source, prefix + a.target, a.label, a.style) for a in links]
        waves = _waves(len(outline.tasks), links)
        sizes = Counter(waves)
        rules: dict[int | None, dict[str, None]] = {}
        for fault in examined.faults:
            rules.setdefault(fault.at, {})[fault.rule] = None
        for at, task in enumerate(examined.graph.tasks):
            label = shorten(
                redact(f"{task.id}: {task.label}")[:1000], LABEL_WIDTH, placeholder=" ..."
            )
            wave = f"{prefix}wave {waves[at] + 1}" + ": side by side" * (sizes[waves[at]] > 1)
            nodes.append(Node(f"{prefix}{at}", label, wave, faults=tuple(rules.get(at, ()))))
    return Diagram(nodes, edges)


def _links(examined: Examined) -> Iterator[Edge]:
    """Edges between places in the graph's order."""
    graph, count = examined.graph, len(examined.graph.tasks)
    is_recovered = examined.outline.format == "argument references"
    drawn = {(parent, at) for at in range(count) for parent in graph.parents[at]}
    for parent, at in sorted(drawn):
        in_cycle = graph.waits(parent, at)
        yield Edge(
            str(parent),
            str(at),
            style="faulty" if in_cycle else "dotted" if is_recovered else "solid",
        )
    for pair in unordered_pairs(examined.steps, [()] * count, [0] * count):
        if pair.feeds and (pair.earlier, pair.later) not in drawn:
            drawn.add((pair.earlier, pair.later))
            label = redact(describe(pair.feeds[0].name, pair.feeds[0].part))
            yield Edge(str(pair.earlier), str(pair.later), label, "dotted")
    for fault in examined.faults:
        if (
            fault.at is not None
            and fault.edge_from is not None
            and (fault.edge_from, fault.at) not in drawn
        ):
            drawn.add((fault.edge_from, fault.at))
            yield Edge(
                str(fault.edge_from),
                str(fault.at),
                fault.rule,
                "dotted" if fault.proven else "faulty",
            )


def _waves(count: int, links: list[Edge]) -> list[int]:
    """For each step, how many must finish, one after another, before it can start."""
    waves = [0] * count
    for later, earlier in sorted(
        sorted((int(e.source), int(e.target)), reverse=True) for e in links
    ):
        if earlier != later:
            waves[later] = max(waves[later], waves[earlier] + 1)
    return waves
