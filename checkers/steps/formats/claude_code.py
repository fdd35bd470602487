"""Claude Code's tasks: a folder with a file for each, or one file that lists them."""

from collections.abc import Iterator
from dataclasses import replace

from ..documents import PlacedValue
from .outline import Id, Outline, task_of


def claude_code(root: PlacedValue) -> Iterator[Outline]:
    if _is_its_own(root):
        raise root.error("this is one task of Claude Code's; give the folder that holds them all")
    listed = root["tasks"] if root.has("tasks") else root
    if not any(map(_is_its_own, listed.objects())):
        return
    items = listed.items()
    tasks = [task_of(item, "blockedBy") for item in items]
    # An edge is stored at both of its ends, and either is enough.
    blockers: dict[Id, list[Id]] = {task.id: [] for task in tasks}
    for at, (task, item) in enumerate(zip(tasks, items, strict=True)):
        blocked = item["blocks"].ids()
        for other in blockers.keys() & blocked:
            blockers[other].append(task.id)
        lost = [f"blocks task {other}" for other in blocked if other not in blockers]
        tasks[at] = replace(task, dangling=lost)
    tasks = [replace(task, waits_on=[*task.waits_on, *blockers[task.id]]) for task in tasks]
    yield Outline("Claude Code", tasks, read_keys=["blocks"])


def _is_its_own(item: PlacedValue) -> bool:
    return item.has("subject") and item.has("status", "blockedBy", "blocks", "activeForm")
