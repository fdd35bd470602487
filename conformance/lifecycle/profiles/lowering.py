"""Says what a command comes to in protocol 1, so that its 32 rules go on judging under profiles.

Where a profile decides the outcome, as the gate does, the outcome that the engine shows is used.
Whether that was the right one is for the profile's own rules to say.
"""

from msgspec.structs import replace

from ....spec.commands import Command
from ....spec.lifecycle import ABANDONED, LIVE, TaskStatus
from ....spec.profiles import LEASED, Profile
from ....spec.replies import Item, State
from .scene import NOTHING_SHOWN, Scene
from .sendable import OPS
from .timers import limit_of

IDLE = {"op": "recompute"}  # changes nothing in `state`


def lowered(scene: Scene) -> Command:
    command, op = scene.command, scene.op
    if op in ("task", "assembly"):
        if is_barred(scene):
            return command if scene.completes_task else IDLE
        return _as_shown(scene) if is_interrupted_assembly(scene) and scene.accepted else command
    if op == "hand_in" and scene.plan_runs and scene.task_after != scene.task_before:
        return _as_shown(scene)
    if op in ("age", "judge_tool") and scene.gave_up and (op != "age" or limit_of(scene)):
        return _given_up(scene)
    if op == "planner_available":
        return {"op": "set", "settings": scene.history.settings}
    return IDLE if op in OPS else command


def due_acceptance(scene: Scene) -> bool | None:
    """For a command that protocol 1 does not settle. None if either will do."""
    match scene.op:
        case "task" | "assembly":
            return None if scene.task_before.status == "COMPLETED" else False
        case "hand_in":
            return scene.plan_runs and not scene.awaited_children
        case "test_run":
            return scene.plan_runs
        case "heartbeat":
            return scene.plan_runs and scene.task_before.status in LEASED
        case "judge_tool":
            return scene.plan_before.judgements[scene.command["judgement"]].open
        case "extend":
            return scene.plan_runs and scene.world.extension_attached
        case "answer_extension":
            asked = scene.world.shown.plans.get(scene.command["initiative"], NOTHING_SHOWN)
            if not any(e.open and e.item == scene.command["item"] for e in asked.extensions):
                return False
            return scene.plan_before.status in LIVE or None
    return True


def is_barred(scene: Scene) -> bool:
    """Whether an ordinary writer asks for a completion that a profile forbids."""
    if scene.op not in ("task", "assembly") or scene.command["status"] != "COMPLETED":
        return False
    return scene.has(Profile.REVIEW_GATE) or bool(scene.awaited_children)


def is_interrupted_assembly(scene: Scene) -> bool:
    return (
        scene.op == "assembly"
        and scene.command["status"] == "INTERRUPTED"
        and scene.has(Profile.LEASES)
        and scene.is_this_rounds_assembly
    )


def reopened_ancestors(scene: Scene) -> list[str]:
    """The completed items above one that the command takes out of COMPLETED."""
    if scene.op != "task" or not scene.plan_runs or scene.command["status"] == "COMPLETED":
        return []
    parents = {item["id"]: item.get("parent") for item in scene.sent_items}
    items, above, found = scene.plan_before.items, parents[scene.command["item"]], []
    while above in items and above not in found and items[above].status == "COMPLETED":
        found.append(above)
        above = parents[above]
    return found


def with_ancestors_reopened(scene: Scene) -> State:
    """The state before, as if the tree had already been told: protocol 1 moves one item only."""
    if not (ancestors := reopened_ancestors(scene)):
        return scene.before
    name, index, after = scene.command["initiative"], scene.command["plan"], scene.plan_after
    items = dict(scene.plan_before.items)
    for each in ancestors:
        shown = after.items.get(each, items[each])
        cancelled = after.status in ABANDONED and shown.status != "COMPLETED"
        items[each] = Item(TaskStatus.CREATED) if cancelled else shown
    plans = list(scene.before[name].plans)
    plans[index] = replace(plans[index], items=items)
    return scene.before | {name: replace(scene.before[name], plans=tuple(plans))}


def _given_up(scene: Scene) -> Command:
    if scene.kind == "judgement":
        return _about(scene, "judge_error")
    if scene.kind == "request":
        return _about(scene, "planner", items=None)
    if scene.kind == "item" and scene.plan_after.status in ABANDONED:
        return _about(scene, "task", status="INTERRUPTED")  # and then the ending cancelled it
    return _as_shown(scene)


def _as_shown(scene: Scene) -> Command:
    task = scene.task_after
    if scene.kind == "item":
        return _about(scene, "task", status=task.status, reason=task.reason)
    return _about(scene, "assembly", status=task.status)


def _about(scene: Scene, op: str, **fields: object) -> Command:
    name, plan, kind, key = scene.subject
    return {"op": op, "initiative": name, "plan": plan, kind: key, **fields}
