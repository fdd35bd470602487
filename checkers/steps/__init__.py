"""Checks a model's step plan before its first statement runs. See docs/check.md."""

from .check import check_plan, feedback, footprints, parse_plan
from .diagram import plan_diagram
from .fix import add_missing_edges
from .world import World

__all__ = [
    "World",
    "add_missing_edges",
    "check_plan",
    "feedback",
    "footprints",
    "parse_plan",
    "plan_diagram",
]
