"""Rules about what a single step runs, and how it is labelled."""

import re

from ....spec.errors import did_you_mean
from ....spec.steps import SQL_TOOL
from ....sql.catalog import TEMPORARY
from ..graph import PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan

# Side effects that outlive the connection.
_LASTS = re.compile(r"calls (nextval|setval|pg_\w+_backend)|alters (system|default privileges)")


@on_step_plan("unreadable-sql")
def unreadable_sql(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        step, why = each.step, each.footprint.unreadable
        if step.tool == SQL_TOOL and why and (step.sql is None or not each.is_declared):
            message = f"the SQL of step {step.n} cannot be understood: {why}"
            repair = "correct the SQL; or, if it is right, declare the step's `reads` and `writes`"
            yield PlanFault(each.at, ("args", "q"), message, repair)
        else:
            yield step.tool == SQL_TOOL


@on_step_plan("effect-mismatch")
def effect_mismatch(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        step, footprint = each.step, each.footprint
        does = list(footprint.destroys.values())
        if step.effect == "read":
            does += [str(change) for change in each.changes if change.name.schema != TEMPORARY]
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
def unknown_tool(plan: AnalysedPlan) -> Rulings:
    for at, task in enumerate(plan.graph.tasks):
        if (tools := plan.tools) is None or task.tool is None or task.tool in tools:
            yield tools is not None and task.tool is not None
            continue
        message = f"step {task.id} calls {task.tool!r}, which is not a configured tool"
        repair = f"use one of {', '.join(tools) or 'none'}{did_you_mean(task.tool, tools)}"
        yield PlanFault(at, ("tool",), message, repair)


@on_step_plan("needs-autocommit")
def needs_autocommit(plan: AnalysedPlan) -> Rulings:
    for each in plan.steps:
        if refused := each.footprint.refused:
            message = f"step {each.step.n} runs {refused}, which the database always refuses"
            yield PlanFault(each.at, ("args", "q"), message, "run that statement by itself")
        else:
            yield each.step.sql is not None and not each.footprint.unreadable
