"""Gives findings their place in the source or in the configuration."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...core.finding import MOST_SOURCE, Finding
from .reading.tree import Module, Node


class Located(NamedTuple):
    finding: Finding
    at: Node | None  # None: it is about the configuration
    name: str = ""  # what a suppression calls it, where one statement can have several


class InConfiguration(NamedTuple):
    """The last of some words that the configuration has in this order."""

    file: Path | None
    words: Sequence[str]


class Checked(NamedTuple):
    """What a rule that is on has to say."""

    witnesses: int
    found: Sequence[Located] = ()


def finding_in(module: Module, offset: int, rule: str, message: str, **more: Any) -> Finding:
    line = module.line_at(offset)
    source = module.source_line(line).rstrip()[:MOST_SOURCE]
    more.setdefault("identity", source.strip())
    return Finding(
        rule=rule,
        message=message,
        path=module.path,
        line=line,
        column=module.column_at(offset),
        source=source,
        **more,
    )


def located(
    place: Node | InConfiguration, rule: str, message: str, name: str = "", **more: Any
) -> Located:
    if isinstance(place, Node):
        return Located(finding_in(place.module, place.offset, rule, message, **more), place, name)
    text = place.file.read_text("utf-8-sig") if place.file else ""
    offset = 0
    for word in place.words:
        whole = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])|(#.*)")
        offset = next((e.end() for e in whole.finditer(text, offset) if not e[1]), offset)
    line = text.count("\n", 0, offset) + 1
    path = place.file.name if place.file else "pyproject.toml"
    source = text.split("\n")[line - 1]
    finding = Finding(rule=rule, message=message, path=path, line=line, source=source, **more)
    return Located(finding, None)
