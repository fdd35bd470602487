"""Diagrams as Mermaid and as DOT."""

from collections.abc import Callable

from ...core.diagram import Diagram, DiagramNode
from .text import printable

_RED = "#cc0000"
_MERMAID_SHAPES = {"box": "[{}]", "start": "([{}])", "end": "[[{}]]"}
_MERMAID_ARROWS = {"solid": "-->", "dotted": "-.->", "faulty": "==>"}
_DOT_SHAPES = {"box": [], "start": ["style=rounded"], "end": ["peripheries=2"]}
_DOT_FAULT = [f'color="{_RED}"', f'fontcolor="{_RED}"', "penwidth=2"]
_DOT_STYLES = {"solid": [], "dotted": ["style=dotted"], "faulty": _DOT_FAULT}


def mermaid(diagram: Diagram) -> str:
    names = _names(diagram)
    lines = []
    for number, (group, nodes) in enumerate(_groups(diagram).items()):
        drawn = [
            names[node.key] + _MERMAID_SHAPES[node.shape].format(_mermaid_text(_caption(node)))
            for node in nodes
        ]
        if group is not None:
            drawn = [f"subgraph g{number}[{_mermaid_text(group)}]", *_indent(drawn), "end"]
        lines += drawn
    for edge in diagram.edges:
        label = f"|{_mermaid_text(edge.label)}|" if edge.label else ""
        arrow = _MERMAID_ARROWS[edge.style]
        lines.append(f"{names[edge.source]} {arrow}{label} {names[edge.target]}")
    if nodes_at_fault := [names[node.key] for node in diagram.nodes if node.faults]:
        lines.append(f"classDef fault stroke:{_RED},stroke-width:3px")
        lines.append(f"class {','.join(nodes_at_fault)} fault")
    if edges_at_fault := [str(n) for n, edge in enumerate(diagram.edges) if edge.style == "faulty"]:
        lines.append(f"linkStyle {','.join(edges_at_fault)} stroke:{_RED},stroke-width:3px")
    return "\n".join(["flowchart TD", *_indent(lines)])


def dot(diagram: Diagram) -> str:
    names = _names(diagram)
    lines = ["node [shape=box]"]
    for number, (group, nodes) in enumerate(_groups(diagram).items()):
        drawn = []
        for node in nodes:
            traits = [f"label={_dot_text(_caption(node))}", *_DOT_SHAPES[node.shape]]
            traits += _DOT_FAULT if node.faults else []
            drawn.append(f"{names[node.key]} [{', '.join(traits)}]")
        if group is not None:
            inside = _indent([f"label={_dot_text(group)}", *drawn])
            drawn = [f"subgraph cluster_{number} {{", *inside, "}"]
        lines += drawn
    for edge in diagram.edges:
        traits = [f"label={_dot_text(edge.label)}"] if edge.label else []
        traits += _DOT_STYLES[edge.style]
        listed = f" [{', '.join(traits)}]" if traits else ""
        lines.append(f"{names[edge.source]} -> {names[edge.target]}{listed}")
    return "\n".join(["digraph {", *_indent(lines), "}"])


DIAGRAM_FORMATS: dict[str, Callable[[Diagram], str]] = {"mermaid": mermaid, "dot": dot}


def _names(diagram: Diagram) -> dict[str, str]:
    return {node.key: f"n{number}" for number, node in enumerate(diagram.nodes)}


def _groups(diagram: Diagram) -> dict[str | None, list[DiagramNode]]:
    groups: dict[str | None, list[DiagramNode]] = {}
    for node in diagram.nodes:
        groups.setdefault(node.group, []).append(node)
    return groups


def _caption(node: DiagramNode) -> str:
    return f"{node.label}\n({', '.join(node.faults)})" if node.faults else node.label


def _indent(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _mermaid_text(text: str) -> str:
    """Entity codes keep quotes, markup and directives in a label from being read as such."""
    lines = (
        "".join(c if c.isalnum() or c in " .,-_()/?'" else f"#{ord(c)};" for c in line)
        for line in printable(text).split("\n")
    )
    return f'"{"<br>".join(lines) or " "}"'


def _dot_text(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"}
    return f'"{"".join(escapes.get(c, c) for c in printable(text))}"'
