"""Rules on how plans begin and end."""

from ....core.results import Breach, Result
from ....spec.lifecycle import ABANDONED, LIVE, TASK_LIVE
from ....spec.replies import Plan
from ..context import InitiativeContext, StepContext, on_initiative, on_step
from ..plan_context import PlanContext, on_plan
from ..terms import flaw_of, task_is_live


@on_step("invalid-plan")
def invalid_plan(step: StepContext) -> Result:
    items = step.command.get("items")
    if items is None or not (flaw := flaw_of(items)):
        return False
    name = step.command["initiative"]
    before, after = step.history.state.get(name), step.state.get(name)
    stored = after is not None and (before is None or len(after.plans) > len(before.plans))
    if stored or (step.accepted and step.op != "planner"):
        return Breach(f"no plan is made of these items: {flaw}", "the engine took them")
    return True


@on_initiative("no-exit")
def no_exit(context: InitiativeContext) -> Result:
    if context.op not in ("cancel", "force") or not context.step.due or context.before is None:
        return False
    if context.op == "cancel" and context.after.project != "CANCELLED":
        due = f"a project that is {context.before.project} can be cancelled"
        return Breach(due, f"it is {context.after.project}")
    index = context.step.command.get("plan", len(context.before.plans) - 1)
    was, now = context.before.plans[index].status, context.after.plans[index].status
    if was in LIVE and now != "FAILED":
        return Breach(f"plan {index} goes from {was} to FAILED", f"it is {now}")
    return True


@on_plan("duplicate-replan")
def duplicate_replan(context: PlanContext) -> Result:
    if context.new_requests and sum(request.open for request in context.after.requests) > 1:
        return Breach("at most one planner request is open", "another was opened")
    if not context.is_new:
        return bool(context.new_requests)
    plans = context.whole.after.plans
    if len(context.successors) > 1:
        return Breach("one new plan", f"{len(context.successors)} were added")
    if any(plan.status in LIVE for plan in plans[: context.index]):
        return Breach("only the last plan is live", f"so is one before plan {context.index}")
    replaced = context.command.get("plan", context.index - 1)
    if replaced < context.index - 1:
        return Breach(f"plan {replaced} has one successor", f"plan {context.index} is a second")
    return context.index > 0


@on_plan("replan-generation")
def replan_generation(context: PlanContext) -> Result:
    if not context.is_new:
        return False
    due, origin = 0, "an operator's replan" if context.index else "a first plan"
    if context.whole.op == "planner" and context.whole.before:
        replaced = context.whole.before.plans[context.command["plan"]]
        origin = "a granted request"
        if not replaced.requests[context.command["request"]].granted:
            due, origin = replaced.generation + 1, "an automatic request"
    if context.after.generation != due:
        return Breach(f"generation {due}, for {origin}", f"it is {context.after.generation}")
    return context.index > 0


@on_plan("unreviewed-successor")
def unreviewed_successor(context: PlanContext) -> Result:
    if context.before.status != "PENDING_REVIEW":
        return False
    if "EXECUTING" in context.entered and not (
        context.sent == "review" and context.command["approve"]
    ):
        return Breach("it waits in PENDING_REVIEW for approval", "it went to EXECUTING")
    return context.is_new


@on_plan("orphaned-work")
def orphaned_work(context: PlanContext) -> Result:
    if context.after.status not in ABANDONED or context.after == context.before:
        return False
    if left := _live_work(context.after):
        return Breach(f"a {context.after.status} plan has no live work", ", ".join(left))
    return bool(_live_work(context.before))


def _live_work(plan: Plan) -> list[str]:
    tasks = [f"{name} is {item.status}" for name, item in plan.items.items() if task_is_live(item)]
    return tasks + [
        f"assembly {position} is {assembly.status}"
        for position, assembly in enumerate(plan.assemblies)
        if assembly.status in TASK_LIVE
    ]
