"""Each of lint's rules that is not on a table. A rule that is not switched on returns None."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ...core.finding import MOST_SOURCE, Finding, FlowStep
from ...core.registry import Registry, require_whole
from ...core.rules import rules_of
from ...machine.table import on_table
from .configured import callable_named, defined
from .declared import flow_of, writer_of
from .findings import Checked, InConfiguration, Located, finding_in, located
from .job import LintJob
from .lapses.fallbacks import fallbacks
from .lapses.guards import idle_guard_at
from .lapses.terminal import TerminalTests
from .machine import Problem, SourceMachine
from .must_call import reaches
from .names.references import References
from .reading.tree import Node, qualified
from .suppressions import ANY_RULE, Suppression, Suppressions
from .tables.evaluation.values import Unreadable


@dataclass
class ProjectContext:
    job: LintJob
    references: References
    suppressions: Suppressions
    machines: dict[str, SourceMachine | None] = field(default_factory=dict)  # None: unreadable
    problems: list[tuple[str, Problem]] = field(default_factory=list)  # with their TOML table


on_machine: Registry[Callable[[SourceMachine], Checked | None]] = Registry()
# These run last, and in the order in which they stand here.
on_project: Registry[Callable[[ProjectContext], Checked | None]] = Registry()


@on_machine("sole-writer")
def sole_writer(machine: SourceMachine) -> Checked | None:
    if (writers := machine.options.writers) is None:
        return None
    allowed = (
        f"only {', '.join(writers)} may" if 0 < len(writers) <= 2 else "it is not in `writers`"
    )
    found = []
    for write in (each for each in machine.writes if not machine.is_licensed(each)):
        verb = "writes" if write.is_certain else "may write"
        repair = "go through a listed writer, or add `# lint-allow: sole-writer -- <reason>`"
        if not write.is_certain:
            repair = f"if the call only reads the state, list it in `readers`; else {repair}"
        fault, flow = f"{verb} {machine.model.done}, but {allowed}", flow_of(write)
        found.append(_of_function(machine, write.site, "sole-writer", fault, flow, repair))
    return Checked(len(machine.subject.mentions), found)


@on_machine("fallback-done")
def fallback_done(machine: SourceMachine) -> Checked:
    repair, found = "fail the work, or leave it live, when its outcome is not known", []
    for constant, cause, write in fallbacks(machine.subject, machine.followed):
        fault, flow = f"chooses {machine.model.done} because {cause}", flow_of(write)
        found.append(_of_function(machine, constant, "fallback-done", fault, flow, repair))
    return Checked(len(machine.followed.starts), found)


@on_machine("idle-guard")
def idle_guard(machine: SourceMachine) -> Checked:
    repair = "make the test stop the write, or list the function in `reopens`"
    tests, found = TerminalTests(machine.subject, machine.model), []
    guards = [each for each in tests.candidates() if not machine.may_reopen(each)]
    for guard in guards:
        if idle := idle_guard_at(tests, guard):
            flag, write = idle
            how = f"behind `{flag.text}`, which nothing sets" if flag else "and goes on"
            flow = [FlowStep(write.module.path, write.line, "the status is written anyway")]
            fault = f"tests for a terminal state {how}"
            found.append(_of_function(machine, flag or guard, "idle-guard", fault, flow, repair))
    return Checked(len(guards), found)


def _of_function(
    machine: SourceMachine, at: Node, rule: str, fault: str, flow: list[FlowStep], repair: str
) -> Located:
    """To a baseline, the same line in another function is another fault."""
    name, line = machine.model.name, at.module.source_line(at.line)[:MOST_SOURCE]
    identity = " ".join([f"{name}: {qualified(at)}:", *line.split()])
    message = f"{name}: {writer_of(at)} {fault}"
    return located(at, rule, message, flow=flow, notes={"repair": repair}, identity=identity)


@on_project("must-call")
def must_call(context: ProjectContext) -> Checked | None:
    names, pairs, found = context.references.names, context.job.options.must_call, []
    for pair in pairs:
        try:
            callers, callee = defined(names, pair.caller), callable_named(names, pair.callee)
        except Unreadable as error:
            context.problems.append(("must-call", Problem("", error)))
            continue
        caller = (names.defined_by(callers[-1]) or callers)[-1]
        if not reaches(context.references, caller, callee):
            message = f"nothing that runs in {pair.caller} reaches a call of {pair.callee}"
            listed = InConfiguration(context.job.path, [pair.caller])
            place = caller if isinstance(caller, Node) else listed
            name, identity = pair.callee.rpartition(".")[2], f"{pair.caller} -> {pair.callee}"
            found.append(located(place, "must-call", message, name, identity=identity))
    return Checked(len(pairs), found) if pairs else None


@on_project("unreadable")
def unreadable(context: ProjectContext) -> Checked:
    project, found = context.references.project, []
    for table, (key, error) in context.problems:
        message = f"{table}.{key}: {error}" if key else f"{table}: {error}"
        words = [table, key or str(error).partition(" ")[0]]
        place = error.at or InConfiguration(context.job.path, words)
        found.append(located(place, "unreadable", message))
    for path, unparsable in project.unparsable.items():
        message = f"this file matters, and cannot be read: {unparsable}"
        finding = Finding(rule="unreadable", message=message, path=path, line=unparsable.line)
        found.append(Located(finding, None))
    return Checked(len(project.loaded) + len(project.unparsable), found)


@on_project("bad-suppression")
def bad_suppression(context: ProjectContext) -> Checked | None:
    suppressions = context.suppressions
    return Checked(suppressions.count, suppressions.bad) if suppressions.count else None


@on_project("unused-suppression")
def unused_suppression(context: ProjectContext) -> Checked | None:
    if not context.suppressions.count or context.problems or context.references.project.unparsable:
        return None  # what a suppression covers may be among what was not read
    message = (
        "this suppression covers no finding; it must be on a line of the statement,"
        " and name its state, edge or callee if the statement has several at fault"
    )
    found = [
        Located(finding_in(each.module, each.offset, "unused-suppression", message), None)
        for each in context.suppressions.good
        if not each.is_used and not _may_be_for_watch(context, each)
    ]
    return Checked(context.suppressions.count, found)


def _may_be_for_watch(context: ProjectContext, suppression: Suppression) -> bool:
    """Watch has rules of its own, and sees the writers of a column that never name the state."""
    if suppression.statement is None:
        return False
    if not set(suppression.rules) <= {ANY_RULE, *on_table, *on_machine, *on_project}:
        return True
    text, (start, end) = suppression.module.text, suppression.statement
    code = text[text.rfind("\n", 0, start) + 1 : end]
    watched = [each.model for each in context.machines.values() if each and each.model.column]
    is_named = any(each.state(word) for each in watched for word in re.findall(r"\w+", code))
    can_send_sql = bool(re.match(r"(?s)(?!\s*(async )?def |\s*class ).*(\(|\bwith )", code))
    return bool(watched) and suppression.is_for("sole-writer") and can_send_sql and not is_named


require_whole(rules_of("lint"), on_table, on_machine, on_project)
