"""The rules of `subsystems`."""

from msgspec.structs import replace

from ....core.results import Breach, Result
from ....spec.lifecycle import LIVE
from ....spec.profile_replies import Extension
from .context import NOTHING_SHOWN, CommandContext, LastPlanContext, on_command, on_last_plan


@on_command("false-liveness")
def false_liveness(context: CommandContext) -> Result:
    world = context.world
    due = set(context.history.wired)
    if world.extension_attached:
        due.add("extension")
    if world.memory is not None:
        due.add("retro")
    if set(context.shown.live) != due:
        return Breach(f"live are {sorted(due)}", f"the probes say {sorted(context.shown.live)}")
    return context.op in ("wire", "attach")


@on_last_plan("extension-mixup")
def extension_mixup(context: LastPlanContext) -> Result:
    whole, plan = context.whole, context.plan
    before, after = context.before.extensions, context.after.extensions
    named = whole.op in ("extend", "answer_extension")
    named = named and whole.command["initiative"] == plan.whole.name
    if named and plan.after != plan.before:
        return Breach("an extension moves no plan, and no stall's decision", "the plan changed")
    if plan.after.status not in LIVE:
        return False
    due = _extensions_due(context) if named and whole.accepted else before
    if [_told(each) for each in after] != [_told(each) for each in due]:
        lists = ([_told(each) for each in listed] for listed in (due, after))
        return Breach(*(f"the extensions are {listed}" for listed in lists))
    owners: dict[str | None, str] = {context.after.stall_key: "the stall"}
    for each in after:
        if (owner := owners.setdefault(each.key, f"item {each.item}")) != f"item {each.item}":
            return Breach(f"{each.item}'s extension has its own key", f"it has that of {owner}")
    if after and not context.after.stall_key:
        return Breach("the key of the plan's stall decision is shown", "it is not")
    return named and whole.accepted


@on_command("wrong-retro")
def wrong_retro(context: CommandContext) -> Result:
    memory, witnessed = context.world.memory, False
    for name, initiative in context.after.items():
        had, has = (
            s.plans.get(name, NOTHING_SHOWN).retros for s in (context.world.shown, context.shown)
        )
        allowed = [had]
        if initiative.objective_done and memory is not None and not had:
            if name in context.before and not context.before[name].objective_done:
                allowed, witnessed = [], True
            allowed.append((memory,))  # it may catch up on what completed before it was live
        if has not in allowed:
            due = f"the retrospectives of {name!r} are in {list(allowed[-1])}"
            return Breach(due, f"they are in {list(has)}")
    return witnessed


def _extensions_due(context: LastPlanContext) -> tuple[Extension, ...]:
    command, before = context.whole.command, context.before.extensions
    asked = [each for each in before if each.open and each.item == command["item"]]
    if command["op"] == "extend":
        return before if asked else (*before, Extension(command["item"], "", open=True))
    return tuple(
        replace(each, open=False, approved=command["approve"]) if each in asked else each
        for each in before
    )


def _told(extension: Extension) -> str:
    answer = {True: "approved", False: "rejected", None: "closed"}[extension.approved]
    return f"{extension.item}: {'open' if extension.open else answer}"
