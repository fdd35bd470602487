"""`wrong-reply`: the reply and the direct effect of a command, where no other rule speaks."""

from collections.abc import Sequence

from ....core.results import Breach, Result
from ....spec.commands import POSITIONS, Json
from ....spec.lifecycle import LIVE_BLOCKS
from ....spec.replies import Item, Plan
from ..context import StepContext, on_step
from ..plan_context import PlanContext, on_plan


@on_step("wrong-reply")
def wrong_acceptance(step: StepContext) -> Result:
    if step.due is not None and step.accepted != step.due:
        return misreplied(step.accepted)
    if step.op == "reset" and step.state:
        return Breach("reset forgets everything", f"the state still has {', '.join(step.state)}")
    if step.op == "submit" and step.accepted:
        made = step.state.get(step.command["initiative"])
        return _fresh_plan(made.plans if made else (), step.command["items"])
    return True


def misreplied(accepted: bool) -> Breach:
    was, due = ("accepted", "refused") if accepted else ("refused", "accepted")
    return Breach(f"the command is {due}", f"it was {was}")


@on_plan("wrong-reply")
def missing_effect(context: PlanContext) -> Result:
    plan, command, op = context.after, context.command, context.op
    if context.ended and plan.status == "FAILED" and plan.failure_reason is None:
        return Breach("a FAILED plan has a failure_reason", "it is null")
    if op is None:
        return False
    if op == "task":
        return _task_effect(context)
    if op == "choose":
        chosen = plan.items.get(command["item"], Item()).chosen
        return chosen == command["option"] or Breach("the option is chosen", f"{chosen!r} is")
    if op == "review":
        due = "FAILED" if "dispatch" in command else ("REJECTED", "EXECUTING")[command["approve"]]
        return plan.status == due or Breach(f"it is {due}", f"it is {plan.status}")
    if op == "assembly":
        status = plan.assemblies[command["assembly"]].status
        if status == command["status"] or context.step.due is None or context.ended:
            return True
        return Breach(f"the assembly is {command['status']}", f"it is {status}")
    if op in POSITIONS:
        field, listed = POSITIONS[op]
        if getattr(plan, listed)[command[field]].open:
            return Breach(f"{field} {command[field]} closes", "it is still open")
    if command.get("fault") == "report_write" and context.new_reports:
        return Breach("no report, since storing it fails", "one was stored")
    if context.replan_due:
        if plan.status != "SUPERSEDED":
            return Breach("it is SUPERSEDED", f"it is {plan.status}")
        return _fresh_plan(context.successors, command["items"])
    return True


def _task_effect(context: PlanContext) -> Result:
    name, status, reason = (context.command.get(key) for key in ("item", "status", "reason"))
    task = context.after.items.get(str(name), Item())
    if context.ended and status != "COMPLETED" and task.status in ("CANCELLED", "REJECTED"):
        return True
    if task.status != status:
        return Breach(f"{name} is {status}", f"it is {task.status}")
    # An engine need not know the reasons that the contract does not list.
    listed = reason in LIVE_BLOCKS or task.reason in LIVE_BLOCKS
    if status == "BLOCKED" and listed and task.reason != reason:
        return Breach(f"{name} has the reason {reason}", f"it has {task.reason}")
    return True


def _fresh_plan(added: Sequence[Plan], items: Sequence[Json]) -> Result:
    due = "a new plan in PENDING_REVIEW with the items sent, none of them begun"
    if not added:
        return Breach(due, "no plan was added")
    plan = added[0]
    if plan.status != "PENDING_REVIEW":
        return Breach(due, f"it is {plan.status}")
    if plan.items.keys() != {item["id"] for item in items}:
        return Breach(due, f"its items are {', '.join(plan.items) or 'none'}")
    begun = [name for name, item in plan.items.items() if item.status or item.chosen is not None]
    return not begun or Breach(due, f"{begun[0]} has begun")
