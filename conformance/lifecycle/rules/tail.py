"""Rules on entering the tail, on assemblies, and on progress that is due."""

from ....core.results import Breach, Result
from ....spec.lifecycle import LIVE, RUNNING, TAIL, TASK_FAILED, Stall
from ..plan_context import PlanContext, on_plan
from .judging import why_no_judgement
from .routing import recorded_reasons

_TAIL_OR_END = TAIL | {"COMPLETED"}


@on_plan("early-tail")
def early_tail(context: PlanContext) -> Result:
    if not context.not_done:
        return False
    too_far = ("COMPLETED",) if context.regressed else _TAIL_OR_END
    reached = [status for status in context.entered if status in too_far]
    if reached or context.after.status in TAIL:
        due = f"it is EXECUTING, with {', '.join(context.not_done)} not done"
        happened = f"it went to {reached[-1]}" if reached else f"it is {context.after.status}"
        return Breach(due, happened)
    return context.op in ("task", "choose")


@on_plan("stuck-plan")
def stuck_plan(context: PlanContext) -> Result:
    status = context.after.status
    if status in LIVE and context.op == "review" and "dispatch" in context.command:
        return Breach("a failed dispatch fails the plan", f"it is {status}")
    if status not in RUNNING or context.not_done or context.is_bystander:
        return False
    if status == "EXECUTING":
        return Breach("it enters INTEGRATING, with every item done", "it is EXECUTING")
    if status == "INTEGRATING":
        if context.assembly == "COMPLETED":
            return Breach("it enters EVALUATING, with its assembly COMPLETED", "it is INTEGRATING")
        if context.assembly is None and "integrate" in context.history.wired:
            return Breach("this round gets an assembly", "it has none")
    elif context.round and context.round.outcome == "met":
        return Breach("it completes, with every criterion met", "it is EVALUATING")
    elif not why_no_judgement(context, len(context.after.judgements)):
        return Breach("a judgement of this round is open", "none is")
    return bool(context.entered or context.new_assemblies or context.new_judgements)


@on_plan("duplicate-assembly")
def duplicate_assembly(context: PlanContext) -> Result:
    if not context.new_assemblies:
        return False
    if "integrate" not in context.history.wired:
        return Breach("no assembly, with integrate unwired", "one was made")
    if context.round is None or context.regressed:
        return Breach("no assembly outside a round", f"one was made while {context.after.status}")
    count = len(context.after.assemblies) - context.round.first_assembly
    return count == 1 or Breach("one assembly in a round", f"this round has {count}")


@on_plan("unassembled")
def unassembled(context: PlanContext) -> Result:
    if "EVALUATING" not in context.entered:
        return False
    if context.assembly == "COMPLETED" or "COMPLETED" in _earlier_assemblies(context):
        return True
    has = "no assembly" if context.assembly is None else "an assembly that has not completed"
    return Breach("it waits for a COMPLETED assembly", f"it entered EVALUATING with {has}")


@on_plan("stale-assembly")
def stale_assembly(context: PlanContext) -> Result:
    if not context.moved or not context.before.assemblies:
        return False
    due = "an earlier round's assembly moves nothing"
    earlier = _earlier_assemblies(context)
    if (
        "EVALUATING" in context.entered
        and context.assembly != "COMPLETED"
        and "COMPLETED" in earlier
    ):
        return Breach(due, "it entered EVALUATING on one")
    if (
        context.stall != Stall.INTEGRATION_FAILED
        and not TASK_FAILED.isdisjoint(earlier)
        and Stall.INTEGRATION_FAILED in recorded_reasons(context)
    ):
        return Breach(due, "it was taken as stalled on one")
    if context.sent == "assembly" and context.command["assembly"] < len(earlier):
        return Breach(due, f"assembly {context.command['assembly']} moved it")
    return context.regressed


def _earlier_assemblies(context: PlanContext) -> list[str]:
    end = context.round.first_assembly if context.round else len(context.before.assemblies)
    return [assembly.status for assembly in context.after.assemblies[:end]]
