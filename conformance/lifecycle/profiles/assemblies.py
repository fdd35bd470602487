"""The rules of `assembly-shape` and `trees`, and that of `leases` on assemblies."""

from collections.abc import Iterator
from itertools import combinations

from ....core.results import Breach, Result
from ....spec.lifecycle import ABANDONED, LIVE, TASK_LIVE
from ....spec.profile_commands import is_plain_path
from ....spec.profile_replies import Brief
from ....spec.profiles import Profile, Stakes
from ....spec.replies import Item
from ..terms import task_is_live
from .context import CommandContext, LastPlanContext, on_command, on_last_plan
from .lowering import is_interrupted_assembly, reopened_ancestors
from .timers import limit_of

_ONE_ABOVE = dict(zip(Stakes, [*list(Stakes)[1:], Stakes.CRITICAL], strict=True))


@on_last_plan("assembly-identity")
def assembly_identity(context: LastPlanContext) -> Result:
    plan, foretold = context.plan, context.before.assembly_id
    due = "an assembly's id follows from its plan and round"
    ids = [[each.id for each in shown.assemblies] for shown in (context.before, context.after)]
    if ids[1][: len(ids[0])] != ids[0]:
        return Breach(due, f"the ids {ids[0]} became {ids[1]}")
    same_round = plan.after.status in LIVE and not plan.is_new and not plan.regressed
    if same_round and context.after.assembly_id != foretold:
        return Breach(due, f"{foretold!r} became {context.after.assembly_id!r}")
    for made in context.new_assemblies:
        if not made.id or made.id != foretold:
            return Breach(f"{due}, so it is {foretold!r}", f"it is {made.id!r}")
        if made.id in context.whole.world.assembly_ids:
            return Breach(due, f"another plan or round has had {made.id!r}")
        if made.item is not None or made.id in plan.after.items:
            return Breach("the root assembly has no plan item", "it has one")
        if made.subtasks:
            return Breach("the root assembly is one leaf task", f"it has {made.subtasks} below it")
    return bool(plan.new_assemblies)


@on_last_plan("assembly-brief")
def assembly_brief(context: LastPlanContext) -> Result:
    for made in context.new_assemblies:
        if problem := _unusable_paths(made):
            return Breach("it declares a report path and an end-to-end output path", problem)
        if sorted(made.criteria) != sorted(context.plan.criteria):
            return Breach("its criteria are the objective's", f"they are {list(made.criteria)}")
        declared = {item.get("stakes", Stakes.NORMAL) for item in context.plan.sent_items}
        due = _ONE_ABOVE[[each for each in Stakes if each in declared][-1]]
        if made.stakes != due:
            return Breach(f"its stakes are {due}", f"they are {made.stakes}")
    return bool(context.plan.new_assemblies)


@on_command("early-container")
def early_container(context: CommandContext) -> Result:
    if context.op not in ("task", "hand_in") or not context.plan_runs:
        return False
    for name in (ancestors := reopened_ancestors(context)):
        now = context.plan_after.items.get(name, Item())
        cancelled = context.plan_after.status in ABANDONED and now.status != "COMPLETED"
        if not (now.status is None or task_is_live(now) or cancelled):
            return Breach(f"{name} reopens, as a part of it has", f"it is {now.status}")
    if (awaited := context.awaited_children) and context.completes_task:
        return Breach(f"it waits for its child {awaited[0]}", "it is COMPLETED")
    return bool(ancestors or (awaited and context.command.get("status") in (None, "COMPLETED")))


@on_last_plan("tree-brief")
def tree_brief(context: LastPlanContext) -> Result:
    for parent, brief in _briefs(context):
        due = sorted(item["id"] for item in context.plan.sent_items if item.get("parent") == parent)
        if sorted(brief.assembles) != due:
            whose = "the root's" if parent is None else f"{parent}'s"
            return Breach(f"{whose} brief names {due}", f"it names {sorted(brief.assembles)}")
    return bool(_containers(context) and context.plan.new_assemblies)


@on_last_plan("evidence-collision")
def evidence_collision(context: LastPlanContext) -> Result:
    paths = []
    for parent, brief in _briefs(context):
        if parent is not None and (problem := _unusable_paths(brief)):
            return Breach(f"{parent} has two evidence paths in the workspace", problem)
        paths += [(parent or "the root", path) for path in (brief.report, brief.output) if path]
    for (one, path), (other, second) in combinations(paths, 2):
        short, long = sorted((f"{path}/".casefold(), f"{second}/".casefold()), key=len)
        if long.startswith(short):
            due = "no two assemblies can write over each other"
            return Breach(due, f"{one} has {path!r} and {other} has {second!r}")
    return context.plan.is_new and len(_containers(context)) > 1


@on_command("assembly-retry")
def assembly_retry(context: CommandContext) -> Result:
    if not is_interrupted_assembly(context) and not _lost_its_worker(context):
        return False
    (before, after), status = context.dispatches, context.task_after.status
    happened = f"it is {status}, after {after} dispatches"
    if before >= context.history.settings["max_attempts"]:
        failed = (status, after) == ("FAILED", before)
        return failed or Breach(f"it is FAILED, after {before} dispatches", happened)
    again = status in TASK_LIVE and after == before + 1
    return again or Breach(f"it is live again, after {before + 1} dispatches", happened)


def _lost_its_worker(context: CommandContext) -> bool:
    if context.op != "age" or context.kind != "assembly" or not context.gave_up:
        return False
    return (limit := limit_of(context)) is not None and limit[0] == Profile.LEASES


def _containers(context: LastPlanContext) -> list[str]:
    return sorted({item["parent"] for item in context.plan.sent_items if "parent" in item})


def _briefs(context: LastPlanContext) -> Iterator[tuple[str | None, Brief]]:
    """Each item with children and any new root assembly, as the parent of what it assembles."""
    for name in _containers(context):
        yield name, context.after.containers.get(name, Brief())
    for made in context.new_assemblies[:1]:
        yield None, made


def _unusable_paths(brief: Brief) -> str | None:
    paths = [brief.report, brief.output]
    usable = all(path and path.strip() and is_plain_path(path) for path in paths)
    return None if usable and brief.report != brief.output else f"they are {paths}"
