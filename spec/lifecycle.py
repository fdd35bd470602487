"""The states and edges of the lifecycle contract."""

from collections.abc import Collection
from enum import StrEnum


class PlanStatus(StrEnum):
    PENDING_REVIEW = "PENDING_REVIEW"
    EXECUTING = "EXECUTING"
    INTEGRATING = "INTEGRATING"
    EVALUATING = "EVALUATING"
    COMPLETED = "COMPLETED"
    REJECTED = "REJECTED"
    SUPERSEDED = "SUPERSEDED"
    FAILED = "FAILED"


class ProjectStatus(StrEnum):
    PLANNING = "PLANNING"
    ACTIVE = "ACTIVE"
    INTEGRATING = "INTEGRATING"
    EVALUATING = "EVALUATING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


class TaskStatus(StrEnum):
    CREATED = "CREATED"
    ASSIGNED = "ASSIGNED"
    IN_PROGRESS = "IN_PROGRESS"
    IN_REVIEW = "IN_REVIEW"
    AWAITING_INPUT = "AWAITING_INPUT"
    AUTH_REQUIRED = "AUTH_REQUIRED"
    BLOCKED = "BLOCKED"
    SUSPENDED = "SUSPENDED"
    INTERRUPTED = "INTERRUPTED"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    REJECTED = "REJECTED"
    CANCELLED = "CANCELLED"


class Stall(StrEnum):
    ALL_FAILED = "all_failed"
    BLOCKED = "blocked"
    MIXED_DEAD = "mixed_dead"
    INTEGRATION_FAILED = "integration_failed"
    EVALUATION_UNMET = "evaluation_unmet"


class Collaborator(StrEnum):
    INTEGRATE = "integrate"
    EVALUATE = "evaluate"
    REPLAN = "replan"
    ESCALATION = "escalation"


class Capability(StrEnum):
    LIFECYCLE = "lifecycle"
    DECISION_ITEMS = "decision-items"
    REGRESSION = "regression"
    REVIVAL = "revival"
    AUTO_REPLAN = "auto-replan"
    ESCALATION = "escalation"
    DEGRADED = "degraded"
    SETTINGS = "settings"
    STORAGE_FAULTS = "storage-faults"
    RESTART = "restart"


_PLAN_EXITS = {PlanStatus.SUPERSEDED, PlanStatus.FAILED}
PLAN_EDGES: dict[PlanStatus, set[PlanStatus]] = {
    PlanStatus.PENDING_REVIEW: {PlanStatus.EXECUTING, PlanStatus.REJECTED, *_PLAN_EXITS},
    PlanStatus.EXECUTING: {PlanStatus.INTEGRATING, *_PLAN_EXITS},
    PlanStatus.INTEGRATING: {PlanStatus.EVALUATING, PlanStatus.EXECUTING, *_PLAN_EXITS},
    PlanStatus.EVALUATING: {PlanStatus.COMPLETED, PlanStatus.EXECUTING, *_PLAN_EXITS},
    PlanStatus.COMPLETED: set(),
    PlanStatus.REJECTED: set(),
    PlanStatus.SUPERSEDED: set(),
    PlanStatus.FAILED: set(),
}

_PROJECT_EXITS = {ProjectStatus.FAILED, ProjectStatus.CANCELLED}
PROJECT_EDGES: dict[ProjectStatus, set[ProjectStatus]] = {
    ProjectStatus.PLANNING: {ProjectStatus.ACTIVE, *_PROJECT_EXITS},
    ProjectStatus.ACTIVE: {ProjectStatus.INTEGRATING, *_PROJECT_EXITS},
    ProjectStatus.INTEGRATING: {ProjectStatus.EVALUATING, ProjectStatus.ACTIVE, *_PROJECT_EXITS},
    ProjectStatus.EVALUATING: {ProjectStatus.COMPLETED, ProjectStatus.ACTIVE, *_PROJECT_EXITS},
    ProjectStatus.FAILED: {ProjectStatus.CANCELLED},
    ProjectStatus.COMPLETED: set(),
    ProjectStatus.CANCELLED: set(),
}

# The project's status while its last plan has a given one. The others leave it where it is.
PROJECT_FOLLOWS = {
    PlanStatus.EXECUTING: ProjectStatus.ACTIVE,
    PlanStatus.INTEGRATING: ProjectStatus.INTEGRATING,
    PlanStatus.EVALUATING: ProjectStatus.EVALUATING,
    PlanStatus.COMPLETED: ProjectStatus.COMPLETED,
    PlanStatus.FAILED: ProjectStatus.FAILED,
}

TAIL = frozenset({PlanStatus.INTEGRATING, PlanStatus.EVALUATING})
RUNNING = TAIL | {PlanStatus.EXECUTING}
LIVE = RUNNING | {PlanStatus.PENDING_REVIEW}
ABANDONED = frozenset(_PLAN_EXITS)
PROJECT_TERMINAL = frozenset({ProjectStatus.COMPLETED, ProjectStatus.CANCELLED})

TASK_LIVE = frozenset(
    {
        TaskStatus.CREATED,
        TaskStatus.ASSIGNED,
        TaskStatus.IN_PROGRESS,
        TaskStatus.IN_REVIEW,
        TaskStatus.AWAITING_INPUT,
        TaskStatus.AUTH_REQUIRED,
    }
)
TASK_FAILED = frozenset({TaskStatus.FAILED, TaskStatus.REJECTED, TaskStatus.CANCELLED})
TASK_FINISHED = TASK_FAILED | {TaskStatus.COMPLETED}

# A task BLOCKED for one of these waits on someone who will come, so it is live.
LIVE_BLOCKS = ("oracle_escalated", "reviewer_unstaffed", "red_team_unstaffed", "no_capable_agent")

ITEM_STALLS = frozenset({Stall.ALL_FAILED, Stall.BLOCKED, Stall.MIXED_DEAD})
OUTCOMES = ("met", "partial", "unmet")
COMPLETING_ACTOR = "evaluate"

# The capability that an engine declares in order to have each collaborator.
COLLABORATOR_NEEDS = {
    Collaborator.INTEGRATE: Capability.LIFECYCLE,
    Collaborator.EVALUATE: Capability.LIFECYCLE,
    Collaborator.REPLAN: Capability.AUTO_REPLAN,
    Collaborator.ESCALATION: Capability.ESCALATION,
}


def collaborators_of(capabilities: Collection[str]) -> list[str]:
    return [each.value for each, needs in COLLABORATOR_NEEDS.items() if needs in capabilities]
