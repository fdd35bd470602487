"""Hypothesis strategies for both protocols, and for step plans. See docs/conform.md."""

from typing import TYPE_CHECKING, Any

from .executions import executions
from .flaws import FLAWS, MALFORMATIONS
from .profile_recipes import profile_traces
from .recipes import Recipe, traces
from .values import criteria, invalid_items, items, malformed_verdicts, settings, verdicts

if TYPE_CHECKING:
    from .step_plans import PLAN_FAULTS, PlanCase, faulty_plans, sound_plans

__all__ = [
    "FLAWS",
    "MALFORMATIONS",
    "PLAN_FAULTS",
    "PlanCase",
    "Recipe",
    "criteria",
    "executions",
    "faulty_plans",
    "invalid_items",
    "items",
    "malformed_verdicts",
    "profile_traces",
    "settings",
    "sound_plans",
    "traces",
    "verdicts",
]


def __getattr__(name: str) -> Any:
    """The step plan strategies load on first use: `plangate conform` starts without them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import step_plans

    return getattr(step_plans, name)
