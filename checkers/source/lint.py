"""Holds the source rules against a project."""

from collections import Counter
from collections.abc import Iterator

from ...core.finding import Finding, Report
from ...core.results import Unwitnessed, rule_results
from ...core.rules import rules_of
from ...core.words import counted
from ...machine.declared import DeclaredMachine, LintResult
from ...machine.table import on_table
from ...spec.errors import CannotCheck
from .declared import declared
from .drawing import diagram_of
from .findings import Checked, InConfiguration, located
from .job import LintJob, open_project
from .machine import SourceMachine, source_machine
from .reading.limits import with_deep_stack
from .rules import ProjectContext, on_machine, on_project
from .suppressions import Suppressions


def lint(job: LintJob) -> Report[LintResult]:
    if not job.options.machines and not job.options.must_call:
        raise CannotCheck("no machine or must-call is configured; `plangate init` writes one")
    return with_deep_stack(lambda: _lint(job))


def _lint(job: LintJob) -> Report[LintResult]:
    in_source = (
        each.is_in_source or each.writers is not None for each in job.options.machines.values()
    )
    references = open_project(job, may_be_empty=not (job.options.must_call or any(in_source)))
    context = ProjectContext(job, references, Suppressions(references.project))
    machines = context.machines
    for name, options in job.options.machines.items():
        machines[name], problems = source_machine(references, name, options, job.options.readers)
        context.problems += [(f"machines.{name}", each) for each in problems]
    findings: list[Finding] = []
    witnesses: Counter[str] = Counter()
    for rule, checked in _checks(context):
        if checked:
            witnesses[rule] += checked.witnesses
            findings += context.suppressions.standing(rule, checked.found)
    findings.sort(key=lambda e: (e.path, e.line, e.column or 0, e.rule, e.message))
    unread = _unread_rules(context) | set(witnesses if references.project.unparsable else ())
    failed = {finding.rule for finding in findings}
    counts = {"file": len(references.project.files), "machine": len(machines)}
    return Report(
        summary=", ".join(counted(count, noun) for noun, count in counts.items()),
        findings=findings,
        # A baseline may take the findings of such a rule away.
        unchecked=[f"{rule} was checked only in part" for rule in sorted(unread & failed)],
        rules=rule_results(
            (rule.name for rule in rules_of("lint") if rule.name in {*witnesses, *unread}),
            failed=failed,
            witnesses=witnesses,
            unwitnessed=Unwitnessed("pass"),
            inconclusive=dict.fromkeys(unread, "what it needs is unreadable"),
        ),
        result=LintResult(
            {n: declared(m) if m else DeclaredMachine() for n, m in machines.items()}
        ),
        diagrams={
            name: diagram_of(each) for name, each in machines.items() if each and each.variants
        },
        root=job.root,
    )


def _checks(context: ProjectContext) -> Iterator[tuple[str, Checked | None]]:
    for machine in filter(None, context.machines.values()):
        yield from ((rule, _on_table(context.job, machine, rule)) for rule in machine.judged)
        if context.references.project.files:
            yield from ((rule, check(machine)) for rule, check in on_machine.items())
    yield from ((rule, check(context)) for rule, check in on_project.items())


def _on_table(job: LintJob, machine: SourceMachine, rule: str) -> Checked:
    name, found = machine.model.name, []
    for state, target, fault in machine.judged[rule]:
        if fault is None:
            continue
        edge = None if target is None else (state, target)
        part = " -> ".join(edge or [state])
        at = (machine.places.get(edge) if edge else None) or machine.table_at
        place = at or InConfiguration(job.path, [f"machines.{name}", "transitions", state])
        found.append(
            located(place, rule, f"{name}: {fault}", part, edge=edge, identity=f"{name}: {part}")
        )
    return Checked(len(machine.judged[rule]), found)


def _unread_rules(context: ProjectContext) -> set[str]:
    """The rules that a problem with the configuration may have kept from finding something."""
    rules: set[str] = set()
    for name, options in context.job.options.machines.items():
        if any(table == f"machines.{name}" for table, _ in context.problems):
            rules |= {*on_machine, *(on_table if options.transitions else ())}
    return rules | {table for table, _ in context.problems if table in on_project}
