"""What the engine knows. Every value is frozen: a change makes a new initiative."""

from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from ..spec.commands import Settings, Verdict
from ..spec.lifecycle import Collaborator, PlanStatus, ProjectStatus, Stall, TaskStatus

T = TypeVar("T")


class Refused(Exception):
    """The engine did not take the command, and nothing changed."""


@dataclass(frozen=True, slots=True)
class Policy:
    """What the deployment allows and has attached."""

    settings: Settings = field(default_factory=Settings)
    wired: frozenset[Collaborator] = frozenset(Collaborator)


@dataclass(frozen=True, slots=True)
class Work:
    id: str
    artifacts: tuple[str, ...]
    status: TaskStatus | None = None  # None until it has a task
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Choice:
    """A decision item. (A `Decision` is the question that a stall puts to a person.)"""

    id: str
    options: tuple[str, ...]
    chosen: str | None = None


Item = Work | Choice


@dataclass(frozen=True, slots=True)
class Assembly:
    round: int
    status: TaskStatus = TaskStatus.CREATED


@dataclass(frozen=True, slots=True)
class Judgement:
    round: int
    open: bool = True


@dataclass(frozen=True, slots=True)
class Report:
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


@dataclass(frozen=True, slots=True)
class Decision:
    reason: Stall
    open: bool = True


@dataclass(frozen=True, slots=True)
class Plan:
    items: tuple[Item, ...]
    generation: int
    status: PlanStatus = PlanStatus.PENDING_REVIEW
    failure_reason: str | None = None
    round: int = 0  # how often it has entered INTEGRATING
    assemblies: tuple[Assembly, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    reports: tuple[Report, ...] = ()
    requests: tuple[Request, ...] = ()
    decisions: tuple[Decision, ...] = ()
    notifications: int = 0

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

    @property
    def plan(self) -> Plan:
        """The last plan, the only one that can be live."""
        return self.plans[-1]

    def with_plan(self, plan: Plan) -> Self:
        return replace(self, plans=(*self.plans[:-1], plan))


def put(values: tuple[T, ...], position: int, value: T) -> tuple[T, ...]:
    return (*values[:position], value, *values[position + 1 :])


def at(values: tuple[T, ...], position: int) -> T:
    if not 0 <= position < len(values):
        raise Refused(f"the plan has nothing of that kind at position {position}")
    return values[position]
