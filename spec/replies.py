"""What an engine answers in protocol 1.

These are msgspec structs, not pydantic models: the whole state is decoded and compared after
every command, and that is most of what a run costs. Types here admit what a faulty engine may
say, such as a row with no actor, so that a rule can name the fault.
"""

from typing import Literal

from msgspec import Struct, field

from .lifecycle import PlanStatus, ProjectStatus, TaskStatus


class Part(Struct, frozen=True, gc=False):
    """Replies hold no cycles, so the garbage collector need not track them."""


class Hello(Part, frozen=True):
    protocol: int
    capabilities: tuple[str, ...]
    name: str = "engine"


class Item(Part, frozen=True):
    status: TaskStatus | None = None
    reason: str | None = None
    chosen: str | None = None


class Assembly(Part, frozen=True):
    status: TaskStatus


class Judgement(Part, frozen=True):
    open: bool


class StoredVerdict(Part, frozen=True):
    criterion: str | None = None
    outcome: str | None = None
    evidence: str | None = None


class JudgeReport(Part, frozen=True):
    seq: int
    attempt: int
    judgement: int
    verdicts: tuple[StoredVerdict, ...]


class Request(Part, frozen=True):
    open: bool
    reason: str | None
    granted: bool


class Decision(Part, frozen=True):
    open: bool
    reason: str | None


class Plan(Part, frozen=True):
    status: PlanStatus
    generation: int
    items: dict[str, Item]
    failure_reason: str | None = None
    assemblies: tuple[Assembly, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    reports: tuple[JudgeReport, ...] = ()
    requests: tuple[Request, ...] = ()
    decisions: tuple[Decision, ...] = ()
    notifications: int = 0


class Row(Part, frozen=True):
    seq: int
    entity: Literal["plan", "project"]
    to: str
    plan: int | None = None
    origin: str | None = field(default=None, name="from")
    actor: str | None = None


class Initiative(Part, frozen=True):
    project: ProjectStatus
    objective_done: bool
    plans: tuple[Plan, ...]
    ledger: tuple[Row, ...]


State = dict[str, Initiative]


class Reply(Part, frozen=True):
    accepted: bool
    state: State
