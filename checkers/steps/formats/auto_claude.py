"""Auto-Claude's `implementation_plan.json`: phases that wait on each other, and their subtasks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..documents import PlacedValue
from .outline import Outline, PlanTask, State, state_of, task_of

_SUBTASKS = ("subtasks", "chunks")
_PHASE_IDS = ("id", "phase", "phase_number", "phase_id")
_WAITS = ("depends_on", "dependencies")


def auto_claude(root: PlacedValue) -> Iterator[Outline]:
    phases = root["phases"]
    if not any(each.has(*_SUBTASKS) for each in (root, *phases.objects())):
        return
    ticked = [key for key in ("status", "planStatus") if state_of(root[key].value) == "done"]
    whole = [PlanTask("plan", (), (key,), "", "", state="done", group="plan") for key in ticked[:1]]
    parents = [each.pointer for each in whole]
    tasks = [replace(task, part_of=parents) for task in _subtasks(root)]
    inside = [(phase, _subtasks(phase)) for phase in phases.items()]
    taken = {task.id for _, subtasks in inside for task in subtasks}
    groups = [replace(_phase(*each), part_of=parents) for each in inside]
    # A phase may have both a name and a number, and its number may also be a subtask's.
    names = [f"#{group.id}" if group.id in taken else group.id for group in groups]
    meant = {
        phase[key].id(): name
        for key in reversed(_PHASE_IDS)
        for (phase, _), name in zip(inside, names, strict=True)
        if phase[key].value is not None
    }
    for group, name, (_, subtasks) in zip(groups, names, inside, strict=True):
        tasks += [replace(task, part_of=[group.pointer]) for task in subtasks]
        tasks.append(replace(group, id=name, waits_on=[meant.get(n, n) for n in group.waits_on]))
    yield Outline("Auto-Claude", [*tasks, *whole])


def _subtasks(holder: PlacedValue) -> list[PlanTask]:
    return [
        task_of(item, item.first_of(*_WAITS), item.first_of("id", "subtask_id"))
        for item in holder[holder.first_of(*_SUBTASKS)].items()
    ]


def _phase(item: PlacedValue, subtasks: Sequence[PlanTask]) -> PlanTask:
    phase = task_of(item, item.first_of(*_WAITS), item.first_of(*_PHASE_IDS, "name"))
    states = {task.state or "open" for task in subtasks}
    by_rank: tuple[State, ...] = ("open", "unclear", "done")
    summed: State = next((state for state in by_rank if state in states), "excused")
    if phase.state in ("done", "excused"):
        return replace(phase, group="phase")
    return replace(phase, state=summed, status="", group="phase")
