"""Status changes. Each is checked against the tables, gets its ledger row and tidies up."""

from collections.abc import Sequence
from dataclasses import replace

from ...spec.lifecycle import (
    ABANDONED,
    LIVE,
    PLAN_EDGES,
    PROJECT_EDGES,
    PROJECT_FOLLOWS,
    TAIL,
    TASK_FINISHED,
    PlanStatus,
    ProjectStatus,
    TaskStatus,
)
from .derive import are_valid
from .model import Hop, Initiative, Item, Plan, Refused, Work
from .trees import MOST_LEVELS


def open_project(name: str, criteria: Sequence[str]) -> Initiative:
    initiative = Initiative(name, tuple(criteria))
    return _record(initiative, None, None, initiative.status, "submit")


def add_plan(
    initiative: Initiative, items: Sequence[Item], generation: int, actor: str
) -> Initiative:
    """The one way in for plans, so that no route can bring items that are not valid."""
    if not are_valid(items):
        raise Refused(
            "a plan needs items with distinct ids, each with an artifact or an option, and any"
            f" parent must be a work item, in a tree of at most {MOST_LEVELS} levels"
        )
    plan = Plan(tuple(items), generation)
    position = len(initiative.plans)
    initiative = replace(initiative, plans=(*initiative.plans, plan))
    return _record(initiative, position, None, plan.status, actor)


def supersede(
    initiative: Initiative, items: Sequence[Item], generation: int, actor: str
) -> Initiative:
    return add_plan(move_plan(initiative, PlanStatus.SUPERSEDED, actor), items, generation, actor)


def fail_plan(initiative: Initiative, reason: str, actor: str) -> Initiative:
    initiative = move_plan(initiative, PlanStatus.FAILED, actor)
    return initiative.with_plan(replace(initiative.plan, failure_reason=reason))


def move_plan(initiative: Initiative, to: PlanStatus, actor: str) -> Initiative:
    origin = initiative.plan.status
    if to not in PLAN_EDGES[origin]:
        raise Refused(f"a plan cannot move from {origin} to {to}")
    initiative = initiative.with_plan(_tidied(replace(initiative.plan, status=to)))
    initiative = _record(initiative, len(initiative.plans) - 1, origin, to, actor)
    project = PROJECT_FOLLOWS.get(to, initiative.status)
    if project == initiative.status:
        return initiative
    return move_project(initiative, project, "rollup")


def move_project(initiative: Initiative, to: ProjectStatus, actor: str) -> Initiative:
    origin = initiative.status
    if to not in PROJECT_EDGES[origin]:
        raise Refused(f"a project cannot move from {origin} to {to}")
    return _record(replace(initiative, status=to), None, origin, to, actor)


def _record(
    initiative: Initiative, plan: int | None, origin: str | None, to: str, actor: str
) -> Initiative:
    hop = Hop(initiative.seq + 1, plan, origin, to, actor)
    return replace(initiative, ledger=(*initiative.ledger, hop), seq=hop.seq)


def _tidied(plan: Plan) -> Plan:
    """Close what the plan's new status leaves without a purpose."""
    if plan.status not in TAIL:
        plan = replace(
            plan,
            judgements=tuple(replace(each, open=False) for each in plan.judgements),
            assemblies=tuple(
                each if each.status in TASK_FINISHED else replace(each, status=TaskStatus.CANCELLED)
                for each in plan.assemblies
            ),
        )
    if plan.status not in LIVE:
        plan = replace(plan, requests=tuple(replace(each, open=False) for each in plan.requests))
        plan = replace(plan, decisions=tuple(replace(each, open=False) for each in plan.decisions))
        extensions = tuple(replace(each, open=False) for each in plan.extensions)
        plan = replace(plan, extensions=extensions)
    if plan.status in ABANDONED:
        plan = replace(plan, items=tuple(_cancelled(item) for item in plan.items))
    return plan


def _cancelled(item: Item) -> Item:
    if isinstance(item, Work) and item.status is not None and item.status not in TASK_FINISHED:
        return replace(item, status=TaskStatus.CANCELLED, reason=None)
    return item
