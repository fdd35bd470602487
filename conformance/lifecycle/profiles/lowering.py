"""Says what a command comes to in protocol 1, so that its 32 rules go on judging under profiles.

Where a profile decides the outcome, as the gate does, the outcome that the engine shows is used.
Whether that was the right one is for the profile's own rules to say.
"""

from msgspec.structs import replace

from ....spec.commands import Command
from ....spec.lifecycle import ABANDONED, LIVE, TaskStatus
from ....spec.profiles import LEASED, Profile
from ....spec.replies import Item, State
from .context import NOTHING_SHOWN, CommandContext
from .definitions import OPS
from .timers import limit_of

IDLE = {"op": "recompute"}  # changes nothing in `state`


def lowered(context: CommandContext) -> Command:
    command, op = context.command, context.op
    if op in ("task", "assembly"):
        if is_barred(context):
            return command if context.completes_task else IDLE
        return (
            _as_shown(context) if is_interrupted_assembly(context) and context.accepted else command
        )
    if op == "hand_in" and context.plan_runs and context.task_after != context.task_before:
        return _as_shown(context)
    if op in ("age", "judge_tool") and context.gave_up and (op != "age" or limit_of(context)):
        return _given_up(context)
    if op == "planner_available":
        return {"op": "set", "settings": context.history.settings}
    return IDLE if op in OPS else command


def due_acceptance(context: CommandContext) -> bool | None:
    """For a command that protocol 1 does not settle. None if either will do."""
    match context.op:
        case "task" | "assembly":
            return None if context.task_before.status == "COMPLETED" else False
        case "hand_in":
            return context.plan_runs and not context.awaited_children
        case "test_run":
            return context.plan_runs
        case "heartbeat":
            return context.plan_runs and context.task_before.status in LEASED
        case "judge_tool":
            return context.was_open
        case "extend":
            return context.plan_runs and context.world.extension_attached
        case "answer_extension":
            asked = context.world.shown.plans.get(context.command["initiative"], NOTHING_SHOWN)
            if not any(e.open and e.item == context.command["item"] for e in asked.extensions):
                return False
            return context.plan_before.status in LIVE or None
    return True


def is_barred(context: CommandContext) -> bool:
    """Whether an ordinary writer asks for a completion that a profile forbids."""
    if context.op not in ("task", "assembly") or context.command["status"] != "COMPLETED":
        return False
    return context.has(Profile.REVIEW_GATE) or bool(context.awaited_children)


def is_interrupted_assembly(context: CommandContext) -> bool:
    return (
        context.op == "assembly"
        and context.command["status"] == "INTERRUPTED"
        and context.has(Profile.LEASES)
        and context.is_this_rounds_assembly
    )


def reopened_ancestors(context: CommandContext) -> list[str]:
    """The completed items above one that the command takes out of COMPLETED."""
    if context.op != "task" or not context.plan_runs or context.command["status"] == "COMPLETED":
        return []
    parents = {item["id"]: item.get("parent") for item in context.sent_items}
    items, above, found = context.plan_before.items, parents[context.command["item"]], []
    while above in items and above not in found and items[above].status == "COMPLETED":
        found.append(above)
        above = parents[above]
    return found


def with_ancestors_reopened(context: CommandContext) -> State:
    """The state before, as if the tree had already been told: protocol 1 moves one item only."""
    if not (ancestors := reopened_ancestors(context)):
        return context.before
    name, index, after = context.command["initiative"], context.command["plan"], context.plan_after
    items = dict(context.plan_before.items)
    for each in ancestors:
        shown = after.items.get(each, items[each])
        cancelled = after.status in ABANDONED and shown.status != "COMPLETED"
        items[each] = Item(TaskStatus.CREATED) if cancelled else shown
    plans = list(context.before[name].plans)
    plans[index] = replace(plans[index], items=items)
    return context.before | {name: replace(context.before[name], plans=tuple(plans))}


def _given_up(context: CommandContext) -> Command:
    if context.kind == "judgement":
        return _about(context, "judge_error")
    if context.kind == "request":
        return _about(context, "planner", items=None)
    if context.kind == "item" and context.plan_after.status in ABANDONED:
        return _about(context, "task", status="INTERRUPTED")  # and then the ending cancelled it
    return _as_shown(context)


def _as_shown(context: CommandContext) -> Command:
    task = context.task_after
    if context.kind == "item":
        return _about(context, "task", status=task.status, reason=task.reason)
    return _about(context, "assembly", status=task.status)


def _about(context: CommandContext, op: str, **fields: object) -> Command:
    name, plan, kind, key = context.subject
    return {"op": op, "initiative": name, "plan": plan, kind: key, **fields}
