"""Rules on an initiative's hops and the ledger that records them."""

from ....spec.lifecycle import (
    LIVE,
    PLAN_EDGES,
    PROJECT_EDGES,
    PROJECT_FOLLOWS,
    PROJECT_TERMINAL,
    PlanStatus,
    ProjectStatus,
)
from ....spec.replies import Initiative, Row
from ..scene import InitiativeScene
from .ruling import Breach, Ruling

_HOPS: set[tuple[str, str | None, str]] = {
    ("plan", None, PlanStatus.PENDING_REVIEW),
    ("project", None, ProjectStatus.PLANNING),
    *(("plan", origin, to) for origin, targets in PLAN_EDGES.items() for to in targets),
    *(("project", origin, to) for origin, targets in PROJECT_EDGES.items() for to in targets),
}


def forbidden_edge(scene: InitiativeScene) -> Ruling:
    for row in scene.rows:
        if (row.entity, row.origin, row.to) not in _HOPS:
            return Breach("only hops that the tables list", _told(row))
    return bool(scene.rows)


def single_predecessor(scene: InitiativeScene) -> Ruling:
    completed = False
    for row in scene.rows:
        if row.to == "COMPLETED" != row.origin:
            if row.origin != "EVALUATING":
                return Breach("COMPLETED is entered from EVALUATING alone", _told(row))
            completed = True
    return completed


def terminal_has_exit(scene: InitiativeScene) -> Ruling:
    before, after = scene.before, scene.after
    if before is None:
        return False
    ended: list[tuple[int | None, str, str]] = [
        (index, old.status, new.status)
        for index, (old, new) in enumerate(zip(before.plans, after.plans, strict=False))
        if old.status not in LIVE
    ]
    if before.project in PROJECT_TERMINAL:
        ended.append((None, before.project, after.project))
    for index, old, new in ended:
        for status in (*(row.to for row in scene.rows if _entity(row) == index), new):
            if status != old:
                return Breach(f"{_named(index)} stays {old}", f"it went to {status}")
    return bool(ended) and scene.op is not None


def ledger_gap(scene: InitiativeScene) -> Ruling:
    before, after = scene.before, scene.after
    if before and after.ledger[: len(before.ledger)] != before.ledger:
        return Breach("stored rows never change", "an earlier row changed or vanished")
    reached = _statuses(before) if before else {}
    seq = latest_seq(before)
    for row in scene.rows:
        if not (row.actor or "").strip():
            return Breach("every row names its actor", f"{_told(row)} with none")
        if row.seq <= seq:
            return Breach("seq rises with every row and report", f"{row.seq} came after {seq}")
        entity = _entity(row)
        if row.origin != reached.get(entity) or row.origin == row.to:
            due = f"each row leaves the status last reached ({reached.get(entity)}) for another"
            return Breach(due, f"a row says that {_told(row)}")
        reached[entity], seq = row.to, row.seq
    now = _statuses(after)
    if reached != now:
        entity = next(each for each in (*now, *reached) if now.get(each) != reached.get(each))
        happened = f"{_named(entity)} is {now.get(entity)}; its rows end at {reached.get(entity)}"
        return Breach("a row for every hop", happened)
    return bool(scene.rows)


def project_mirror(scene: InitiativeScene) -> Ruling:
    before, after = scene.before, scene.after
    if not after.plans:
        return False
    was = before.project if before else ProjectStatus.PLANNING
    last = after.plans[-1].status
    due = PROJECT_FOLLOWS.get(last, was)
    if was == "CANCELLED" or (scene.op == "cancel" and scene.step.due):
        due = after.project  # terminal-has-exit and no-exit hold it then
    if after.project != due:
        return Breach(f"the project is {due}, as its last plan is {last}", f"it is {after.project}")
    delivered = "COMPLETED" in [plan.status for plan in after.plans]
    if after.objective_done != delivered:
        happened = f"it is {str(after.objective_done).lower()}, and the last plan is {last}"
        return Breach("objective_done says whether a plan is COMPLETED", happened)
    return bool(scene.rows)


def latest_seq(initiative: Initiative | None) -> float:
    latest = initiative.ledger[-1].seq if initiative and initiative.ledger else float("-inf")
    for plan in initiative.plans if initiative else ():
        if plan.reports:
            latest = max(latest, plan.reports[-1].seq)
    return latest


def _statuses(initiative: Initiative) -> dict[int | None, str]:
    statuses: dict[int | None, str] = {None: initiative.project}
    for index, plan in enumerate(initiative.plans):
        statuses[index] = plan.status
    return statuses


def _entity(row: Row) -> int | None:
    if row.entity == "project":
        return None
    return -1 if row.plan is None else row.plan


def _named(entity: int | None) -> str:
    return "the project" if entity is None else f"plan {entity}"


def _told(row: Row) -> str:
    if row.origin is None:
        return f"{_named(_entity(row))} began as {row.to}"
    return f"{_named(_entity(row))} went from {row.origin} to {row.to}"
