"""Writes into a plan's text the edges that its data flow proves, and leaves the rest as it is."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...core.files import read_text, replace_text
from ...spec.errors import CannotCheck
from .check import parse_plan, read_plan
from .documents import MOST_BYTES, Document
from .graph import Graph
from .json_documents import JsonDocument
from .rules import faults
from .rules.analysed_plan import AnalysedPlan
from .world import World

MOST_INDENT = 200

Edit = tuple[int, int, str]  # replace the text between two offsets
Edges = Mapping[int, Sequence[int | str]]  # new dependencies, by a step's position in the file
Added = list[tuple[int | str, int | str]]  # a step, and the step that it now waits on


def add_missing_edges(
    text: str, world: World | None = None, *, name: str = "plan"
) -> tuple[str, Added]:
    """Returns the new text, and the edges added.

    A conflict gets no edge, since either order could be the right one.
    """
    added: Added = []
    while True:
        root, (outline, *_) = read_plan(text, name)
        edges = _proven(AnalysedPlan(outline, world)) if outline.plan else {}
        if not (outline.plan and edges):
            return text, added
        text, wanted = _edited(root.document, edges), outline.plan.model_dump()["steps"]
        for at, ids in edges.items():
            wanted[at]["depends_on"] += tuple(ids)
            added += [(wanted[at]["n"], each) for each in ids]
        if _steps_in(text) != wanted:
            problem = "cannot add the edges alone; is depends_on shared by a YAML alias?"
            raise CannotCheck(f"{name}: {problem}")


def fix_file(path: Path, world: World) -> Added:
    """As `add_missing_edges`, and replaces the file in one move."""
    text = read_text(path, most_bytes=MOST_BYTES)
    fixed, edges = add_missing_edges(text, world, name=str(path))
    if edges:
        mark = "\ufeff" if path.read_bytes().startswith(BOM_UTF8) else ""
        replace_text(path, mark + fixed)
    return edges


def _steps_in(text: str) -> object:
    try:
        return parse_plan(text).model_dump()["steps"]
    except CannotCheck:
        return None


def _proven(plan: AnalysedPlan) -> Edges:
    graph, found = plan.graph, faults(plan)
    edges: dict[int, list[int | str]] = {}
    if any(rule in ("duplicate-step", "dependency-cycle") for rule, _ in found):
        return {}
    pairs = [
        (fault.at, fault.edge_from)
        for _, fault in found
        if fault.proven and fault.at is not None and fault.edge_from is not None
        if graph.may_wait(fault.at, fault.edge_from)
    ]
    for at, on in pairs if graph.numbered else _without_cycles(graph, pairs):
        ids = edges.setdefault(int(graph.tasks[at].pointer[-1]), [])
        if graph.tasks[on].id not in ids:
            ids.insert(0, graph.tasks[on].id)
    return edges


def _without_cycles(graph: Graph, pairs: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Where ids are names an edge may lead to a later step, so two could close a cycle."""
    import networkx

    waits: networkx.DiGraph[int] = networkx.DiGraph(dict(enumerate(graph.parents)))
    for at, on in pairs:
        if not networkx.has_path(waits, on, at):
            waits.add_edge(at, on)
            yield at, on


def _edited(document: Document, edges: Edges) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(_edit(document, at, ids) for at, ids in edges.items()):
        pieces += [document.text[done:start], new]
        done = end
    return "".join([*pieces, document.text[done:]])


def _edit(document: Document, at: int, ids: Sequence[int | str]) -> Edit:
    text, step = document.text, document.place(("steps", at))[1]
    keys = document.children(step)
    items = [json.dumps(each, ensure_ascii=False) for each in ids]
    listed = ", ".join(items)
    if (old := keys.get("depends_on")) is None:
        comma = "," if text[step.start] == "{" else ""
        key = '"depends_on"' if isinstance(document, JsonDocument) else "depends_on"
        # Before a key that is not the first, so that it can take over that key's indentation.
        spans = list(keys.values())
        before = (spans[-1] if keys.get("success") in (None, spans[0]) else keys["success"]).key
        return before, before, f"{key}: [{listed}]{comma}{_gap(text, before)}"
    existing = list(document.children(old).values())
    if not existing:
        written = text[old.start : old.end]
        is_empty = not document.data["steps"][at]["depends_on"] and written != "0"
        new = f"[{listed}]" if is_empty else f"[{written}, {listed}]"
        return old.start, old.end, new if written else f" {new}"
    last = existing[-1]
    if text[old.start] == "[":
        return last.end, last.end, "".join(f",{_gap(text, last.key)}{item}" for item in items)
    line = re.compile(r"[^\r\n]*").match(text, last.end)
    end = line.end() if line else last.end
    return end, end, "".join(f"{_line_start(text, last.start)}{item}" for item in items)


def _line_start(text: str, offset: int) -> str:
    """The line break before `offset`, and all between the two."""
    nearest = max(offset - MOST_INDENT, 0)
    start = max(text.rfind("\n", nearest, offset), nearest)
    return text[start - 1 if text[start - 1 : start] == "\r" else start : offset]


def _gap(text: str, offset: int) -> str:
    """A new line at the same indentation if the value begins its line, or else a space."""
    before = _line_start(text, offset)
    return before if before.isspace() else " "
