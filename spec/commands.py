"""The commands of protocol 1. They travel as plain dicts; these models say which are in form."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, TypeAdapter

from .lifecycle import Collaborator, TaskStatus
from .profiles import Profile

PROTOCOL = 1

Json = dict[str, Any]
Command = Json


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


def optional(default: object = None) -> Any:
    """A field that is not sent while it has its default."""
    return Field(default, exclude_if=lambda value: value == default)


class Settings(Message):
    auto_replan: bool = True
    max_generations: NonNegativeInt = 2
    max_attempts: PositiveInt = 3


DEFAULT_SETTINGS = {name: field.default for name, field in Settings.model_fields.items()}


class WorkItem(Message):
    id: str
    kind: Literal["work"] = "work"
    artifacts: tuple[str, ...] = ()


class DecisionItem(Message):
    id: str
    kind: Literal["decision"] = "decision"
    options: tuple[str, ...] = ()


class Verdict(Message):
    """The judge's word on one criterion. Whether it is well formed is for the engine to say."""

    criterion: str
    outcome: str
    evidence: str


Items = tuple[Annotated[WorkItem | DecisionItem, Field(discriminator="kind")], ...]


class Bare(Message):
    op: Literal["hello", "recompute", "restart"]


class Reset(Message):
    op: Literal["reset"]
    settings: Settings = Field(default_factory=Settings)
    wired: tuple[Collaborator, ...]
    profiles: tuple[Profile, ...] = optional(())


class Set(Message):
    op: Literal["set"]
    settings: Settings


class Wire(Message):
    op: Literal["wire"]
    collaborator: Collaborator


class Submit(Message):
    op: Literal["submit"]
    initiative: str
    criteria: tuple[str, ...]
    items: Items


class Cancel(Message):
    op: Literal["cancel"]
    initiative: str


class ToPlan(Message):
    op: str
    initiative: str
    plan: NonNegativeInt


class Review(ToPlan):
    op: Literal["review"]
    approve: bool
    dispatch: Literal["raised", "unsuccessful"] | None = optional()


class Task(ToPlan):
    op: Literal["task"]
    item: str
    status: TaskStatus
    reason: str | None = optional()


class Choose(ToPlan):
    op: Literal["choose"]
    item: str
    option: str


class Assemble(ToPlan):
    op: Literal["assembly"]
    assembly: NonNegativeInt
    status: TaskStatus


class Judge(ToPlan):
    op: Literal["verdict"]
    judgement: NonNegativeInt
    verdicts: tuple[Verdict, ...]
    fault: Literal["report_write", "completion_write"] | None = optional()


class JudgeError(ToPlan):
    op: Literal["judge_error"]
    judgement: NonNegativeInt


class Planner(ToPlan):
    op: Literal["planner"]
    request: NonNegativeInt
    items: Items | None


class AnswerDecision(ToPlan):
    op: Literal["answer"]
    decision: NonNegativeInt
    approve: bool


class Replan(ToPlan):
    op: Literal["replan"]
    items: Items


class Force(ToPlan):
    op: Literal["force"]
    status: Literal["FAILED", "COMPLETED"]


def normaliser(commands: Any, *, exclude_defaults: bool = False) -> Callable[[object], Command]:
    """Gives a function from any of these commands to its form as sent, or to a ValidationError."""
    adapter: TypeAdapter[BaseModel] = TypeAdapter(
        Annotated[commands, Field(discriminator="op")], config=ConfigDict(defer_build=True)
    )
    return lambda command: adapter.validate_python(command).model_dump(
        mode="json", exclude_defaults=exclude_defaults
    )


# Profiles add no field to these.
FixedSetup = Bare | Set | Wire | Cancel
FixedEvent = Review | Task | Choose | Assemble | Judge | JudgeError | AnswerDecision | Force

# Defaults are filled in, and unknown fields left out.
normalised = normaliser(Reset | Submit | Planner | Replan | FixedSetup | FixedEvent)

OPTIONAL_FIELDS = {"review": ("dispatch",), "task": ("reason",), "verdict": ("fault",)}

# The ops of profiles that name exactly one of several things. The others are left out.
_TASKS = ("item", "assembly")
SUBJECTS = {
    "hand_in": _TASKS,
    "test_run": _TASKS,
    "heartbeat": _TASKS,
    "age": (*_TASKS, "judgement", "request"),
}

# For each op that names a position: its field, and the plan's list that it counts in.
POSITIONS = {
    "assembly": ("assembly", "assemblies"),
    "verdict": ("judgement", "judgements"),
    "judge_error": ("judgement", "judgements"),
    "planner": ("request", "requests"),
    "answer": ("decision", "decisions"),
}
