"""Faults of dispositions and of subsystems."""

from dataclasses import replace

from plangate.reference_impl.engine import extensions, standing, trigger
from plangate.reference_impl.engine.shell import Shell
from plangate.spec.lifecycle import Collaborator
from plangate.spec.profiles import Disposition, Subsystem

from .registry import fault


def swapped(value, old, new):
    return new if value == old else value


def awaits_decision(initiative):
    return any(each.open for each in initiative.plan.decisions)


@fault("wrong-disposition", trigger.ask)
def a_spent_budget_reads_as_switched_off(sound, plan, policy):
    return swapped(sound(plan, policy), Disposition.BUDGET_EXHAUSTED, Disposition.DISABLED)


@fault("wrong-route", trigger.ask, profile="dispositions")
def an_absent_planner_is_taken_for_a_refusal(sound, plan, policy):
    return swapped(sound(plan, policy), Disposition.UNAVAILABLE, Disposition.DISABLED)


@fault("wrong-disposition", trigger.noted)
def each_pass_schedules_anew(sound, initiative, answer, policy):
    return sound(
        initiative, swapped(answer, Disposition.ALREADY_RUNNING, Disposition.SCHEDULED), policy
    )


@fault("asked-again", trigger.note_if_running)
def each_pass_asks(sound, initiative, policy):
    if awaits_decision(initiative):
        return trigger.noted(initiative, trigger.ask(initiative.plan, policy), policy)
    return sound(initiative, policy)


@fault("hidden-decision", standing.standing_of)
def only_the_status_shows(sound, initiative, policy):
    return replace(sound(initiative, policy), awaiting_decision=False)


@fault("hidden-decision", standing.standing_of)
def it_awaits_for_ever(sound, initiative, policy):
    return replace(sound(initiative, policy), awaiting_decision=bool(initiative.plan.decisions))


@fault("silent-park", standing.parked)
def no_warning_without_an_integrator(sound, initiative, policy):
    return swapped(sound(initiative, policy), "integrate is not wired", None)


@fault("silent-park", standing.parked)
def no_warning_after_the_last_attempt(sound, initiative, policy):
    return swapped(sound(initiative, policy), "no judgement of this round gave a report", None)


@fault("false-liveness", Shell._is_live)
def retro_needs_no_memory(sound, shell, collaborator):
    return collaborator in shell.policy.wired


@fault("false-liveness", Shell._is_live)
def extension_borrows_the_probe_of_escalation(sound, shell, collaborator):
    return sound(shell, swapped(collaborator, Subsystem.EXTENSION, Collaborator.ESCALATION))


@fault("extension-mixup", extensions.decision_key)
def one_key_for_both(sound, name, plan, item=None):
    return sound(name, plan)


@fault("extension-mixup", extensions.ask)
def each_request_opens_another(sound, initiative, item, policy):
    plan = initiative.plan
    asked = sound(initiative.with_plan(replace(plan, extensions=())), item, policy).plan.extensions
    return initiative.with_plan(replace(plan, extensions=plan.extensions + asked))


@fault("extension-mixup", extensions.ask)
def a_stalls_decision_stands_in_for_it(sound, initiative, item, policy):
    asked = sound(initiative, item, policy)
    return initiative if awaits_decision(initiative) else asked


@fault("wrong-retro", Shell._capture_retro)
def each_pass_captures(sound, shell, initiative):
    return sound(shell, replace(initiative, retro_captured=False))


@fault("wrong-retro", Shell.use_memory)
def the_first_store_is_kept(sound, shell, memory):
    sound(shell, memory and (shell._memory or memory))
