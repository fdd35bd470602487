"""The task state machine."""

from collections import deque
from dataclasses import dataclass
from enum import StrEnum, auto

from .errors import RefusedError


class TaskStatus(StrEnum):
    QUEUED = auto()
    CLAIMED = auto()
    RUNNING = auto()
    CHECKING = auto()
    NEEDS_INPUT = auto()
    NEEDS_LOGIN = auto()
    BLOCKED = auto()
    SUSPENDED = auto()
    INTERRUPTED = auto()
    DONE = auto()
    FAILED = auto()
    REJECTED = auto()
    CANCELLED = auto()


S = TaskStatus
WAITING = (S.NEEDS_INPUT, S.NEEDS_LOGIN, S.BLOCKED, S.SUSPENDED, S.INTERRUPTED)
DEAD = (S.FAILED, S.REJECTED, S.CANCELLED)
EDGES: dict[TaskStatus, tuple[TaskStatus, ...]] = {
    S.QUEUED: (S.CLAIMED, S.REJECTED),
    S.CLAIMED: (S.RUNNING, S.CANCELLED),
    S.RUNNING: (S.CHECKING, *WAITING, S.FAILED, S.CANCELLED),
    S.CHECKING: (S.DONE, S.RUNNING, S.CANCELLED),
    **dict.fromkeys(WAITING, (S.RUNNING, S.CANCELLED)),
    **dict.fromkeys((S.DONE, *DEAD), (S.QUEUED,)),
}
# Blocks that someone else is expected to lift.
ATTENDED = {"oracle_escalated", "reviewer_unstaffed", "red_team_unstaffed", "no_capable_agent"}


@dataclass
class Task:
    status: TaskStatus = S.QUEUED
    blocked_on: str | None = None

    @property
    def dead(self) -> bool:
        return self.status in DEAD

    @property
    def stuck(self) -> bool:
        if self.status is S.BLOCKED:
            return self.blocked_on not in ATTENDED
        return self.status in (S.SUSPENDED, S.INTERRUPTED)

    def move(self, to: TaskStatus, blocked_on: str | None = None) -> None:
        if to is not self.status and to not in EDGES[self.status]:
            raise RefusedError(f"a task cannot go from {self.status} to {to}")
        self.status = to
        self.blocked_on = blocked_on if to is S.BLOCKED else None

    def stop(self) -> None:
        """End the task, unless it has ended."""
        if self.status is not S.DONE and not self.dead:
            self.move(S.REJECTED if self.status is S.QUEUED else S.CANCELLED)


def route(task: Task | None, goal: TaskStatus) -> list[TaskStatus]:
    """The shortest run of legal moves to `goal`, which is always the last of them."""
    paths = deque([[task.status if task else S.QUEUED]])
    while (path := paths.popleft())[-1] is not goal:
        paths.extend([*path, step] for step in EDGES[path[-1]] if step not in path)
    return path[1:] or path
