"""Rules on an initiative's hops and the ledger that records them."""

from ....core.results import Breach, Ruling
from ....machine import records
from ....spec.lifecycle import LIVE, PROJECT_FOLLOWS, PROJECT_TERMINAL, ProjectStatus
from ....spec.replies import Initiative, Row
from ..scene import InitiativeScene


def forbidden_edge(scene: InitiativeScene) -> Ruling:
    for row in scene.rows:
        if breach := records.forbidden_edge(row.origin, row.to, records.EDGES[row.entity]):
            return _about(_entity(row), breach)
    return bool(scene.rows)


def single_predecessor(scene: InitiativeScene) -> Ruling:
    completed = False
    for row in scene.rows:
        if row.to == "COMPLETED" != row.origin:
            if breach := records.single_predecessor(row.origin, row.to):
                return _about(_entity(row), breach)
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
            if breach := records.terminal_has_exit(old, status):
                return _about(index, breach)
    return bool(ended) and scene.op is not None


def ledger_gap(scene: InitiativeScene) -> Ruling:
    before, after = scene.before, scene.after
    if before and after.ledger[: len(before.ledger)] != before.ledger:
        return Breach("stored rows never change", "an earlier row changed or vanished")
    reached = _statuses(before) if before else {}
    seq = latest_seq(before)
    for row in scene.rows:
        entity = _entity(row)
        if breach := (
            records.missing_actor(row.origin, row.to, row.actor)
            or records.falling_seq(seq, row.seq)
            or records.broken_link(reached.get(entity), row.origin, row.to)
        ):
            return _about(entity, breach)
        reached[entity], seq = row.to, row.seq
    now = _statuses(after)
    if reached != now:
        for entity in (*now, *reached):
            if breach := records.loose_end(reached.get(entity), now.get(entity)):
                return _about(entity, breach)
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


def _about(entity: int | None, breach: Breach) -> Breach:
    name = "the project" if entity is None else f"plan {entity}"
    return Breach(breach.due, f"{name} {breach.happened}")
