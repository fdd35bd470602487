"""A plan as a picture."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten
from typing import Literal

from ...core.diagram import Arrow, Diagram, DiagramNode
from ...db.urls import redact
from ...sql.catalog import describe
from .check import Plan, read_plan
from .graph import Graph, PlanFault
from .ordering import unordered_pairs
from .rules import faults
from .rules.analysed_plan import AnalysedPlan
from .world import World

LABEL_WIDTH = 60

_Style = Literal["solid", "dotted", "faulty"]
_Link = tuple[int, int, str, _Style]  # an edge between places in the graph's order


def plan_diagram(plan: Plan, world: World | None = None, *, name: str = "plan") -> Diagram:
    """Declared edges are solid and recovered ones dotted. Steps in one box can run side by side."""
    nodes: list[DiagramNode] = []
    edges: list[Arrow] = []
    for outline in read_plan(plan, name)[1]:
        subject = AnalysedPlan(outline, world)
        found = faults(subject)
        prefix = f"{outline.tag}, " if outline.tag else ""
        links = list(_links(subject, found))
        edges += [Arrow(f"{prefix}{a}", f"{prefix}{b}", text, style) for a, b, text, style in links]
        graph, boxes = subject.graph, _boxes(subject.graph, links)
        rules: dict[int | None, dict[str, None]] = {}
        for rule, fault in found:
            rules.setdefault(fault.at, {})[rule] = None
        for at, task in enumerate(graph.tasks):
            text = f"{task.id}{' (done)' if task.is_ticked else ''}: {task.label}"
            label = shorten(redact(text.removesuffix(": "))[:1000], LABEL_WIDTH, placeholder=" ...")
            box = f"{prefix}{boxes[at]}".removesuffix(", ") or None
            shape: Literal["end", "box"] = "end" if task.is_ticked else "box"
            nodes.append(DiagramNode(f"{prefix}{at}", label, box, shape, tuple(rules.get(at, ()))))
    return Diagram(nodes, edges)


def _links(subject: AnalysedPlan, found: list[tuple[str, PlanFault]]) -> Iterator[_Link]:
    graph, count = subject.graph, len(subject.graph.tasks)
    usual: _Style = "dotted" if subject.outline.format == "argument references" else "solid"
    drawn = {(parent, at) for at in range(count) for parent in graph.parents[at]}
    nested = {(part, at) for at in range(count) for part in graph.parts[at]}
    yield from ((part, at, "part of", "dotted") for part, at in sorted(nested))
    for parent, at in sorted(drawn - nested):
        yield parent, at, "", "faulty" if graph.waits(parent, at) else usual
    for pair in unordered_pairs(subject.steps, [()] * count, [0] * count):
        if pair.feeds and (ends := (pair.earlier, pair.later)) not in drawn:
            drawn.add(ends)
            yield *ends, redact(describe(pair.feeds[0].name, pair.feeds[0].part)), "dotted"
    for rule, fault in found:
        if fault.edge_from is None or fault.at is None:
            continue
        if (ends := (fault.edge_from, fault.at)) not in drawn:
            drawn.add(ends)
            yield *ends, rule, "dotted" if fault.proven else "faulty"


def _boxes(graph: Graph, links: list[_Link]) -> list[str]:
    """A step's wave is how many must finish, one after another, before it can start."""
    if graph.noun == "task":  # a task file leaves most of its order unsaid
        return ["" for _ in graph.tasks]
    waves = [0 for _ in graph.tasks]
    for later, earlier in sorted((max(a, b), min(a, b)) for a, b, _, _ in links if a != b):
        waves[later] = max(waves[later], waves[earlier] + 1)
    sizes = Counter(waves)
    return [f"wave {wave + 1}{': side by side' if sizes[wave] > 1 else ''}" for wave in waves]
