"""What the engine knows. Every value is frozen: a change makes a new initiative."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Self, TypeVar

from ...spec.commands import Verdict
from ...spec.lifecycle import PlanStatus, ProjectStatus, Stall, TaskStatus
from ...spec.profiles import Disposition, Stakes

T = TypeVar("T")
TaskKey = str | int  # a work item's id, or an assembly's position


class Refused(Exception):
    """The engine did not take the command, and nothing changed."""


@dataclass(frozen=True, slots=True)
class Work:
    id: str
    artifacts: tuple[str, ...]
    _: KW_ONLY
    parent: str | None = None
    stakes: Stakes = Stakes.NORMAL
    status: TaskStatus | None = None  # None until it has a task
    reason: str | None = None
    since: float | None = None  # when its worker was last heard from
    first_test_run: int = 0  # runs from before it was last reopened prove nothing

    @property
    def is_done(self) -> bool:
        return self.status == TaskStatus.COMPLETED


@dataclass(frozen=True, slots=True)
class Choice:
    """A decision item. (A `Decision` is the question that a stall puts to a person.)"""

    id: str
    options: tuple[str, ...]
    _: KW_ONLY
    parent: str | None = None
    stakes: Stakes = Stakes.NORMAL
    chosen: str | None = None

    @property
    def is_done(self) -> bool:
        return self.chosen is not None


Item = Work | Choice


@dataclass(frozen=True, slots=True)
class Assembly:
    round: int
    status: TaskStatus = TaskStatus.CREATED
    reason: str | None = None
    since: float | None = None
    dispatches: int = 1


@dataclass(frozen=True, slots=True)
class TestRun:
    task_id: str
    command: str
    passed: bool


@dataclass(frozen=True, slots=True)
class Judgement:
    round: int
    open: bool = True
    since: float | None = None
    turns: int = 0
    cost: float = 0


@dataclass(frozen=True, slots=True)
class JudgeReport:
    seq: int
    attempt: int
    round: int
    judgement: int
    verdicts: tuple[Verdict, ...]
    summary: str | None = None


@dataclass(frozen=True, slots=True)
class Request:
    reason: Stall
    granted: bool = False
    open: bool = True
    errored: bool = False
    since: float | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    reason: Stall
    open: bool = True


@dataclass(frozen=True, slots=True)
class Extension:
    """The question whether an item may grow beyond what was approved."""

    item: str
    open: bool = True
    approved: bool | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    items: tuple[Item, ...]
    generation: int
    status: PlanStatus = PlanStatus.PENDING_REVIEW
    failure_reason: str | None = None
    round: int = 0  # how often it has entered INTEGRATING
    assemblies: tuple[Assembly, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    reports: tuple[JudgeReport, ...] = ()
    requests: tuple[Request, ...] = ()
    decisions: tuple[Decision, ...] = ()
    notifications: int = 0
    extensions: tuple[Extension, ...] = ()
    disposition: Disposition | None = None  # the replan trigger's latest answer
    refusals: int = 0  # how often that was no

    def find(self, kind: type[T], item_id: str) -> tuple[int, T]:
        for position, item in enumerate(self.items):
            if item.id == item_id and isinstance(item, kind):
                return position, item
        raise Refused(f"the plan has no {kind.__name__} item {item_id!r}")


@dataclass(frozen=True, slots=True)
class Hop:
    """A row of the ledger. `plan` is None for the project's hops."""

    seq: int
    plan: int | None
    origin: str | None
    to: str
    actor: str


@dataclass(frozen=True, slots=True)
class Initiative:
    name: str
    criteria: tuple[str, ...]
    status: ProjectStatus = ProjectStatus.PLANNING
    plans: tuple[Plan, ...] = ()
    ledger: tuple[Hop, ...] = ()
    seq: int = 0  # of the latest hop or report
    revision: int = 0  # how often it has been saved
    objective: str = ""
    test_runs: tuple[TestRun, ...] = ()
    retro_captured: bool = False

    @property
    def plan(self) -> Plan:
        """The last plan, the only one that can be live."""
        return self.plans[-1]

    def with_plan(self, plan: Plan) -> Self:
        return replace(self, plans=(*self.plans[:-1], plan))

    def up_to(self, plan: int) -> Self:
        """For reading only: the initiative with that plan as its last."""
        at(self.plans, plan)
        return replace(self, plans=self.plans[: plan + 1])


def put(values: tuple[T, ...], position: int, value: T) -> tuple[T, ...]:
    return (*values[:position], value, *values[position + 1 :])


def at(values: tuple[T, ...], position: int) -> T:
    if not 0 <= position < len(values):
        raise Refused(f"there is nothing of that kind at position {position}")
    return values[position]
