"""Rules that hold a step against its own label, and against the configuration."""

import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from ...spec.errors import did_you_mean
from ...spec.steps import SQL_TOOL
from ...sql.catalog import EVERY_COLUMN, TEMPORARY
from ...sql.footprint import Access, Action
from .analysis import Analysed
from .graph import Fault, Graph

# Side effects that outlive the connection.
_LASTS = re.compile(r"calls (nextval|setval|pg_\w+_backend)|alters (system|default privileges)")
_HARMLESS_TO_COLUMNS = (Action.ANNOTATES, Action.INDEXES, Action.INSERTS, Action.ALTERS)


def label_faults(each: Analysed) -> Iterator[Fault]:
    step, footprint = each.step, each.footprint
    if (
        footprint.unreadable
        and (step.sql is None or not each.is_declared)
        and step.tool == SQL_TOOL
    ):
        message = f"the SQL of step {step.n} cannot be understood: {footprint.unreadable}"
        repair = "correct the SQL; or, if it is right, declare the step's `reads` and `writes`"
        yield Fault("unreadable-sql", each.at, ("args", "q"), message, repair)
    changes = [str(change) for change in footprint.changes() if change.name.schema != TEMPORARY]
    if step.effect == "read":
        changes += [what for what in footprint.side_effects if _LASTS.fullmatch(what)]
    does = list(footprint.destroys.values()) or (changes if step.effect == "read" else [])
    if does and step.effect != "destructive":
        right = "destructive" if footprint.destroys else "write"
        message = (
            f"step {step.n} is labelled {step.effect} but {does[0]}, "
            f"so it slips past whatever guards {right} steps"
        )
        yield Fault("effect-mismatch", each.at, ("effect",), message, f'set effect to "{right}"')


def tool_faults(graph: Graph, tools: Collection[str]) -> Iterator[Fault]:
    for at, task in enumerate(graph.tasks):
        if task.tool is not None and task.tool not in tools:
            message = f"step {task.id} calls {task.tool!r}, which is not a configured tool"
            repair = f"use one of {', '.join(tools) or 'none'}{did_you_mean(task.tool, tools)}"
            yield Fault("unknown-tool", at, ("tool",), message, repair)


def protection_faults(each: Analysed, protected: Sequence[str]) -> Iterator[Fault]:
    for pattern in protected:
        hit = next((c for c in each.footprint.changes() if _covers(pattern.lower(), c)), None)
        if hit:
            message = f"step {each.step.n} {hit}, and {pattern} is protected"
            key = ("args", "q") if each.step.sql else ("writes",)
            yield Fault("protected-target", each.at, key, message, "leave it unchanged")


def _covers(pattern: str, change: Access) -> bool:
    """A pattern names a schema, table, column or folder, and covers all that is in it."""
    action, name, part = change
    pattern = pattern.replace('"', "").removeprefix("./").rstrip("/")
    if name.kind == "file":
        return any(fnmatchcase(name.name.lower(), pattern + rest) for rest in ("", "/*"))
    tables = [f"{name.schema}.{name.name}".lstrip(".").lower()]
    if name.schema.lower() in ("public", "main"):
        tables.append(name.name.lower())
    columns = [f"{table}.{part.name.lower()}" for table in tables] if part else []
    if any(fnmatchcase(each, pattern) for each in (name.schema.lower(), *tables, *columns) if each):
        return True
    # Dropping or emptying a table takes a protected column with it.
    is_whole = part in (None, EVERY_COLUMN) and action not in _HARMLESS_TO_COLUMNS
    return is_whole and pattern.startswith(tuple(f"{table}." for table in tables))
