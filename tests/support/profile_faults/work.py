"""Faults of the review gate, of assemblies and of trees."""

from dataclasses import replace

from plangate.reference_impl.engine import briefs, derive, gate, tasks, trees
from plangate.reference_impl.engine.commands import Engine
from plangate.reference_impl.engine.model import Assembly
from plangate.spec.profiles import Stakes

from .registry import fault

NO_TESTS = "no test run is recorded"


def without_profiles(policy):
    return replace(policy, profiles=frozenset())


def with_runs(initiative, runs):
    return replace(initiative, test_runs=tuple(runs))


@fault("gate-bypass", gate.report_status)
def items_walk_past(sound, initiative, key, status, reason, policy):
    policy = without_profiles(policy) if isinstance(key, str) else policy
    return sound(initiative, key, status, reason, policy)


@fault("gate-bypass", gate.report_status)
def assemblies_walk_past(sound, initiative, key, status, reason, policy):
    policy = without_profiles(policy) if isinstance(key, int) else policy
    return sound(initiative, key, status, reason, policy)


@fault("unverified-work", Engine.hand_in)
def only_the_first_artifact_is_probed(sound, engine, name, plan, task, **run):
    for path in engine.brief(name, plan, task).artifacts[1:]:
        (engine.workspace(name) / path).touch()
    return sound(engine, name, plan, task, **run)


@fault("unverified-work", gate._faults)
def a_chat_counts_as_work(sound, initiative, task, run):
    return sound(initiative, task, replace(run, tool_calls=1))


@fault("unverified-work", gate._faults)
def no_test_run_abstains(sound, initiative, task, run):
    return [each for each in sound(initiative, task, run) if each != NO_TESTS]


@fault("unverified-work", gate._faults)
def an_assembly_needs_no_tests(sound, initiative, task, run):
    faults = sound(initiative, task, run)
    return [each for each in faults if each != NO_TESTS or not isinstance(task, Assembly)]


@fault("unverified-work", gate._faults)
def another_tasks_tests_count(sound, initiative, task, run):
    own = tasks.task_id(initiative, task)
    runs = (replace(each, task_id=own) for each in initiative.test_runs)
    return sound(with_runs(initiative, runs), task, run)


@fault("unverified-work", gate._faults)
def any_passing_run_will_do(sound, initiative, task, run):
    runs = sorted(initiative.test_runs, key=lambda each: each.passed)
    return sound(with_runs(initiative, runs), task, run)


@fault("sound-work-refused", gate._faults)
def a_failure_is_never_forgiven(sound, initiative, task, run):
    runs = sorted(initiative.test_runs, key=lambda each: not each.passed)
    return sound(with_runs(initiative, runs), task, run)


@fault("unreviewed-work", gate.hand_in)
def the_author_reviews(sound, initiative, key, run):
    return sound(initiative, key, replace(run, author="somebody else"))


@fault("unreviewed-work", gate.hand_in)
def nobody_reviews(sound, initiative, key, run):
    return sound(initiative, key, replace(run, reviewer=run.reviewer or "nobody"))


@fault("assembly-identity", tasks.task_id)
def the_id_ignores_the_round(sound, initiative, task):
    return sound(initiative, replace(task, round=0) if isinstance(task, Assembly) else task)


@fault("assembly-identity", tasks.task_id)
def the_id_ignores_the_plan(sound, initiative, task):
    return sound(initiative.up_to(0), task)


@fault("assembly-identity", tasks.task_id)
def the_id_follows_the_clock(sound, initiative, task):
    return f"{sound(initiative, task)}/{initiative.seq}"


@fault("assembly-brief", briefs.brief_of)
def no_paths_are_declared(sound, initiative, task, policy):
    return sound(initiative, task, without_profiles(policy))


@fault("assembly-brief", briefs.brief_of)
def the_last_criterion_is_dropped(sound, initiative, task, policy):
    return sound(replace(initiative, criteria=initiative.criteria[:-1]), task, policy)


@fault("assembly-brief", briefs._one_above)
def stakes_wrap_round(sound, items):
    return Stakes.LOW if any(item.stakes == Stakes.CRITICAL for item in items) else sound(items)


@fault("assembly-brief", briefs._one_above)
def stakes_follow_the_first_item(sound, items):
    return sound(items[:1])


@fault("early-container", trees.require_parts_done)
def a_parent_need_not_wait(sound, plan, item):
    pass


@fault("early-container", tasks._reopen_parent)
def a_parent_stays_done(sound, initiative, parent):
    return initiative


@fault("evidence-collision", briefs._slug)
def slugs_run_together(sound, item_id):
    return sound(item_id).partition("+")[0]


@fault("evidence-collision", briefs._slug)
def ids_are_used_as_they_are(sound, item_id):
    return item_id


@fault("evidence-collision", trees.address)
def paths_are_keyed_on_the_top_item(sound, plan, item):
    return sound(plan, item)[:1]


@fault("tree-brief", trees.children)
def the_root_names_every_leaf(sound, plan, parent):
    return list(plan.items) if parent is None else sound(plan, parent)


@fault("silent-stall", derive._item_stall, profile="trees")
def a_waiting_parent_hides_dead_children(sound, outstanding):
    return sound([replace(item, parent=None) for item in outstanding])


@fault("invalid-plan", trees.is_forest, profile="trees")
def a_parent_need_not_exist(sound, items):
    return sound([item for item in items if item.parent != "nobody"])
