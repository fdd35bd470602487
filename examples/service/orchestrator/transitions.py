"""The plan state machine. Every change of a plan's status goes through `move`."""

from .errors import RefusedError
from .model import Plan, ProjectStatus
from .model import PlanStatus as P
from .store import Store

EXITS = (P.SUPERSEDED, P.FAILED)
EDGES = {
    P.DRAFT: (P.PENDING_REVIEW, *EXITS),
    P.PENDING_REVIEW: (P.APPROVED, P.REJECTED, *EXITS),
    P.APPROVED: (P.DISPATCHING, *EXITS),
    P.DISPATCHING: (P.EXECUTING, *EXITS),
    P.EXECUTING: (P.INTEGRATING, *EXITS),
    P.INTEGRATING: (P.EVALUATING, P.EXECUTING, *EXITS),
    P.EVALUATING: (P.COMPLETED, P.EXECUTING, *EXITS),
}
PROJECT_FOLLOWS = {
    P.APPROVED: ProjectStatus.ACTIVE,
    P.EXECUTING: ProjectStatus.ACTIVE,
    P.INTEGRATING: ProjectStatus.INTEGRATING,
    P.EVALUATING: ProjectStatus.EVALUATING,
    P.COMPLETED: ProjectStatus.COMPLETED,
    P.FAILED: ProjectStatus.FAILED,
}


def move(store: Store, plan: Plan, to: P, actor: str, reason: str | None = None) -> None:
    if to not in EDGES.get(plan.status, ()):
        raise RefusedError(f"a plan cannot go from {plan.status} to {to}")
    if to is P.COMPLETED and actor != "evaluate":
        raise RefusedError("only the evaluate stage completes a plan")
    store.write_plan_status(plan, to, actor)
    if to is P.FAILED:
        plan.failure_reason = reason
    if to is P.INTEGRATING:
        plan.rounds += 1

    project = store.projects[plan.project]
    project.objective_met = to is P.COMPLETED
    if (follows := PROJECT_FOLLOWS.get(to, project.status)) is not project.status:
        store.write_project_status(project, follows, "rollup")
