"""The rules of `check`. Importing a module registers its rules."""

from collections.abc import Iterator

from ....core.registry import require_whole
from ....core.rules import rules_of
from ..formats.outline import Outline
from ..graph import Doubt, PlanFault
from . import criteria, dependencies, flow, policy, progress, protection, shape  # noqa: F401
from .analysed_plan import AnalysedPlan, on_step_plan

RULES = [rule.name for rule in rules_of("check")]
require_whole(rules_of("check"), on_step_plan)


def answerable(outline: Outline) -> list[str]:
    has_statuses = any(task.state for task in outline.tasks)
    return [rule for rule in outline.rules or RULES if has_statuses or rule != "done-too-early"]


def results(plan: AnalysedPlan) -> Iterator[tuple[str, PlanFault | Doubt | bool]]:
    """What each rule that the plan's format can answer says of each of its occasions."""
    for rule in answerable(plan.outline):
        yield from ((rule, result) for result in on_step_plan[rule](plan) if result)


def faults(plan: AnalysedPlan) -> list[tuple[str, PlanFault]]:
    return [(rule, result) for rule, result in results(plan) if isinstance(result, PlanFault)]
