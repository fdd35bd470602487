"""Finds what would stop a sound plan halfway, before its first step starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.formats.calls import references
from ....spec.errors import did_you_mean
from ....spec.steps import SQL_TOOL, FileProbe, HttpProbe
from ....sql.catalog import TEMPORARY
from ....sql.dialects import Grammar
from .outside import Forbidden, OutsideWorld
from .python_tools import misfit
from .scripts import end_of_work, split

_CLIENT_COPY = re.compile(r"copy\b.*\b(from\s+stdin|to\s+stdout)\b", re.IGNORECASE | re.DOTALL)


def obstacles(
    steps: Sequence[Analysed], tools: Mapping[str, Any], outside: OutsideWorld, grammar: Grammar
) -> Iterator[str]:
    for each in steps:
        step = each.step
        problems = _in_sql(each, grammar) if step.tool == SQL_TOOL else _in_call(each, tools)
        yield from (f"step {step.n} cannot run: {problem}" for problem in problems)
        for probe in (*step.success, *step.recovery):
            try:
                if isinstance(probe, FileProbe):
                    outside.permitted_path(probe.file)
                elif isinstance(probe, HttpProbe):
                    outside.permitted_url(probe.http)
            except Forbidden as why:
                yield f"a probe of step {step.n} may not be asked: {why}"


def _in_call(each: Analysed, tools: Mapping[str, Any]) -> Iterator[str]:
    name = each.step.tool
    if name not in tools:
        hint = did_you_mean(name, [SQL_TOOL, *tools]) or f"; pass --tool {name}=MODULE:FUNCTION"
        yield f"no tool {name!r} is registered{hint}"
    elif why := misfit(tools[name], each.step):
        yield f"the tool {name!r} cannot be called: {why}"


def _in_sql(each: Analysed, grammar: Grammar) -> Iterator[str]:
    sql, footprint = each.step.sql or "", each.footprint
    if others := sorted(each.step.args.keys() - {"q"}):
        yield f"{SQL_TOOL} takes only `q`, and would ignore {', '.join(others)}"
    for n in references(sql, steps=()):  # a bare `$word$` is a dollar quote
        yield f"the result of step {n} is never pasted into SQL; pass it to a Python tool"
    script = split(sql, grammar)
    if any(_CLIENT_COPY.match(statement.text) for statement in script):
        yield "COPY has no STDIN or STDOUT here; use a Python tool"
    try:
        end_of_work(script)
    except ValueError as why:
        yield f"{why}, and each step has a connection of its own"
    seen = [footprint, *(sight.footprint for _, sight in each.success if sight)]
    own = {*footprint.made, *footprint.scaffolding}
    for at, user in enumerate(seen):
        for name in dict.fromkeys(access.name for access in user.accesses):
            if name.schema == TEMPORARY and (at or name not in own):
                yield f"the temporary table {name.name} ends with the step that made it"
