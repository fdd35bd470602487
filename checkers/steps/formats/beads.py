"""The `issues.jsonl` of beads."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..documents import PlacedValue, Pointer
from .outline import Id, Outline, PlanTask, State, task_of

# Trackers add types of their own. The rest, such as `related`, order nothing.
_WAITS = re.compile(r"block|wait|depend|require|needs|after")
_NESTS = re.compile(r"parent|child")
_ABANDONED = re.compile(
    r"\W*(closed?\W+(as )?)?(won.?t.?(do|fix)|duplicate( of|\W*$|:)|superseded|obsolete"
    r"|cancell?ed|deferred|abandoned|(not|no longer) (needed|planned|relevant))",
    re.IGNORECASE,
)
_EXCUSED = ("deferred", "pinned", "tombstone")


def beads(root: PlacedValue) -> Iterator[Outline]:
    if not (_is_its_own(root) or any(map(_is_its_own, root.objects()))):
        return
    records = [root] if _is_its_own(root) else root.items()
    issues = [each for each in records if each["_type"].value in (None, "issue")]
    # Its dependencies are objects, which `_linked` reads.
    tasks = [task_of(issue, "") for issue in issues]
    pointers = {task.id: task.pointer for task in tasks}
    yield Outline("beads", [_linked(*pair, pointers) for pair in zip(tasks, issues, strict=True)])


def _is_its_own(item: PlacedValue) -> bool:
    links = item["dependencies"].objects()
    return item.has("issue_type") or any(link.has("depends_on_id") for link in links)


def _linked(task: PlanTask, issue: PlacedValue, pointers: Mapping[Id, Pointer]) -> PlanTask:
    waits, parents = [], []
    for link in issue["dependencies"].items():
        if not link.has("depends_on_id"):
            raise link.error("a dependency is an object with a 'depends_on_id'")
        kind, other = str(link["type"].value or "blocks").lower(), link["depends_on_id"].id()
        if _NESTS.search(kind):
            parents.append(other)
        elif _WAITS.search(kind) and not str(other).startswith("external:"):
            waits.append(other)
    return replace(
        task,
        waits_on=waits,
        waits_key="dependencies",
        state=_state(task, str(issue["close_reason"].value)),
        part_of=[pointers[each] for each in parents if each in pointers],
        dangling=[f"is part of task {each}" for each in parents if each not in pointers],
    )


def _state(task: PlanTask, close_reason: str) -> State:
    """A status that is missing, or the tracker's own, is an open one."""
    if task.state == "done":
        return "excused" if _ABANDONED.match(close_reason) else "done"
    return "excused" if task.state == "excused" or task.status in _EXCUSED else "open"
