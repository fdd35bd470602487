"""Gives findings their place in the source."""

from typing import Any, NamedTuple

from ...core.finding import Finding
from .reading.tree import Module, Node

MOST_SOURCE = 200


class Located(NamedTuple):
    finding: Finding
    at: Node | None  # None: it is about the configuration


def finding_in(module: Module, offset: int, rule: str, message: str, **more: Any) -> Finding:
    line = module.line_at(offset)
    return Finding(
        rule=rule,
        message=message,
        path=module.path,
        line=line,
        column=module.column_at(offset),
        source=module.source_line(line).rstrip()[:MOST_SOURCE],
        **more,
    )


def located(at: Node, rule: str, message: str, **more: Any) -> Located:
    return Located(finding_in(at.module, at.offset, rule, message, **more), at)
