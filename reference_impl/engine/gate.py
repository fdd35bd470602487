"""The review gate: the one way for a task to become COMPLETED."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...spec.lifecycle import TaskStatus
from ...spec.profiles import Profile
from . import tasks, trees
from .model import Assembly, Initiative, Refused, TaskKey, Work
from .policy import Policy


@dataclass(frozen=True, slots=True)
class WorkerRun:
    """What is known of a worker's run when it is handed in."""

    author: str
    reviewer: str | None  # who approved it
    tool_calls: int
    missing: Sequence[str]  # the artifacts of its brief that are not in the workspace


def report_status(
    initiative: Initiative, key: TaskKey, status: TaskStatus, reason: str | None, policy: Policy
) -> Initiative:
    """An ordinary writer's word on a task."""
    if status == TaskStatus.COMPLETED and Profile.REVIEW_GATE in policy.profiles:
        raise Refused("only the review gate completes a task: use hand_in")
    return tasks.set_status(initiative, key, status, reason)


def hand_in(initiative: Initiative, key: TaskKey, run: WorkerRun) -> Initiative:
    task = tasks.unfinished(initiative.plan, key)
    if isinstance(task, Work):
        trees.require_parts_done(initiative.plan, task)
    if faults := "; ".join(_faults(initiative, task, run)):
        return tasks.set_status(initiative, key, TaskStatus.REJECTED, faults)
    if _person(run.reviewer) in ("", _person(run.author)):
        # The work may be sound, so it waits for a reviewer and is not thrown away.
        return tasks.set_status(initiative, key, TaskStatus.BLOCKED, "reviewer_unstaffed")
    return tasks.set_status(initiative, key, TaskStatus.COMPLETED)


def _faults(initiative: Initiative, task: Work | Assembly, run: WorkerRun) -> Iterator[str]:
    for path in run.missing:
        yield f"{path} is missing"
    if run.tool_calls < 1:
        yield "the run made no tool call"
    # Each command's newest run counts, so a passing linter cannot cover for failing tests.
    own = tasks.task_id(initiative, task)
    recorded = initiative.test_runs[task.first_test_run if isinstance(task, Work) else 0 :]
    newest = {each.command: each.passed for each in recorded if each.task_id == own}
    if not newest:
        yield "no test run is recorded"
    for command, passed in newest.items():
        if not passed:
            yield f"{command} failed"


def _person(name: str | None) -> str:
    return (name or "").strip().casefold()
