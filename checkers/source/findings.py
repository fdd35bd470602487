"""Gives findings their place in the source or in the configuration."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...core.finding import Finding
from .reading.tree import Module, Node

MOST_SOURCE = 200


class Located(NamedTuple):
    finding: Finding
    at: Node | None  # None: it is about the configuration


class Checked(NamedTuple):
    """What a rule that is on has to say."""

    witnesses: int
    found: Sequence[Located] = ()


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


def in_configuration(
    file: Path | None, words: Sequence[str], rule: str, message: str, **more: Any
) -> Located:
    """Place a finding at the last of some words that the configuration has in this order."""
    text = file.read_text("utf-8-sig") if file else ""
    offset = 0
    for word in words:
        whole = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(word)}(?![\w-])")
        offset = found.end() if (found := whole.search(text, offset)) else offset
    line = text.count("\n", 0, offset) + 1
    path = file.name if file else "pyproject.toml"
    source = text.split("\n")[line - 1]
    finding = Finding(rule=rule, message=message, path=path, line=line, source=source, **more)
    return Located(finding, None)
