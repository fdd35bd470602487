"""Waiting that must end: on a worker, a judge, a planner or a dispatch.

Whatever begins a wait leaves `since` empty, and the next pass stamps it. So only this module
knows the time.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ...spec.lifecycle import RUNNING, TaskStatus
from ...spec.profiles import LEASED, Profile
from . import evaluate, stalls, tasks
from .model import Initiative, Plan, Refused, TaskKey, Work, put
from .policy import Policy

Part = Literal["items", "assemblies", "judgements", "requests"]


def advance(initiative: Initiative, policy: Policy, now: float) -> Initiative:
    """Stamp the waits that have just begun, and end every one that has run out."""
    if initiative.plan.status not in RUNNING:
        return initiative
    for part, position, seconds in list(_waits(initiative.plan, policy)):
        since = getattr(initiative.plan, part)[position].since
        if since is None:
            initiative = stamped(initiative, part, position, now)
        elif now - since >= seconds:
            initiative = _run_out(initiative, part, position)
    return initiative


def heartbeat(initiative: Initiative, key: TaskKey) -> Initiative:
    task = tasks.unfinished(initiative.plan, key)
    if task.status is None or task.status not in LEASED:
        raise Refused("no worker holds that task")
    return tasks.set_status(initiative, key, task.status, task.reason)


def dispatch_again(initiative: Initiative, policy: Policy) -> Initiative:
    """An INTERRUPTED assembly is no stall, so nothing else would ever move its plan."""
    plan = initiative.plan
    if Profile.LEASES not in policy.profiles or not plan.assemblies:
        return initiative
    last, assembly = len(plan.assemblies) - 1, plan.assemblies[-1]
    if assembly.status != TaskStatus.INTERRUPTED:
        return initiative
    if assembly.dispatches >= policy.settings.max_attempts:
        return tasks.set_status(initiative, last, TaskStatus.FAILED, "interrupted too often")
    counted = put(plan.assemblies, last, replace(assembly, dispatches=assembly.dispatches + 1))
    initiative = initiative.with_plan(replace(plan, assemblies=counted))
    return tasks.set_status(initiative, last, TaskStatus.CREATED)


def stamped(initiative: Initiative, part: Part, position: int, since: float) -> Initiative:
    values = getattr(initiative.plan, part)
    changed = put(values, position, replace(values[position], since=since))
    return initiative.with_plan(replace(initiative.plan, **{part: changed}))  # type: ignore[arg-type]


def _waits(plan: Plan, policy: Policy) -> Iterator[tuple[Part, int, float]]:
    """Each wait that has a limit, with that limit."""
    limits = policy.limits
    if Profile.LEASES in policy.profiles:
        for position, item in enumerate(plan.items):
            if isinstance(item, Work) and item.status in LEASED:
                yield "items", position, limits.lease_seconds
        for position, assembly in enumerate(plan.assemblies):
            if assembly.status in LEASED:
                yield "assemblies", position, limits.lease_seconds
    if Profile.JUDGE_SANDBOX in policy.profiles:
        for position, judgement in enumerate(plan.judgements):
            if judgement.open:
                yield "judgements", position, limits.judge_seconds
    if Profile.DISPOSITIONS in policy.profiles:
        for position, assembly in enumerate(plan.assemblies):
            if assembly.status == TaskStatus.CREATED:
                yield "assemblies", position, limits.dispatch_seconds
        for position, request in enumerate(plan.requests):
            if request.open:
                yield "requests", position, limits.replan_seconds


def _run_out(initiative: Initiative, part: Part, position: int) -> Initiative:
    plan = initiative.plan
    if part == "judgements":
        return evaluate.close_judgement(initiative, position)
    if part == "requests":
        return stalls.take_planner_result(initiative, position, None)
    if part == "assemblies" and plan.assemblies[position].status == TaskStatus.CREATED:
        return tasks.set_status(initiative, position, TaskStatus.FAILED, "no worker took it")
    key = position if part == "assemblies" else plan.items[position].id
    return tasks.set_status(initiative, key, TaskStatus.INTERRUPTED, "its lease ran out")
