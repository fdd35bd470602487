"""Task Master's `tasks.json`, in which each tag is a graph of its own."""

from collections.abc import Iterator
from dataclasses import replace

from ..documents import PlacedValue
from .outline import Id, Outline, PlanTask, task_of


def task_master(root: PlacedValue) -> Iterator[Outline]:
    tags = [None] if isinstance(root["tasks"].value, list) else root.names()
    lists = {tag: (root if tag is None else root[tag])["tasks"] for tag in tags}
    if any(_is_its_own(item) for tasks in lists.values() for item in tasks.objects()):
        for tag, tasks in lists.items():
            found = [task for item in tasks.items() for task in _with_subtasks(item, None)]
            yield Outline("Task Master", found, tag=tag, waits_on_parts=True)


def _is_its_own(item: PlacedValue) -> bool:
    return item.has("title") and item.has("dependencies", "subtasks", "testStrategy")


def _with_subtasks(item: PlacedValue, parent: PlanTask | None) -> Iterator[PlanTask]:
    task = task_of(item, "dependencies")
    if parent:
        # Task Master takes every id without a dot for a sibling's, whether or not there is one.
        waits = [each if "." in str(each) else _within(parent, each) for each in task.waits_on]
        task = replace(task, id=_within(parent, task.id), waits_on=waits, part_of=[parent.pointer])
    for subtask in item["subtasks"].items():
        yield from _with_subtasks(subtask, task)
    yield task


def _within(parent: PlanTask, own: Id) -> str:
    return str(own) if str(own).startswith(f"{parent.id}.") else f"{parent.id}.{own}"
