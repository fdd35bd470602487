"""Tells whether some statements of the source ran.

A tracer would displace coverage's or a debugger's, and slow every line. Instead each such
statement gets a call in front of it, on the same line, as its module is imported.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from typing import Any

from . import settings

# Self-contained, so that a function which is pickled by value still runs where we are not.
_PROBE = "__import__('sys').__dict__.get('_plangate_ran', ''.format)({!r}, {})"
_BLOCKS, _CLAUSES = ("body", "orelse", "finalbody"), ("handlers", "cases")


def install() -> None:
    if not settings.probes:
        return
    names = {os.path.basename(path) for path in settings.probes}
    original = SourceFileLoader.get_code

    def get_code(self: Any, fullname: str) -> Any:
        if type(self) is SourceFileLoader and os.path.basename(self.path) in names:
            path = settings.source.get(os.path.realpath(self.path), "")
            if path in settings.probes:
                return _with_probes(self, path)
        return original(self, fullname)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign]


def _with_probes(loader: Any, path: str) -> Any:
    import ast
    import sys

    from .log import note_line

    vars(sys)["_plangate_ran"] = note_line
    note_line(path, 0)
    tree = ast.parse(loader.get_data(loader.path), loader.path)
    for line in settings.probes[path]:
        for block, statement in list(_statements_round(tree, line))[-1:]:
            probe = ast.parse(_PROBE.format(path, line)).body[0]
            for node in ast.walk(probe):
                vars(node).update(lineno=statement.lineno, end_lineno=statement.lineno)
            block.insert(block.index(statement), probe)
    return compile(tree, loader.path, "exec", dont_inherit=True)


def _statements_round(node: Any, line: int) -> Iterator[tuple[list[Any], Any]]:
    """Each with its block, the outer before the inner."""
    for name in (*_BLOCKS, *_CLAUSES):
        for each in (block := getattr(node, name, [])):
            if name in _CLAUSES:
                yield from _statements_round(each, line)
            elif each.lineno <= line <= each.end_lineno:
                yield block, each
                yield from _statements_round(each, line)
