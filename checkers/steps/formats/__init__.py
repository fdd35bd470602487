"""Recognises a plan's format by what only that format has."""

from ....spec.errors import CannotCheck, did_you_mean
from ....spec.steps import MOST_STEPS, SQL_TOOL
from ..documents import PlacedValue
from .auto_claude import auto_claude
from .beads import beads
from .calls import call_lists, calls, references
from .checklists import kiro, spec_kit
from .claude_code import claude_code
from .outline import Outline
from .own import is_own_step, outline_of, validated
from .task_master import task_master

__all__ = ["outline_of", "outlines", "references"]

_READERS = (spec_kit, kiro, task_master, claude_code, beads, auto_claude)


def outlines(root: PlacedValue) -> list[Outline]:
    name = root.document.name
    if any(map(is_own_step, root["steps"].objects())):
        return [outline_of(validated(root))]
    _refuse_misplaced_steps(root)
    fitting = [found for reader in _READERS if (found := list(reader(root)))]
    if not fitting or not isinstance(root.value, list):  # a task's words may look like a reference
        fitting += [[outline] for outline in calls(root)]
    pointers = (task.pointer for found in fitting for task in found[0].tasks[:1])
    if root["steps"].value and not any(pointer[0] == "steps" for pointer in pointers):
        return [outline_of(validated(root))]
    if len(fitting) > 1:
        one, other = (found[0].format for found in fitting[:2])
        both = "holds two plans" if one == other else f"fits both the {one} and {other} formats"
        raise CannotCheck(f"{name}: {both}, so it could be misread; keep one")
    if not fitting:
        raise _no_format(root)
    count = sum(len(outline.tasks) for outline in fitting[0])
    if not 0 < count <= MOST_STEPS:
        problem = f"more steps than the limit of {MOST_STEPS:,}" if count else "the plan is empty"
        raise CannotCheck(f"{name}: {problem}")
    return [outline for outline in fitting[0] if outline.tasks]


def _refuse_misplaced_steps(root: PlacedValue) -> None:
    """Read as another format, most rules would not see them."""
    for listed in (root, *(root[key] for key in root.names())):
        for item in (*listed.objects(), *listed["tasks"].objects()):
            if item["tool"].value == SQL_TOOL or (item.has("tool") and item.has("effect")):
                raise listed.error("these are plangate's steps, which stand under the key 'steps'")
    for listed, _ in call_lists(root):
        plans = [item for item in listed.objects() if _is_a_plan(item)]
        if plans:
            raise plans[0].error("this is a list of plans; give each alone, in a file of its own")


def _is_a_plan(item: PlacedValue) -> bool:
    is_step = item.has("tool", "arguments", "args", "status")
    return not is_step and any([*call_lists(item), *item["tasks"].objects()])


def _no_format(root: PlacedValue) -> CannotCheck:
    if root.document.is_checklist:
        problem = "this Markdown checklist has neither Spec Kit's ids (T001) nor Kiro's (1., 1.1)"
        return root.error(problem)
    lists = [root["steps"], root["tasks"], *(root[key]["tasks"] for key in root.names())]
    is_blank = root.has("steps") or any(each.value == [] for each in lists)
    if not root.value or (is_blank and not any(each.value for each in lists)):
        return CannotCheck(f"{root.document.name}: the plan is empty")
    near = next((key for key in root.names() if did_you_mean(str(key), ["steps"])), None)
    hint = f", not {near!r}" if near else ""
    return root.error(
        f"this fits no known format: a plan is an object with 'steps'{hint}, and a task file is "
        "that of Task Master, Claude Code, beads, Auto-Claude, Spec Kit or Kiro"
    )
