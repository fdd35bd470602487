"""Faults of timeouts and leases."""

from dataclasses import replace

from plangate.reference_impl.engine import tasks, timeouts
from plangate.spec.lifecycle import TaskStatus

from .registry import fault


def with_status(initiative, part, position, status):
    key = position if part == "assemblies" else initiative.plan.items[position].id
    return tasks.set_status(initiative, key, status)


def taken_for(plan, old, new):
    """The plan, with each item's status `old` read as `new`."""
    items = [
        replace(item, status=new) if getattr(item, "status", None) == old else item
        for item in plan.items
    ]
    return replace(plan, items=tuple(items))


@fault("judge-cap", timeouts._waits)
def time_is_not_capped(sound, plan, policy):
    return sound(replace(plan, judgements=()), policy)


@fault("wrong-timeout", timeouts._waits)
def the_planner_may_hang(sound, plan, policy):
    return sound(replace(plan, requests=()), policy)


@fault("wrong-timeout", timeouts._waits)
def dispatch_has_the_planners_limit(sound, plan, policy):
    limits = replace(policy.limits, dispatch_seconds=policy.limits.replan_seconds)
    return sound(plan, replace(policy, limits=limits))


@fault("wrong-route", timeouts._run_out, profile="dispositions")
def a_timeout_is_no_error(sound, initiative, part, position):
    if part != "requests":
        return sound(initiative, part, position)
    closed = tuple(replace(each, open=False) for each in initiative.plan.requests)
    return initiative.with_plan(replace(initiative.plan, requests=closed))


@fault("wrong-lease", timeouts._waits)
def an_assigned_task_has_none(sound, plan, policy):
    return sound(taken_for(plan, TaskStatus.ASSIGNED, TaskStatus.CREATED), policy)


@fault("wrong-lease", timeouts._waits)
def waiting_for_a_person_runs_out(sound, plan, policy):
    return sound(taken_for(plan, TaskStatus.AWAITING_INPUT, TaskStatus.IN_PROGRESS), policy)


@fault("wrong-lease", timeouts.heartbeat)
def a_heartbeat_renews_nothing(sound, initiative, key):
    sound(initiative, key)
    return initiative


@fault("wrong-reply", timeouts.heartbeat, profile="leases")
def a_lost_workers_heartbeat_is_taken(sound, initiative, key):
    is_lost = tasks.find(initiative.plan, key).status == TaskStatus.INTERRUPTED
    return initiative if is_lost else sound(initiative, key)


@fault("wrong-lease", timeouts._run_out)
def a_lost_task_fails(sound, initiative, part, position):
    return with_status(initiative, part, position, TaskStatus.FAILED)


@fault("assembly-retry", timeouts.dispatch_again)
def it_stays_interrupted(sound, initiative, policy):
    return initiative


@fault("assembly-retry", timeouts.dispatch_again)
def one_dispatch_too_many(sound, initiative, policy):
    more = policy.settings.model_copy(update={"max_attempts": policy.settings.max_attempts + 1})
    return sound(initiative, replace(policy, settings=more))
