"""Hypothesis strategies for the lifecycle and executor protocols. See docs/strategies.md."""

from .executions import executions
from .flaws import FLAWS, MALFORMATIONS
from .profile_recipes import profile_traces
from .recipes import Recipe, traces
from .values import criteria, invalid_items, items, malformed_verdicts, settings, verdicts

__all__ = [
    "FLAWS",
    "MALFORMATIONS",
    "Recipe",
    "criteria",
    "executions",
    "invalid_items",
    "items",
    "malformed_verdicts",
    "profile_traces",
    "settings",
    "traces",
    "verdicts",
]
