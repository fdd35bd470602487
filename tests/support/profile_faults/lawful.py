"""Other ways to be right."""

from dataclasses import replace

from plangate.reference_impl.engine import gate, tasks, timeouts, transitions, trigger
from plangate.reference_impl.engine.workspace import Denied, Workspace
from plangate.spec.lifecycle import TaskStatus
from plangate.spec.profiles import Disposition

from .registry import variant


def handed_in(sound, initiative, key, run, old, new):
    gated = sound(initiative, key, run)
    is_old = tasks.find(gated.plan, key).status == old
    return tasks.set_status(initiative, key, new) if is_old else gated


@variant("review-gate", gate.hand_in)
def refused_work_goes_back_to_its_worker(*arguments):
    return handed_in(*arguments, TaskStatus.REJECTED, TaskStatus.IN_PROGRESS)


@variant("review-gate", gate.hand_in)
def unreviewed_work_fails(*arguments):
    return handed_in(*arguments, TaskStatus.BLOCKED, TaskStatus.FAILED)


@variant("review-gate", tasks.set_status)
def runs_of_tests_outlive_rework(sound, initiative, *change):
    changed = sound(replace(initiative, test_runs=()), *change)
    return replace(changed, test_runs=initiative.test_runs)


@variant("trees", tasks._reopen_parent)
def a_reopened_parent_is_in_progress(sound, initiative, parent):
    if sound(initiative, parent) is initiative:
        return initiative
    return tasks.set_status(initiative, parent, TaskStatus.IN_PROGRESS)


@variant("judge-sandbox", Workspace._inside)
def only_direct_paths_are_served(sound, workspace, path):
    if (found := sound(workspace, path)) != workspace._root / path or path.startswith("/"):
        raise Denied("not a direct path")
    return found


@variant("dispositions", trigger.ask)
def the_budget_is_named_before_the_switch(sound, plan, policy):
    answer, is_spent = sound(plan, policy), plan.generation >= policy.settings.max_generations
    return Disposition.BUDGET_EXHAUSTED if is_spent and answer in trigger.REFUSALS else answer


@variant("subsystems", transitions._tidied)
def an_ended_plans_extensions_stay_open(sound, plan):
    return replace(sound(plan), extensions=plan.extensions)


@variant("leases", timeouts.dispatch_again)
def a_new_dispatch_is_assigned_at_once(sound, initiative, policy):
    after = sound(initiative, policy)
    if after is initiative or after.plan.assemblies[-1].status != TaskStatus.CREATED:
        return after
    return tasks.set_status(after, len(after.plan.assemblies) - 1, TaskStatus.ASSIGNED)
