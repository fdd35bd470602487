"""`side-effect`: changes that nothing calls for and no other rule names."""

from collections.abc import Iterator

from msgspec.structs import replace

from ....core.results import Breach, Ruling
from ....spec.lifecycle import ABANDONED, LIVE, PROJECT_FOLLOWS, TAIL, TASK_LIVE
from ....spec.replies import Decision, Initiative, Request
from ..plan_scene import PlanScene
from ..scene import InitiativeScene, Step
from ..terms import holds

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


def idle_change(step: Step) -> Ruling:
    if step.accepted and step.op != "recompute":
        return False
    if not step.changed:
        return True
    idle = "recompute on a settled engine" if step.accepted else "a refused command"
    return Breach(f"{idle} changes nothing", "the state changed")


def stray_initiative_change(scene: InitiativeScene) -> Ruling:
    if scene.op is None and ("initiative" in scene.step.command or scene.before is None):
        return Breach("only the named initiative changes", f"{scene.name!r} changed")
    if not scene.rows:
        return False
    called_for = [_FOLLOWS.get(row.to) for row in scene.rows if row.entity == "plan"]
    called_for += _PROJECT_MAY_ENTER.get(scene.op, ())
    for row in scene.rows:
        if row.entity == "project" and row.to not in called_for:
            return Breach("the project moves only with its plan", f"it passed through {row.to}")
    return True


def stray_plan_change(scene: PlanScene) -> Ruling:
    if not scene.is_new and scene.before == scene.after and not scene.entered:
        return False
    change = next(_stray_changes(scene), None)
    return change is None or Breach(_UNCALLED_FOR, change)


def _stray_changes(scene: PlanScene) -> Iterator[str]:
    before, after = scene.before, scene.after
    if scene.is_new and scene.whole.op not in ("submit", "replan", "planner"):
        yield "the plan was added"
    if scene.op == "planner" and scene.successors and not scene.replan_due:
        yield "a successor was added"
    for position, status in enumerate(scene.entered):
        if status in scene.entered[:position] or not _hop_called_for(scene, status):
            yield f"it went to {status}"
    if after.generation != before.generation:
        yield f"its generation became {after.generation}"
    if after.failure_reason != before.failure_reason and "FAILED" not in scene.entered:
        yield f"its failure_reason became {after.failure_reason!r}"
    if len(scene.new_reports) > (scene.op == "verdict"):
        yield "a report was stored"
    if after.items != before.items:
        yield from _stray_item_changes(scene)
    if after.assemblies != before.assemblies:
        yield from _stray_assembly_changes(scene)
    if after.judgements != before.judgements:
        yield from _stray_judgement_changes(scene)
    if after.requests != before.requests:
        yield from _stray_closings(scene, "request", before.requests, after.requests)
    if after.decisions != before.decisions:
        yield from _stray_closings(scene, "decision", before.decisions, after.decisions)


def _hop_called_for(scene: PlanScene, status: str) -> bool:
    if status == "EXECUTING":
        return scene.op == "review" or scene.regressed
    if status == "SUPERSEDED":
        return scene.replan_due
    if status == "REJECTED":
        return scene.op == "review"
    if status == "COMPLETED":
        return scene.round is not None and scene.round.outcome == "met"
    if status == "FAILED" and scene.sent in ("cancel", "force", "review"):
        return scene.op is not None
    return True  # other rules hold the hops into the tail, and failing as a route


def _stray_item_changes(scene: PlanScene) -> Iterator[str]:
    before, after = scene.before.items, scene.after.items
    if before.keys() != after.keys():
        yield f"its items became {', '.join(after) or 'none'}"
        return
    named = scene.command.get("item") if scene.op else None
    for name, old in before.items():
        new = after[name]
        if name == named or new == old:
            continue
        unfinished = old.status != "COMPLETED" and old.chosen is None
        if not (unfinished and _is_abandoning(scene) and new.status in _CANCELLED):
            yield f"item {name} went from {old.status or old.chosen} to {new.status or new.chosen}"


def _stray_assembly_changes(scene: PlanScene) -> Iterator[str]:
    named = scene.command.get("assembly") if scene.op else None
    first = scene.round.first_assembly if scene.round else 0
    for position, new in enumerate(scene.after.assemblies):
        if position >= len(scene.before.assemblies):
            if new.status not in TASK_LIVE:
                yield f"assembly {position} began as {new.status}"
        elif position != named and (old := scene.before.assemblies[position]) != new:
            over = _may_tidy(scene) and (scene.after.status not in TAIL or position < first)
            if not (over and old.status != "COMPLETED" and new.status in _CANCELLED):
                yield f"assembly {position} went from {old.status} to {new.status}"


def _stray_judgement_changes(scene: PlanScene) -> Iterator[str]:
    named = scene.command.get("judgement") if scene.op else None
    for position, new in enumerate(scene.after.judgements):
        if position >= len(scene.before.judgements):
            if not new.open:
                yield f"judgement {position} began closed"
        elif scene.before.judgements[position] != new:
            over = scene.after.status not in TAIL or not scene.is_this_rounds(position)
            closable = (
                position == named or scene.step.op == "restart" or (over and _may_tidy(scene))
            )
            if new.open or not closable:
                yield f"judgement {position} {'opened again' if new.open else 'closed'}"


def _stray_closings(
    scene: PlanScene,
    kind: str,
    before: tuple[Request | Decision, ...],
    after: tuple[Request | Decision, ...],
) -> Iterator[str]:
    named = scene.command.get(kind) if scene.op else None
    lost = kind == "request" and scene.step.op == "restart"
    for position, new in enumerate(after):
        if position >= len(before):
            if not new.open:
                yield f"{kind} {position} began closed"
        elif (old := before[position]) != new:
            if new.open or replace(old, open=False) != new:
                yield f"{kind} {position} was rewritten"
            over = scene.after.status not in LIVE or not holds(old.reason, scene.stall)
            if not (position == named or lost or (over and _may_tidy(scene))):
                yield f"{kind} {position} closed"


def _is_abandoning(scene: PlanScene) -> bool:
    return scene.ended and scene.after.status in ABANDONED


def _may_tidy(scene: PlanScene) -> bool:
    """What may be closed is closed by the command that makes it so, and only these can."""
    return bool(scene.entered) or scene.op in ("task", "choose")
