"""Rules on how plans begin and end."""

from ....core.results import Breach, Ruling
from ....spec.lifecycle import ABANDONED, LIVE, TASK_LIVE
from ....spec.replies import Plan
from ..plan_scene import PlanScene
from ..scene import InitiativeScene, Step
from ..terms import flaw_of, task_is_live


def invalid_plan(step: Step) -> Ruling:
    items = step.command.get("items")
    if items is None or not (flaw := flaw_of(items)):
        return False
    name = step.command["initiative"]
    before, after = step.history.state.get(name), step.state.get(name)
    stored = after is not None and (before is None or len(after.plans) > len(before.plans))
    if stored or (step.accepted and step.op != "planner"):
        return Breach(f"no plan is made of these items: {flaw}", "the engine took them")
    return True


def no_exit(scene: InitiativeScene) -> Ruling:
    if scene.op not in ("cancel", "force") or not scene.step.due or scene.before is None:
        return False
    if scene.op == "cancel" and scene.after.project != "CANCELLED":
        due = f"a project that is {scene.before.project} can be cancelled"
        return Breach(due, f"it is {scene.after.project}")
    index = scene.step.command.get("plan", len(scene.before.plans) - 1)
    was, now = scene.before.plans[index].status, scene.after.plans[index].status
    if was in LIVE and now != "FAILED":
        return Breach(f"plan {index} goes from {was} to FAILED", f"it is {now}")
    return True


def duplicate_replan(scene: PlanScene) -> Ruling:
    if scene.new_requests and sum(request.open for request in scene.after.requests) > 1:
        return Breach("at most one planner request is open", "another was opened")
    if not scene.is_new:
        return bool(scene.new_requests)
    plans = scene.whole.after.plans
    if len(scene.successors) > 1:
        return Breach("one new plan", f"{len(scene.successors)} were added")
    if any(plan.status in LIVE for plan in plans[: scene.index]):
        return Breach("only the last plan is live", f"so is one before plan {scene.index}")
    replaced = scene.command.get("plan", scene.index - 1)
    if replaced < scene.index - 1:
        return Breach(f"plan {replaced} has one successor", f"plan {scene.index} is a second")
    return scene.index > 0


def replan_generation(scene: PlanScene) -> Ruling:
    if not scene.is_new:
        return False
    due, origin = 0, "an operator's replan" if scene.index else "a first plan"
    if scene.whole.op == "planner" and scene.whole.before:
        replaced = scene.whole.before.plans[scene.command["plan"]]
        origin = "a granted request"
        if not replaced.requests[scene.command["request"]].granted:
            due, origin = replaced.generation + 1, "an automatic request"
    if scene.after.generation != due:
        return Breach(f"generation {due}, for {origin}", f"it is {scene.after.generation}")
    return scene.index > 0


def unreviewed_successor(scene: PlanScene) -> Ruling:
    if scene.before.status != "PENDING_REVIEW":
        return False
    if "EXECUTING" in scene.entered and not (scene.sent == "review" and scene.command["approve"]):
        return Breach("it waits in PENDING_REVIEW for approval", "it went to EXECUTING")
    return scene.is_new


def orphaned_work(scene: PlanScene) -> Ruling:
    if scene.after.status not in ABANDONED or scene.after == scene.before:
        return False
    if left := _live_work(scene.after):
        return Breach(f"a {scene.after.status} plan has no live work", ", ".join(left))
    return bool(_live_work(scene.before))


def _live_work(plan: Plan) -> list[str]:
    tasks = [f"{name} is {item.status}" for name, item in plan.items.items() if task_is_live(item)]
    return tasks + [
        f"assembly {position} is {assembly.status}"
        for position, assembly in enumerate(plan.assemblies)
        if assembly.status in TASK_LIVE
    ]
