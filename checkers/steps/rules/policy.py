"""Rules that hold a step against its own label, and against the configuration."""

import re
from fnmatch import fnmatchcase
from itertools import product

from ....spec.errors import did_you_mean
from ....spec.steps import SQL_TOOL
from ....sql.catalog import EVERY_COLUMN, TEMPORARY
from ....sql.footprint import Access, Action
from ..graph import PlanFault
from .subject import Rulings, Subject, on_step_plan

# Side effects that outlive the connection.
_LASTS = re.compile(r"calls (nextval|setval|pg_\w+_backend)|alters (system|default privileges)")
_HARMLESS_TO_COLUMNS = (Action.ANNOTATES, Action.INDEXES, Action.INSERTS, Action.ALTERS)


@on_step_plan("unreadable-sql")
def unreadable_sql(plan: Subject) -> Rulings:
    for each in plan.steps:
        step, why = each.step, each.footprint.unreadable
        if step.tool == SQL_TOOL and why and (step.sql is None or not each.is_declared):
            message = f"the SQL of step {step.n} cannot be understood: {why}"
            repair = "correct the SQL; or, if it is right, declare the step's `reads` and `writes`"
            yield PlanFault(each.at, ("args", "q"), message, repair)
        else:
            yield step.tool == SQL_TOOL


@on_step_plan("effect-mismatch")
def effect_mismatch(plan: Subject) -> Rulings:
    for each in plan.steps:
        step, footprint = each.step, each.footprint
        does = list(footprint.destroys.values())
        if step.effect == "read":
            does += [str(each) for each in footprint.changes() if each.name.schema != TEMPORARY]
            does += filter(_LASTS.fullmatch, footprint.side_effects)
        if not does or step.effect == "destructive":
            yield not each.is_opaque
            continue
        right = "destructive" if footprint.destroys else "write"
        message = (
            f"step {step.n} is labelled {step.effect} but {does[0]}, "
            f"so it slips past whatever guards {right} steps"
        )
        yield PlanFault(each.at, ("effect",), message, f'set effect to "{right}"')


@on_step_plan("unknown-tool")
def unknown_tool(plan: Subject) -> Rulings:
    for at, task in enumerate(plan.graph.tasks):
        if (tools := plan.tools) is None or task.tool is None or task.tool in tools:
            yield tools is not None and task.tool is not None
            continue
        message = f"step {task.id} calls {task.tool!r}, which is not a configured tool"
        repair = f"use one of {', '.join(tools) or 'none'}{did_you_mean(task.tool, tools)}"
        yield PlanFault(at, ("tool",), message, repair)


@on_step_plan("protected-target")
def protected_target(plan: Subject) -> Rulings:
    for each, pattern in product(plan.steps, plan.protected):
        hit = next((c for c in each.footprint.changes() if _covers(pattern.lower(), c)), None)
        message = f"step {each.step.n} {hit}, and {pattern} is protected"
        key = ("args", "q") if each.step.sql else ("writes",)
        yield not hit or PlanFault(each.at, key, message, "leave it unchanged")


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
