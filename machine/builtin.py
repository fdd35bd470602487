"""The two machines of the lifecycle contract."""

from ..spec.lifecycle import (
    LIVE,
    PLAN_EDGES,
    PROJECT_EDGES,
    PROJECT_TERMINAL,
    PlanStatus,
    ProjectStatus,
)
from .model import Machine

PLAN = Machine.from_table(
    "plan",
    PLAN_EDGES,
    done=PlanStatus.COMPLETED.value,
    done_from=frozenset({PlanStatus.EVALUATING.value}),
    terminal=frozenset(status.value for status in PlanStatus if status not in LIVE),
)
PROJECT = Machine.from_table(
    "project",
    PROJECT_EDGES,
    done=ProjectStatus.COMPLETED.value,
    done_from=frozenset({ProjectStatus.EVALUATING.value}),
    terminal=frozenset(status.value for status in PROJECT_TERMINAL),
)
LIFECYCLE = {machine.name: machine for machine in (PLAN, PROJECT)}
