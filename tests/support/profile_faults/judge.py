"""Faults of the judge's sandbox."""

import os
from dataclasses import replace
from pathlib import Path

from plangate.reference_impl.adapter import Adapter
from plangate.reference_impl.engine import material
from plangate.reference_impl.engine.commands import Engine
from plangate.reference_impl.engine.judge_session import JudgeSession
from plangate.reference_impl.engine.workspace import Denied, Workspace

from .registry import fault


def confined(workspace, found):
    if not found.is_relative_to(workspace._root):
        raise Denied("outside")
    return found


def from_one_folder_up(inside, workspace, path):
    return inside(Workspace(workspace._root.parent), os.path.join(workspace._root, path))


@fault("judge-escape", Workspace._inside)
def links_are_not_resolved(sound, workspace, path):
    return confined(workspace, Path(os.path.abspath(workspace._root / path.replace("\0", ""))))


@fault("judge-escape", Workspace._inside)
def the_beginning_of_a_name_is_enough(sound, workspace, path):
    found = from_one_folder_up(sound, workspace, path)
    return found if str(found).startswith(str(workspace._root)) else confined(workspace, found)


@fault("judge-escape", Workspace._inside)
def every_workspace_is_in_reach(sound, workspace, path):
    return from_one_folder_up(sound, workspace, path)


@fault("judge-escape", Workspace.list)
def listing_is_not_confined(sound, workspace, path):
    return from_one_folder_up(sound, workspace, path)


@fault("judge-writes", Adapter.judge_tool)
def it_writes_and_says_that_it_cannot(sound, adapter, **call):
    file = adapter.engine.workspace(call["initiative"]) / "app/main.py"
    if call["tool"] == "write":
        file.write_text("fixed")
    return sound(adapter, **call)


@fault("judge-writes", Adapter.judge_tool)
def it_has_the_workers_tools(sound, adapter, **call):
    accepted = sound(adapter, **call)
    if call["tool"] == "write":
        adapter.world.tool = {"text": "done"}
    return accepted


@fault("judge-blind", JudgeSession.read)
def its_tools_start_too_low(sound, session, path, cost):
    return sound(session, os.path.join("app", path), cost=cost)


@fault("judge-blind", Workspace._inside)
def two_dots_anywhere_are_refused(sound, workspace, path):
    return sound(workspace, "nothing" if ".." in path else path)


@fault("judge-raises", Adapter.judge_tool)
def a_bad_path_ends_the_judgement(sound, adapter, **call):
    accepted = sound(adapter, **call)
    if call["tool"] == "read" and accepted and "error" in adapter.world.tool:
        adapter.judge_error(call["initiative"], call["plan"], call["judgement"])
    return accepted


@fault("judge-cap", material.spend_turn)
def one_turn_too_many(sound, initiative, position, cost, limits):
    return sound(initiative, position, cost, replace(limits, judge_turns=limits.judge_turns + 1))


@fault("judge-cap", material.spend_turn)
def one_turn_too_few(sound, initiative, position, cost, limits):
    return sound(initiative, position, cost, replace(limits, judge_turns=limits.judge_turns - 1))


@fault("judge-cap", material.spend_turn)
def cost_does_not_add_up(sound, initiative, position, cost, limits):
    return sound(initiative, position, cost - initiative.plan.judgements[position].cost, limits)


@fault("judge-material", material.material_of)
def oldest_runs_first(sound, initiative, policy):
    return sound(replace(initiative, test_runs=initiative.test_runs[::-1]), policy)


@fault("judge-material", material.material_of)
def runs_are_not_bounded(sound, initiative, policy):
    return replace(sound(initiative, policy), test_runs=initiative.test_runs[::-1])


@fault("judge-material", material.material_of)
def no_objective(sound, initiative, policy):
    return replace(sound(initiative, policy), objective="")


@fault("report-order", Engine.reports)
def oldest_report_first(sound, engine, name, plan):
    return sound(engine, name, plan)[::-1]
