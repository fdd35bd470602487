"""Holds the source rules against a project."""

import re
from collections import Counter

from ...core.finding import Finding, Report, RuleResult
from ...core.options.lint import MustCall
from ...core.rules import rules_of
from ...core.words import counted
from ...spec.errors import CannotCheck
from .configured import callable_named, defined
from .drawing import diagram_of
from .facts import facts_of
from .findings import Located, located
from .job import LintJob, open_project
from .machine import check_table, check_writers, rules_asked_for
from .must_call import reaches
from .names.references import References
from .reading.limits import with_deep_stack
from .reading.tree import Node
from .suppressions import apply_suppressions
from .tables.evaluation.values import Unreadable


def lint(settings: LintJob) -> Report:
    """`facts["machines"]` lists each machine's edges and every write of its done state."""
    if not settings.options.machines and not settings.options.must_call:
        raise CannotCheck("no machine or must-call is configured; `plangate init` writes one")
    return with_deep_stack(lambda: _lint(settings))


def _lint(settings: LintJob) -> Report:
    options, references = settings.options, open_project(settings)
    project = references.project
    found: list[Located] = []
    asked: set[str] = set()
    skipped: set[str] = set()
    witnesses: Counter[str] = Counter()
    facts, diagrams = {}, {}
    for name, machine_options in options.machines.items():
        machine = check_table(references, name, machine_options)
        check_writers(references, machine, machine_options, options.readers)
        found += machine.findings
        found += [_unreadable(settings, f"machines.{name}", *each) for each in machine.problems]
        asked |= (rules := set(rules_asked_for(machine_options)))
        skipped |= rules if machine.problems else set()
        witnesses.update(machine.witnesses)
        facts[name] = facts_of(machine)
        if machine.tables and machine.expected:
            diagrams[name] = diagram_of(machine)
    for rule in options.must_call:
        asked.add("must-call")
        try:
            found += _must_call(settings, references, rule)
            witnesses["must-call"] += 1
        except Unreadable as problem:
            found.append(_unreadable(settings, "must-call", "", problem))
            skipped.add("must-call")
    is_complete = not skipped and not project.unparsable
    findings, suppressions = apply_suppressions(project, found, is_complete=is_complete)
    for path, error in project.unparsable.items():
        message = f"this file matters, and cannot be read: {error}"
        findings.append(Finding(rule="unreadable", message=message, path=path, line=error.line))
    skipped |= asked if project.unparsable else set()
    witnesses["unreadable"] = len(project.loaded) + len(project.unparsable)
    witnesses["bad-suppression"] = witnesses["unused-suppression"] = suppressions
    asked |= {"unreadable", *(["bad-suppression", "unused-suppression"] if suppressions else [])}
    findings.sort(
        key=lambda each: (each.path, each.line, each.column or 0, each.rule, each.message)
    )
    counts = {"file": len(project.files), "machine": len(options.machines)}
    return Report(
        summary=", ".join(counted(count, noun) for noun, count in counts.items()),
        findings=findings,
        rules=_results(findings, asked, skipped, witnesses),
        facts={"machines": facts},
        diagrams=diagrams,
        root=settings.root,
    )


def _results(
    findings: list[Finding], asked: set[str], skipped: set[str], witnesses: Counter[str]
) -> list[RuleResult]:
    failed = {finding.rule for finding in findings}
    return [
        RuleResult(name, "inconclusive", reason="what it needs is unreadable")
        if name in skipped - failed
        else RuleResult(name, "fail" if name in failed else "pass", witnesses[name])
        for name in (rule.name for rule in rules_of("lint"))
        if name in asked
    ]


def _must_call(settings: LintJob, references: References, rule: MustCall) -> list[Located]:
    callers = defined(references.names, rule.caller)
    callee = callable_named(references.names, rule.callee)
    caller = (references.names.defined_by(callers[-1]) or callers)[-1]
    if reaches(references, caller, callee):
        return []
    message = f"nothing that runs in {rule.caller} reaches a call of {rule.callee}"
    if isinstance(caller, Node):
        return [located(caller, "must-call", message)]
    return [_in_configuration(settings, "must-call", message, rule.caller)]


def _unreadable(settings: LintJob, table: str, key: str, problem: Unreadable) -> Located:
    message = f"{'.'.join(filter(None, [table, key]))}: {problem}"
    if problem.at:
        return located(problem.at, "unreadable", message)
    word = key or str(problem).partition(" ")[0]
    return _in_configuration(settings, "unreadable", message, table, word)


def _in_configuration(settings: LintJob, rule: str, message: str, *words: str) -> Located:
    """Place a finding at the last of some words that the configuration has in this order."""
    text = settings.path.read_text("utf-8-sig") if settings.path else ""
    offset = 0
    for word in words:
        found = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(word)}(?![\w-])").search(
            text, offset
        )
        offset = found.end() if found else offset
    line = text.count("\n", 0, offset) + 1
    path = settings.path.name if settings.path else "pyproject.toml"
    source = text.split("\n")[line - 1]
    return Located(Finding(rule=rule, message=message, path=path, line=line, source=source), None)
