"""A diagram as inline SVG: nodes in a column, with edges down on the right and up on the left.

Arcs beside a column never cross a node, whatever the graph, and need no layout program.
"""

from ...core.diagram import Arrow, Diagram
from .text import escaped

_ROW, _HEIGHT, _CHARACTER, _BULGE = 52, 32, 8, 26


def as_svg(diagram: Diagram, title: str) -> str:
    rows = {node.key: row for row, node in enumerate(diagram.nodes)}
    labels = {node.key: node.label for node in diagram.nodes}
    spans = [rows[edge.target] - rows[edge.source] for edge in diagram.edges]
    width = _CHARACTER * max(map(len, labels.values()), default=0) + 32
    left, right = (20 + _bulge(max(1, *(sign * span for span in spans), 1)) for sign in (-1, 1))
    shapes = []
    for edge, span in zip(diagram.edges, spans, strict=True):
        side, x = (1, left + width) if span >= 0 else (-1, left)
        about = f"{labels[edge.source]} to {labels[edge.target]}: {edge.label}".removesuffix(": ")
        shapes.append(_arc(edge, x, side, rows[edge.source], rows[edge.target], about))
    for node in diagram.nodes:
        top, kind = rows[node.key] * _ROW + 10, "faulty" if node.faults else node.shape
        shapes.append(
            f'<g class="node {kind}"><title>{escaped(", ".join(node.faults) or node.label)}</title>'
            f'<rect x="{left}" y="{top}" width="{width}" height="{_HEIGHT}" rx="7"/>'
            f'<text x="{left + width / 2}" y="{top + 21}">{escaped(node.label)}</text></g>'
        )
    size = f"0 0 {left + width + right} {len(rows) * _ROW}"
    return (
        f'<svg role="img" aria-label="{escaped(title)}" viewBox="{size}"'
        f' width="{left + width + right}">{"".join(shapes)}</svg>'
    )


def _bulge(span: int) -> int:
    return 14 + _BULGE * abs(span)


def _arc(edge: Arrow, x: int, side: int, source: int, target: int, about: str) -> str:
    # Edges leave a little off a node's middle and arrive a little off it the other way.
    start, end = (row * _ROW + 10 + _HEIGHT / 2 for row in (source, target))
    start, end = start + side * 7, end - side * 5
    far, near = x + side * _bulge(target - source) * 1.25, x + side * 9
    return (
        f'<g class="edge {edge.style}"><title>{escaped(about)}</title>'
        f'<path d="M{x},{start} C{far},{start} {far},{end} {near},{end}"/>'
        f'<polygon points="{x},{end} {near},{end - 4} {near},{end + 4}"/></g>'
    )
