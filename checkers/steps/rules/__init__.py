"""The rules of `check`. Importing a module registers its rules."""

from collections.abc import Iterator

from ....core.registry import require_whole
from ....core.rules import rules_of
from ..graph import PlanFault
from . import criteria, dependencies, flow, policy, shape  # noqa: F401
from .subject import Subject, on_step_plan

RULES = [rule.name for rule in rules_of("check")]
require_whole(rules_of("check"), on_step_plan)


def rulings(plan: Subject) -> Iterator[tuple[str, PlanFault | bool]]:
    """What each rule that the plan's format can answer says of each of its occasions."""
    for rule in plan.outline.rules or RULES:
        yield from ((rule, ruling) for ruling in on_step_plan[rule](plan) if ruling)


def faults(plan: Subject) -> list[tuple[str, PlanFault]]:
    return [(rule, ruling) for rule, ruling in rulings(plan) if isinstance(ruling, PlanFault)]
