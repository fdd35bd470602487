"""The commands that profiles add to protocol 1, and the fields that they add to its own."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from . import commands
from .commands import FixedEvent, FixedSetup, Message, ToPlan, normaliser, optional
from .profiles import Stakes, Subsystem


def is_plain_path(path: str) -> bool:
    """Whether a path is relative and only goes down."""
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def _plain(path: str) -> str:
    if not is_plain_path(path):
        raise ValueError("must be a relative path with no . or .. in it")
    return path


class WorkItem(commands.WorkItem):
    parent: str | None = optional()
    stakes: Stakes | None = optional()


class DecisionItem(commands.DecisionItem):
    parent: str | None = optional()
    stakes: Stakes | None = optional()


Items = tuple[Annotated[WorkItem | DecisionItem, Field(discriminator="kind")], ...]
PlainPath = Annotated[str, AfterValidator(_plain)]


class File(Message):
    """A text, or a link to another place. Both paths start at the folder of all workspaces."""

    path: PlainPath
    text: str | None = optional()
    link: PlainPath | None = optional()

    @model_validator(mode="after")
    def _is_one_thing_in_a_workspace(self) -> Self:
        if (self.text is None) == (self.link is None) or "/" not in self.path:
            raise ValueError("a file lies in a workspace, and has either a text or a link")
        return self


class Reset(commands.Reset):
    files: tuple[File, ...] = optional(())

    @model_validator(mode="after")
    def _files_lie_apart(self) -> Self:
        paths = sorted(f"{file.path}/" for file in self.files)
        if any(map(str.startswith, paths[1:], paths)):
            raise ValueError("no file may lie at or under another")
        return self


class Submit(commands.Submit):
    items: Items
    objective: str | None = optional()


class Planner(commands.Planner):
    items: Items | None


class Replan(commands.Replan):
    items: Items


class _ToTask(ToPlan):
    item: str | None = optional()
    assembly: NonNegativeInt | None = optional()


class Test(Message):
    command: str
    passed: bool


class TestRun(Test, _ToTask):
    op: Literal["test_run"]


class HandIn(_ToTask):
    op: Literal["hand_in"]
    author: str
    reviewer: str | None
    tool_calls: NonNegativeInt
    tests: tuple[Test, ...] = ()
    missing: NonNegativeInt | None = None


class Heartbeat(_ToTask):
    op: Literal["heartbeat"]


class Age(_ToTask):
    op: Literal["age"]
    judgement: NonNegativeInt | None = optional()
    request: NonNegativeInt | None = optional()
    seconds: NonNegativeInt


class JudgeTool(ToPlan):
    op: Literal["judge_tool"]
    judgement: NonNegativeInt
    tool: Literal["read", "list", "write", "delete"]
    path: str
    absolute: bool = False
    cost: float = Field(0, ge=0, allow_inf_nan=False)


class PlannerAvailable(Message):
    op: Literal["planner_available"]
    available: bool


class Attach(Message):
    op: Literal["attach"]
    subsystem: Subsystem
    memory: str | None = None


class Extend(ToPlan):
    op: Literal["extend"]
    item: str


class AnswerExtension(ToPlan):
    op: Literal["answer_extension"]
    item: str
    approve: bool


_Extended = Reset | Submit | Planner | Replan
_Added = TestRun | HandIn | Heartbeat | Age | JudgeTool | PlannerAvailable | Attach | Extend
normalised = normaliser(_Extended | _Added | AnswerExtension | FixedSetup | FixedEvent)
