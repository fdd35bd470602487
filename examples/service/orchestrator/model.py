"""The records that the store holds, and what can be read off them."""

from dataclasses import dataclass, field, fields
from enum import StrEnum, auto
from typing import Any, Self

from .tasks import Task, TaskStatus


class PlanStatus(StrEnum):
    DRAFT = auto()
    PENDING_REVIEW = auto()
    APPROVED = auto()
    DISPATCHING = auto()
    EXECUTING = auto()
    INTEGRATING = auto()
    EVALUATING = auto()
    COMPLETED = auto()
    REJECTED = auto()
    SUPERSEDED = auto()
    FAILED = auto()


class ProjectStatus(StrEnum):
    PLANNING = auto()
    ACTIVE = auto()
    INTEGRATING = auto()
    EVALUATING = auto()
    COMPLETED = auto()
    FAILED = auto()
    CANCELLED = auto()


class Stall(StrEnum):
    ALL_FAILED = auto()
    BLOCKED = auto()
    MIXED_DEAD = auto()
    INTEGRATION_FAILED = auto()
    EVALUATION_UNMET = auto()


P = PlanStatus
TAIL = (P.INTEGRATING, P.EVALUATING)
TERMINAL = (P.COMPLETED, P.REJECTED, P.SUPERSEDED, P.FAILED)
ITEM_STALLS = {Stall.ALL_FAILED, Stall.BLOCKED, Stall.MIXED_DEAD}


@dataclass(frozen=True)
class Settings:
    auto_replan: bool = True
    max_generations: int = 2
    max_attempts: int = 3

    @classmethod
    def parse(cls, config: dict[str, Any]) -> Self:
        return cls(**{each.name: config[each.name] for each in fields(cls) if each.name in config})


@dataclass
class Item:
    is_decision: bool
    task: Task | None = None
    chosen: str | None = None

    @property
    def done(self) -> bool:
        return self.task.status is TaskStatus.DONE if self.task else self.chosen is not None


@dataclass
class Assembly(Task):
    round: int = 0


@dataclass
class Judgement:
    round: int
    open: bool = True


@dataclass(frozen=True)
class Verdict:
    criterion: str
    outcome: str
    evidence: str


@dataclass(frozen=True)
class Report:
    seq: int
    attempt: int
    judgement: int
    verdicts: list[Verdict]


@dataclass
class Decision:
    reason: Stall
    open: bool = True


@dataclass
class PlannerRequest:
    reason: Stall
    granted: bool = False
    errored: bool = False
    open: bool = True


@dataclass(eq=False)
class Plan:
    project: str
    number: int
    generation: int
    items: dict[str, Item]
    status: PlanStatus = P.DRAFT
    failure_reason: str | None = None
    rounds: int = 0
    assemblies: list[Assembly] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    requests: list[PlannerRequest] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def live(self) -> bool:
        return self.status not in TERMINAL

    @property
    def round(self) -> int | None:
        return self.rounds if self.status in TAIL else None

    @property
    def assembly(self) -> Assembly | None:
        return next((each for each in self.assemblies if each.round == self.round), None)

    @property
    def passed(self) -> bool | None:
        """What this round's report says, if there is one."""
        for report in self.reports:
            if self.judgements[report.judgement].round == self.round:
                return all(verdict.outcome == "met" for verdict in report.verdicts)
        return None

    @property
    def stall(self) -> Stall | None:
        if self.status is P.EXECUTING:
            return self._item_stall()
        if self.assembly and self.assembly.dead:
            return Stall.INTEGRATION_FAILED
        return Stall.EVALUATION_UNMET if self.passed is False else None

    def stalled_on(self, reason: Stall) -> bool:
        """Whether a reason recorded earlier still holds."""
        return self.stall is reason or {self.stall, reason} <= ITEM_STALLS

    def _item_stall(self) -> Stall | None:
        left = [item.task for item in self.items.values() if not item.done]
        dead = sum(task.dead for task in left if task)
        stuck = sum(task.stuck for task in left if task)
        if not left or dead + stuck < len(left):
            return None
        if dead and stuck:
            return Stall.MIXED_DEAD
        return Stall.ALL_FAILED if dead else Stall.BLOCKED


@dataclass(frozen=True)
class Hop:
    """A ledger row, for a plan by its number or else for the project."""

    seq: int
    plan: int | None
    old: str | None
    new: str
    actor: str


@dataclass
class Project:
    name: str
    criteria: list[str]
    status: ProjectStatus = ProjectStatus.PLANNING
    objective_met: bool = False
    plans: list[Plan] = field(default_factory=list)
    ledger: list[Hop] = field(default_factory=list)
