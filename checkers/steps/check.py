"""Holds a plan against every rule that its format can answer."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.finding import Finding, Report
from ...core.results import Reasons, Unwitnessed, rule_results
from ...core.words import counted
from ...db.urls import redact
from ...spec.errors import CannotCheck
from ...spec.steps import StepPlan
from ...sql.footprint import Footprint
from .analysis import analyse_plan
from .documents import Document
from .formats import Outline, outline_of, outlines
from .graph import Graph, PlanFault
from .reading import read_document
from .rules import RULES, rulings
from .rules.subject import Subject
from .world import World

LONGEST_SOURCE_LINE = 240

Plan = str | Mapping[str, Any] | Sequence[Any] | StepPlan


@dataclass(frozen=True, slots=True)
class CheckedPlan:
    path: str
    format: str
    steps: int
    opaque: Sequence[int | str]  # the steps of which nothing says what they touch


@dataclass(frozen=True, slots=True)
class CheckResult:
    plans: Sequence[CheckedPlan]


def check_plan(
    plan: Plan,
    world: World | None = None,
    *,
    tools: Collection[str] | None = None,
    protected: Sequence[str] = (),
    name: str = "plan",
) -> Report[CheckResult]:
    """Check a model's reply, or data already parsed. Raises `CannotCheck` if it is not a plan."""
    document, found = read_plan(plan, name)
    findings, witnesses = [], Counter[str]()
    for outline in found:
        subject = Subject(outline, world or World.unknown(), tools, protected)
        for rule, ruling in rulings(subject):
            witnesses[rule] += 1
            if isinstance(ruling, PlanFault):
                findings.append(_finding(document, subject, rule, ruling))
    findings.sort(key=lambda finding: (finding.line or 0, finding.column or 0))
    if not isinstance(plan, str):  # the lines are of a text that the caller never saw
        findings = [replace(each, line=None, column=None, source=None) for each in findings]
    count = sum(len(each.tasks) for each in found)
    summary = counted(count, "step")
    if not outline.plan:
        summary += f" ({outline.format} format, which can answer {', '.join(outline.rules)})"
    if opaque := [each.step.n for each in subject.steps if each.is_opaque]:
        summary += f" ({len(opaque)} with unknown reads and writes)"
    unset = {"unknown-tool": tools is None, "protected-target": not protected}
    unsupported = {rule: "not configured" for rule in unset if unset[rule]}
    unsupported |= dict.fromkeys({*RULES} - {*(outline.rules or RULES)}, "the format does not say")
    result = CheckResult([CheckedPlan(name, outline.format, count, opaque)])
    return _report(summary, findings, witnesses, unsupported, result)


def merged(found: Sequence[Report[CheckResult]]) -> Report[CheckResult]:
    """One report, in which a rule is unsupported only if no plan could answer it."""
    if len(found) == 1:
        return found[0]
    witnesses, unsupported = Counter[str](), {}
    for results in zip(*(report.rules for report in found), strict=True):
        witnesses[results[0].rule] = sum(each.witnesses or 0 for each in results)
        if all(each.result == "unsupported" for each in results):
            unsupported[results[0].rule] = results[0].reason or ""
    plans = [plan for report in found if report.result for plan in report.result.plans]
    summary = f"{len(found)} plans, {sum(plan.steps for plan in plans)} steps"
    findings = [finding for report in found for finding in report.findings]
    return _report(summary, findings, witnesses, unsupported, CheckResult(plans))


def _report(
    summary: str, findings: list[Finding], seen: Counter[str], unset: Reasons, result: CheckResult
) -> Report[CheckResult]:
    failed = {finding.rule for finding in findings}
    # A plan is read whole, so a rule that finds no occasion in it has its answer.
    rules = rule_results(
        RULES, failed=failed, witnesses=seen, unwitnessed=Unwitnessed("pass"), unsupported=unset
    )
    return Report(summary=summary, findings=findings, rules=rules, result=result)


def feedback(report: Report) -> str:
    """The findings as plain lines, to hand back to the model that wrote the plan."""
    return "\n".join(
        f"{finding.severity} [{finding.rule}] {finding.message}. Repair: {finding.notes['repair']}"
        for finding in report.findings
    )


def parse_plan(plan: Plan, *, name: str = "plan") -> StepPlan:
    """Read a plan in plangate's own format, without judging it."""
    outline = read_plan(plan, name)[1][0]
    if outline.plan is None:
        raise CannotCheck(f"{name}: this is the {outline.format} format, not plangate's")
    return outline.plan


def footprints(plan: StepPlan, world: World) -> dict[int | str, Footprint]:
    """What each step reads, writes and locks, and whether it can run twice; parents come first."""
    steps = analyse_plan(plan, Graph(outline_of(plan)), world)
    return {each.step.n: each.footprint for each in steps}


def read_plan(plan: Plan, name: str) -> tuple[Document, list[Outline]]:
    if isinstance(plan, StepPlan):
        plan = plan.model_dump(mode="json", by_alias=True, exclude_unset=True)
    try:
        text = plan if isinstance(plan, str) else json.dumps(plan, indent=1)
    except (TypeError, ValueError, RecursionError) as error:
        raise CannotCheck(f"{name}: not JSON data: {error}") from None
    try:
        document = read_document(text, name)
        return document, outlines(document)
    except CannotCheck as error:
        raise CannotCheck(redact(str(error))) from None


def _finding(document: Document, plan: Subject, rule: str, fault: PlanFault) -> Finding:
    task = None if fault.at is None else plan.graph.tasks[fault.at]
    span = document.find((*task.pointer, *fault.key) if task else ("steps",))
    line, column = document.position(span.key)
    source = document.line(line, longest=LONGEST_SOURCE_LINE)
    tag = f"in the tag {plan.outline.tag!r}, " if plan.outline.tag else ""
    return Finding(
        rule=rule,
        message=redact(tag + fault.message),
        path=document.name,
        line=line,
        column=column,
        source=redact(source) if source and len(source) > 1 else None,
        step=task.id if task else None,
        notes={"repair": redact(fault.repair)},
    )
