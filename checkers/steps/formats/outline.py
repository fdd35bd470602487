"""What every format is reduced to: tasks that wait on each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal
from unicodedata import normalize

from ....spec.steps import StepPlan
from ..documents import PlacedValue, Pointer

GRAPH_RULES = ("duplicate-step", "unknown-dependency", "dependency-cycle")

Id = int | str
# Nothing waits for an excused task: it is optional, cancelled or deferred.
State = Literal["done", "open", "excused", "unclear"]

_WORDS: dict[State, str] = {
    "done": "done completed complete closed finished",
    "open": "pending open todo inprogress review inreview blocked failed notstarted planned ready",
    "excused": "cancelled canceled deferred deleted skipped wontfix obsolete optional",
}
_STATES = {word: state for state, words in _WORDS.items() for word in words.split()}


@dataclass(frozen=True, slots=True)
class PlanTask:
    id: Id
    waits_on: Sequence[Id]
    pointer: Pointer
    waits_key: str  # the key under which its dependencies are written
    label: str
    tool: str | None = None
    state: State | None = None  # None if the file does not say
    status: str = ""  # the file's own word for that
    part_of: Sequence[Pointer] = ()
    dangling: Sequence[str] = ()  # its other links that lead nowhere, such as "blocks task 9"
    group: Literal["phase", "plan"] | None = None  # it only gathers tasks

    @property
    def is_ticked(self) -> bool:
        """Marked as done, though perhaps only to be rid of it."""
        return "done" in (self.state, state_of(self.status))


@dataclass(frozen=True, slots=True)
class Outline:
    """One graph of tasks. Only plangate's own format has a `plan`, and can answer every rule."""

    format: str
    tasks: Sequence[PlanTask]
    rules: Sequence[str] = (*GRAPH_RULES, "done-too-early")
    noun: Literal["step", "task"] = "task"
    plan: StepPlan | None = None
    tag: str | None = None
    read_keys: Sequence[str] = ()  # beside `waits_key`, those that its reader takes edges from
    waits_on_parts: bool = False  # so that nesting can close a cycle


def task_of(item: PlacedValue, waits_key: str, id_key: str = "id") -> PlanTask:
    """A task as the formats in JSON write it."""
    if item[id_key].value is None:
        raise item.error(f"a task is an object with an {id_key!r}")
    title = item[item.first_of("title", "subject", "name", "description")].value
    own, waits, status = item[id_key].id(), item[waits_key].ids(), item["status"].value
    task = PlanTask(own, waits, item.pointer, waits_key, str(title or ""))
    if status is None:
        return task
    state = state_of(status)
    is_optional = item["optional"].value is True and state != "done"
    return replace(task, state="excused" if is_optional else state, status=str(status))


def state_of(status: object) -> State:
    return _STATES.get(re.sub(r"[\W_]", "", normalize("NFKC", str(status)).lower()), "unclear")
