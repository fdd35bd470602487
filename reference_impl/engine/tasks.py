"""The task of a work item or of an assembly: finding it, and changing its status."""

from dataclasses import replace

from ...spec.lifecycle import RUNNING, TASK_FINISHED, TaskStatus
from . import trees
from .model import Assembly, Initiative, Plan, Refused, TaskKey, TestRun, Work, at, put


def find(plan: Plan, key: TaskKey) -> Work | Assembly:
    return at(plan.assemblies, key) if isinstance(key, int) else plan.find(Work, key)[1]


def unfinished(plan: Plan, key: TaskKey) -> Work | Assembly:
    task = find(plan, key)
    if plan.status not in RUNNING:
        raise Refused(f"a {plan.status} plan takes no work")
    if task.status in TASK_FINISHED:
        raise Refused(f"that task is already {task.status}")
    return task


def task_id(initiative: Initiative, task: Work | Assembly) -> str:
    """Derived, so that two writers who make one task agree on it."""
    kind = f"item/{task.id}" if isinstance(task, Work) else f"assembly/{task.round}"
    return f"{initiative.name}/{len(initiative.plans) - 1}/{kind}"


def set_status(
    initiative: Initiative, key: TaskKey, status: TaskStatus, reason: str | None = None
) -> Initiative:
    """Only the gate may pass COMPLETED to this, unless the engine runs without one."""
    plan = initiative.plan
    if isinstance(key, int):
        unfinished(plan, key)  # every assembly of an ended round has finished
        assembly = replace(plan.assemblies[key], status=status, reason=reason, since=None)
        return initiative.with_plan(replace(plan, assemblies=put(plan.assemblies, key, assembly)))
    position, item = plan.find(Work, key)
    if plan.status not in RUNNING:
        raise Refused(f"a {plan.status} plan takes no work")
    if status == TaskStatus.COMPLETED:
        trees.require_parts_done(plan, item)
    elif item.parent is not None:
        initiative = _reopen_parent(initiative, item.parent)
        plan = initiative.plan
    if item.status in TASK_FINISHED and status != item.status:
        item = replace(item, first_test_run=len(initiative.test_runs))
    item = replace(item, status=status, reason=reason, since=None)
    return initiative.with_plan(replace(plan, items=put(plan.items, position, item)))


def record_test_run(initiative: Initiative, key: TaskKey, command: str, passed: bool) -> Initiative:
    run = TestRun(task_id(initiative, unfinished(initiative.plan, key)), command, passed)
    return replace(initiative, test_runs=(*initiative.test_runs, run))


def _reopen_parent(initiative: Initiative, parent: str) -> Initiative:
    """What was assembled from a part that is no longer done must be assembled again."""
    if find(initiative.plan, parent).status != TaskStatus.COMPLETED:
        return initiative
    return set_status(initiative, parent, TaskStatus.CREATED)
