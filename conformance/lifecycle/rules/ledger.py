"""Rules on an initiative's hops and the ledger that records them."""

from collections.abc import Iterator
from functools import lru_cache

from ....core.results import Breach, Result
from ....machine import records
from ....machine.builtin import PLAN, PROJECT
from ....machine.history import check_history
from ....machine.model import Transition
from ....spec.lifecycle import PROJECT_FOLLOWS, ProjectStatus
from ....spec.replies import Initiative, Row
from ..context import InitiativeContext, on_initiative


def transition_rulings(context: InitiativeContext) -> Iterator[tuple[str, Breach | None]]:
    """What the rules that every machine shares say of the new rows."""
    before, after = context.before, context.after
    for row in context.rows:
        yield from _rulings(_entity(row), row.origin, row.to, row.actor)
    if before is None:
        return
    # An ending that was left counts whatever the rows say.
    if before.project != after.project and before.project in PROJECT.ends():
        yield from _rulings(None, before.project, after.project, None)
    for index, (old, new) in enumerate(zip(before.plans, after.plans, strict=False)):
        if old.status != new.status and old.status in PLAN.ends():
            yield from _rulings(index, old.status, new.status, None)


@lru_cache(maxsize=4_096)  # a run makes the same few changes over and over
def _rulings(
    entity: int | None, source: str | None, target: str, actor: str | None
) -> list[tuple[str, Breach | None]]:
    occasions = check_history(
        PROJECT if entity is None else PLAN, [Transition(source, target, actor)]
    )
    return [(rule, breach and _about(entity, breach)) for _, rule, breach in occasions]


@on_initiative("ledger-gap")
def ledger_gap(context: InitiativeContext) -> Result:
    before, after = context.before, context.after
    if before and after.ledger[: len(before.ledger)] != before.ledger:
        return Breach("stored rows never change", "an earlier row changed or vanished")
    reached = _statuses(before) if before else {}
    seq = latest_seq(before)
    for row in context.rows:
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
    return bool(context.rows)


@on_initiative("project-mirror")
def project_mirror(context: InitiativeContext) -> Result:
    before, after = context.before, context.after
    if not after.plans:
        return False
    was = before.project if before else ProjectStatus.PLANNING
    last = after.plans[-1].status
    due = PROJECT_FOLLOWS.get(last, was)
    if was == "CANCELLED" or (context.op == "cancel" and context.step.due):
        due = after.project  # terminal-has-exit and no-exit hold it then
    if after.project != due:
        return Breach(f"the project is {due}, as its last plan is {last}", f"it is {after.project}")
    delivered = "COMPLETED" in [plan.status for plan in after.plans]
    if after.objective_done != delivered:
        happened = f"it is {str(after.objective_done).lower()}, and the last plan is {last}"
        return Breach("objective_done says whether a plan is COMPLETED", happened)
    return bool(context.rows)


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
