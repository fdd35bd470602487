"""`side-effect`: changes that nothing calls for and no other rule names."""

from collections.abc import Iterator

from msgspec.structs import replace

from ....core.results import Breach, Result
from ....spec.lifecycle import ABANDONED, LIVE, PROJECT_FOLLOWS, TAIL, TASK_LIVE
from ....spec.replies import Initiative
from ..context import InitiativeContext, StepContext, on_initiative, on_step
from ..plan_context import PlanContext, on_plan
from ..terms import holds
from .ledger import ledger_gap, project_mirror

_LISTS = ("assemblies", "judgements", "reports", "requests", "decisions")
_CANCELLED = ("CANCELLED", "REJECTED")
_FOLLOWS: dict[str, str] = dict(PROJECT_FOLLOWS.items())
_PROJECT_MAY_ENTER: dict[str | None, tuple[str, ...]] = {
    "submit": ("PLANNING",),
    "review": ("ACTIVE",),
    "cancel": ("FAILED", "CANCELLED"),
}
_UNCALLED_FOR = "no change but those that the command calls for"


def shrinkage(before: Initiative, after: Initiative | None) -> str | None:
    """What vanished from lists that only grow. Positions mean nothing after that."""
    if after is None:
        return "the initiative vanished"
    if len(after.plans) < len(before.plans):
        return "a plan vanished"
    for index, (old, new) in enumerate(zip(before.plans, after.plans, strict=False)):
        if old != new:
            for listed in _LISTS:
                if len(getattr(new, listed)) < len(getattr(old, listed)):
                    return f"plan {index} has fewer {listed}"
    return None


@on_step("side-effect")
def idle_change(step: StepContext) -> Result:
    if step.accepted and step.op != "recompute":
        return False
    if not step.changed:
        return True
    idle = "recompute on a settled engine" if step.accepted else "a refused command"
    return Breach(f"{idle} changes nothing", "the state changed")


@on_initiative("side-effect")
def stray_initiative_change(context: InitiativeContext) -> Result:
    if context.op is None and ("initiative" in context.step.command or context.before is None):
        return Breach("only the named initiative changes", f"{context.name!r} changed")
    if not context.rows:
        return False
    called_for = [_FOLLOWS.get(row.to) for row in context.rows if row.entity == "plan"]
    called_for += _PROJECT_MAY_ENTER.get(context.op, ())
    for row in context.rows:
        if row.entity == "project" and row.to not in called_for:
            if any(isinstance(rule(context), Breach) for rule in (ledger_gap, project_mirror)):
                return False
            return Breach("the project moves only with its plan", f"it passed through {row.to}")
    return True


@on_plan("side-effect")
def stray_plan_change(context: PlanContext) -> Result:
    if not context.is_new and context.before == context.after and not context.entered:
        return False
    change = next(_stray_changes(context), None)
    return change is None or Breach(_UNCALLED_FOR, change)


def _stray_changes(context: PlanContext) -> Iterator[str]:
    before, after = context.before, context.after
    if context.is_new and context.whole.op not in ("submit", "replan", "planner"):
        yield "the plan was added"
    if context.op == "planner" and context.successors and not context.replan_due:
        yield "a successor was added"
    for position, status in enumerate(context.entered):
        if status in context.entered[:position] or not _hop_called_for(context, status):
            yield f"it went to {status}"
    if after.generation != before.generation:
        yield f"its generation became {after.generation}"
    if after.failure_reason != before.failure_reason and "FAILED" not in context.entered:
        yield f"its failure_reason became {after.failure_reason!r}"
    if len(context.new_reports) > (context.op == "verdict"):
        yield "a report was stored"
    if after.items != before.items:
        yield from _stray_item_changes(context)
    if after.assemblies != before.assemblies:
        yield from _stray_assembly_changes(context)
    if after.judgements != before.judgements:
        yield from _stray_judgement_changes(context)
    if after.requests != before.requests:
        yield from _stray_closings(context, "request")
    if after.decisions != before.decisions:
        yield from _stray_closings(context, "decision")


def _hop_called_for(context: PlanContext, status: str) -> bool:
    if status == "EXECUTING":
        return context.op == "review" or context.regressed
    if status == "SUPERSEDED":
        return context.replan_due
    if status == "REJECTED":
        return context.op == "review"
    if status == "COMPLETED":
        return context.round is not None and context.round.outcome == "met"
    if status == "FAILED" and context.sent in ("cancel", "force", "review"):
        return context.op is not None
    return True  # other rules hold the hops into the tail, and failing as a route


def _stray_item_changes(context: PlanContext) -> Iterator[str]:
    before, after = context.before.items, context.after.items
    if before.keys() != after.keys():
        yield f"its items became {', '.join(after) or 'none'}"
        return
    named = context.named("item")
    is_abandoning = context.ended and context.after.status in ABANDONED
    for name, old in before.items():
        new = after[name]
        if name == named or new == old:
            continue
        unfinished = old.status != "COMPLETED" and old.chosen is None
        if not (unfinished and is_abandoning and new.status in _CANCELLED):
            yield f"item {name} went from {old.status or old.chosen} to {new.status or new.chosen}"


def _stray_assembly_changes(context: PlanContext) -> Iterator[str]:
    named = context.named("assembly")
    first = context.round.first_assembly if context.round else 0
    for position, new in enumerate(context.after.assemblies):
        if position >= len(context.before.assemblies):
            if new.status not in TASK_LIVE:
                yield f"assembly {position} began as {new.status}"
        elif position != named and (old := context.before.assemblies[position]) != new:
            over = _may_tidy(context) and (context.after.status not in TAIL or position < first)
            if not (over and old.status != "COMPLETED" and new.status in _CANCELLED):
                yield f"assembly {position} went from {old.status} to {new.status}"


def _stray_judgement_changes(context: PlanContext) -> Iterator[str]:
    named = context.named("judgement")
    for position, new in enumerate(context.after.judgements):
        if position >= len(context.before.judgements):
            if not new.open:
                yield f"judgement {position} began closed"
        elif context.before.judgements[position] != new:
            over = context.after.status not in TAIL or not context.is_this_rounds(position)
            closable = (
                position == named or context.step.op == "restart" or (over and _may_tidy(context))
            )
            if new.open or not closable:
                yield f"judgement {position} {'opened again' if new.open else 'closed'}"


def _stray_closings(context: PlanContext, kind: str) -> Iterator[str]:
    before, after = getattr(context.before, f"{kind}s"), getattr(context.after, f"{kind}s")
    named = context.named(kind)
    lost = kind == "request" and context.step.op == "restart"
    for position, new in enumerate(after):
        if position >= len(before):
            if not new.open:
                yield f"{kind} {position} began closed"
        elif (old := before[position]) != new:
            if new.open or replace(old, open=False) != new:
                yield f"{kind} {position} was rewritten"
            over = context.after.status not in LIVE or not holds(old.reason, context.stall)
            if not (position == named or lost or (over and _may_tidy(context))):
                yield f"{kind} {position} closed"


def _may_tidy(context: PlanContext) -> bool:
    """What may be closed is closed by the command that makes it so, and only these can."""
    return bool(context.entered) or context.op in ("task", "choose")
