"""The names by which one process finds the journal and the sessions of another.

Stored journals depend on these staying as they are.
"""

import json
from pathlib import Path

from ....spec.steps import StepPlan
from ..history import short_hash
from ..ports import StepId


def plan_key(plan: StepPlan) -> str:
    """The same for plans that differ only in layout, order of steps and descriptions."""
    steps = (step.model_dump(exclude_defaults=True, exclude={"description"}) for step in plan.steps)
    return short_hash("\n".join(sorted(json.dumps(step, sort_keys=True) for step in steps)))


def default_journal(source: str | None, key: str, database: str) -> Path:
    """Beside the plan, wherever the command is run from, and one for each database."""
    plan = Path(source or key)
    if plan.is_symlink():
        plan = plan.resolve()
    return plan.parent / ".plangate" / "runs" / f"{plan.name}.{short_hash(database)[:8]}.jsonl"


def plan_tag(key: str) -> str:
    return f"plangate {key} "


def step_tag(key: str, step: StepId) -> str:
    return plan_tag(key) + short_hash(str(step))


def probe_tag(key: str) -> str:
    return plan_tag(key) + "probe"
