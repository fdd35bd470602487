"""A plan as a picture."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten
from typing import Literal

from ...core.diagram import Diagram, Edge, Node
from ...db.urls import redact
from ...sql.catalog import describe
from .check import Plan, read_plan
from .graph import Graph, PlanFault
from .ordering import unordered_pairs
from .rules import faults
from .rules.analysed_plan import AnalysedPlan
from .world import World

LABEL_WIDTH = 60


def plan_diagram(plan: Plan, world: World | None = None, *, name: str = "plan") -> Diagram:
    """Declared edges are solid and recovered ones dotted. Steps in one box can run side by side."""
    nodes: list[Node] = []
    edges: list[Edge] = []
    for outline in read_plan(plan, name)[1]:
        subject = AnalysedPlan(outline, world or World.unknown())
        found = faults(subject)
        prefix = f"{outline.tag}, " if outline.tag else ""
        links = list(_links(subject, found))
        edges += [Edge(prefix + a.source, prefix + a.target, a.label, a.style) for a in links]
        graph, boxes = subject.graph, _boxes(subject.graph, links)
        rules: dict[int | None, dict[str, None]] = {}
        for rule, fault in found:
            rules.setdefault(fault.at, {})[rule] = None
        for at, task in enumerate(graph.tasks):
            text = f"{task.id}{' (done)' if task.is_ticked else ''}: {task.label}".removesuffix(
                ": "
            )
            label = shorten(redact(text)[:1000], LABEL_WIDTH, placeholder=" ...")
            box = f"{prefix}{boxes[at]}".removesuffix(", ") or None
            shape: Literal["end", "box"] = "end" if task.is_ticked else "box"
            nodes.append(Node(f"{prefix}{at}", label, box, shape, tuple(rules.get(at, ()))))
    return Diagram(nodes, edges)


def _links(subject: AnalysedPlan, found: list[tuple[str, PlanFault]]) -> Iterator[Edge]:
    """Edges between places in the graph's order."""
    graph, count = subject.graph, len(subject.graph.tasks)
    is_recovered = subject.outline.format == "argument references"
    declared = {(parent, at) for at in range(count) for parent in graph.parents[at]}
    nested = {(part, at) for at in range(count) for part in graph.parts[at]}
    yield from (Edge(str(part), str(at), "part of", "dotted") for part, at in sorted(nested))
    drawn: set[tuple[int | None, int | None]] = {*declared}
    for parent, at in sorted(declared - nested):
        in_cycle = graph.waits(parent, at)
        yield Edge(
            str(parent),
            str(at),
            style="faulty" if in_cycle else "dotted" if is_recovered else "solid",
        )
    for pair in unordered_pairs(subject.steps, [()] * count, [0] * count):
        if pair.feeds and (pair.earlier, pair.later) not in drawn:
            drawn.add((pair.earlier, pair.later))
            label = redact(describe(pair.feeds[0].name, pair.feeds[0].part))
            yield Edge(str(pair.earlier), str(pair.later), label, "dotted")
    for rule, fault in found:
        if None not in (ends := (fault.edge_from, fault.at)) and ends not in drawn:
            drawn.add(ends)
            yield Edge(str(ends[0]), str(ends[1]), rule, "dotted" if fault.proven else "faulty")


def _boxes(graph: Graph, links: list[Edge]) -> list[str]:
    """A step's wave is how many must finish, one after another, before it can start."""
    if graph.noun == "task":  # a task file leaves most of its order unsaid
        return ["" for _ in graph.tasks]
    waves = [0 for _ in graph.tasks]
    for later, earlier in sorted(
        sorted((int(e.source), int(e.target)), reverse=True) for e in links
    ):
        if earlier != later:
            waves[later] = max(waves[later], waves[earlier] + 1)
    sizes = Counter(waves)
    return [f"wave {wave + 1}{': side by side' if sizes[wave] > 1 else ''}" for wave in waves]
