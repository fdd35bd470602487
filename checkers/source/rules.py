"""Each of lint's rules that is not on a table. A rule that is not switched on returns None."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...core.finding import Finding
from ...core.registry import Registry, require_whole
from ...core.rules import rules_of
from ...machine.table import on_table
from .configured import callable_named, defined
from .declared import flow_of, writer_of
from .findings import Checked, Located, finding_in, in_configuration, located
from .job import LintJob
from .machine import Problem, SourceMachine
from .must_call import reaches
from .names.references import References
from .reading.tree import Node
from .suppressions import Suppressions
from .tables.evaluation.values import Unreadable
from .writes.worklist import Write


@dataclass
class ProjectContext:
    job: LintJob
    references: References
    suppressions: Suppressions
    problems: list[tuple[str, Problem]] = field(default_factory=list)  # with their TOML table


on_machine: Registry[Callable[[SourceMachine], Checked | None]] = Registry()
# These run last, and in the order in which they stand here.
on_project: Registry[Callable[[ProjectContext], Checked | None]] = Registry()


@on_machine("sole-writer")
def sole_writer(machine: SourceMachine) -> Checked | None:
    if machine.options.writers is None:
        return None
    found = [_unlicensed(machine, each) for each in machine.writes if not machine.is_licensed(each)]
    return Checked(len(machine.subject.mentions), found)


def _unlicensed(machine: SourceMachine, write: Write) -> Located:
    writer, writers = writer_of(write.site), machine.options.writers or ()
    verb = "writes" if write.is_certain else "may write"
    allowed = (
        f"only {', '.join(writers)} may" if 0 < len(writers) <= 2 else "it is not in `writers`"
    )
    repair = "go through a listed writer, or add `# lint-allow: verified-completion -- <reason>`"
    if not write.is_certain:
        repair = f"if the call only reads the state, list it in `readers`; else {repair}"
    message = f"{machine.model.name}: {writer} {verb} {machine.model.done}, but {allowed}"
    notes = {"repair": repair}
    return located(write.site, "sole-writer", message, flow=flow_of(write), notes=notes)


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
            found.append(
                located(caller, "must-call", message)
                if isinstance(caller, Node)
                else in_configuration(context.job.path, [pair.caller], "must-call", message)
            )
    return Checked(len(pairs), found) if pairs else None


@on_project("unreadable")
def unreadable(context: ProjectContext) -> Checked:
    project, found = context.references.project, []
    for table, (key, error) in context.problems:
        message = f"{table}.{key}: {error}" if key else f"{table}: {error}"
        words = [table, key or str(error).partition(" ")[0]]
        found.append(
            located(error.at, "unreadable", message)
            if error.at
            else in_configuration(context.job.path, words, "unreadable", message)
        )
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
    message = "this suppression covers no finding; it must be on a line of the statement"
    found = [
        Located(finding_in(each.module, each.offset, "unused-suppression", message), None)
        for each in context.suppressions.good
        if not each.is_used
    ]
    return Checked(context.suppressions.count, found)


require_whole(rules_of("lint"), on_table, on_machine, on_project)
