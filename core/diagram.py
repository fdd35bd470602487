"""A directed graph to draw, whatever it shows and whatever draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class DiagramNode:
    """`key` may be any text; renderers make their own identifiers from the order of nodes."""

    key: str
    label: str
    group: str | None = None  # nodes of one group share a box with this title
    shape: Literal["box", "start", "end"] = "box"
    faults: Sequence[str] = ()  # names of the rules that it breaks


@dataclass(frozen=True, slots=True)
class Arrow:
    source: str  # the key of a node
    target: str
    label: str = ""
    style: Literal["solid", "dotted", "faulty"] = "solid"


@dataclass(frozen=True, slots=True)
class Diagram:
    nodes: Sequence[DiagramNode]
    edges: Sequence[Arrow]
