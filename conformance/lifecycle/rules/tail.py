"""Rules on entering the tail, on assemblies, and on progress that is due."""

from ....core.results import Breach, Ruling
from ....spec.lifecycle import LIVE, RUNNING, TAIL, TASK_FAILED, Stall
from ..plan_scene import PlanScene
from .judging import judgement_wanted
from .routing import recorded_reasons

_TAIL_OR_END = TAIL | {"COMPLETED"}


def early_tail(scene: PlanScene) -> Ruling:
    if not scene.not_done:
        return False
    too_far = ("COMPLETED",) if scene.regressed else _TAIL_OR_END
    reached = [status for status in scene.entered if status in too_far]
    if reached or scene.after.status in TAIL:
        due = f"it is EXECUTING, with {', '.join(scene.not_done)} not done"
        return Breach(
            due, f"it went to {reached[-1]}" if reached else f"it is {scene.after.status}"
        )
    return scene.op in ("task", "choose")


def stuck_plan(scene: PlanScene) -> Ruling:
    status = scene.after.status
    if status in LIVE and scene.op == "review" and "dispatch" in scene.command:
        return Breach("a failed dispatch fails the plan", f"it is {status}")
    if status not in RUNNING or scene.not_done or scene.is_bystander:
        return False
    if status == "EXECUTING":
        return Breach("it enters INTEGRATING, with every item done", "it is EXECUTING")
    if status == "INTEGRATING":
        if scene.assembly == "COMPLETED":
            return Breach("it enters EVALUATING, with its assembly COMPLETED", "it is INTEGRATING")
        if scene.assembly is None and "integrate" in scene.history.wired:
            return Breach("this round gets an assembly", "it has none")
    elif scene.round and scene.round.outcome == "met":
        return Breach("it completes, with every criterion met", "it is EVALUATING")
    elif scene.round and judgement_wanted(scene, len(scene.after.judgements)):
        return Breach("a judgement of this round is open", "none is")
    return bool(scene.entered or scene.new_assemblies or scene.new_judgements)


def duplicate_assembly(scene: PlanScene) -> Ruling:
    if not scene.new_assemblies:
        return False
    if "integrate" not in scene.history.wired:
        return Breach("no assembly, with integrate unwired", "one was made")
    if scene.round is None or scene.regressed:
        return Breach("no assembly outside a round", f"one was made while {scene.after.status}")
    count = len(scene.after.assemblies) - scene.round.first_assembly
    return count == 1 or Breach("one assembly in a round", f"this round has {count}")


def unassembled(scene: PlanScene) -> Ruling:
    if "EVALUATING" not in scene.entered:
        return False
    if scene.assembly == "COMPLETED" or "COMPLETED" in _earlier_assemblies(scene):
        return True
    has = "no assembly" if scene.assembly is None else "an assembly that has not completed"
    return Breach("it waits for a COMPLETED assembly", f"it entered EVALUATING with {has}")


def stale_assembly(scene: PlanScene) -> Ruling:
    if not scene.moved or not scene.before.assemblies:
        return False
    due = "an earlier round's assembly moves nothing"
    earlier = _earlier_assemblies(scene)
    if "EVALUATING" in scene.entered and scene.assembly != "COMPLETED" and "COMPLETED" in earlier:
        return Breach(due, "it entered EVALUATING on one")
    if (
        scene.stall != Stall.INTEGRATION_FAILED
        and not TASK_FAILED.isdisjoint(earlier)
        and Stall.INTEGRATION_FAILED in recorded_reasons(scene)
    ):
        return Breach(due, "it was taken as stalled on one")
    if scene.sent == "assembly" and scene.command["assembly"] < len(earlier):
        return Breach(due, f"assembly {scene.command['assembly']} moved it")
    return scene.regressed


def _earlier_assemblies(scene: PlanScene) -> list[str]:
    end = scene.round.first_assembly if scene.round else len(scene.before.assemblies)
    return [assembly.status for assembly in scene.after.assemblies[:end]]
