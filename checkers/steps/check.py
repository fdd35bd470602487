"""Holds a plan against every rule that its format can answer."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...core.finding import Finding, Report, RuleResult
from ...core.rules import rules_of
from ...core.words import counted
from ...db.urls import redact
from ...spec.errors import CannotCheck
from ...spec.steps import StepPlan
from ...sql.footprint import Footprint
from .analysis import Analysed, analyse_plan
from .collector import without_full_collections
from .criteria import criterion_faults
from .documents import Document, read_document
from .existence import Existence
from .formats import Outline, outline_of, outlines
from .graph import Fault, Graph
from .ordering import ordering_faults
from .policy import label_faults, protection_faults, tool_faults
from .shape import coarse_step_faults, flat_chain_faults, shared_probe_faults
from .world import World

LONGEST_SOURCE_LINE = 240

# With any of these, the plan's shape says nothing yet.
_BROKEN_FLOW = {"missing-producer", "missing-dependency", "forward-dependency", "dependency-cycle"}

_result = cache(RuleResult)

Plan = str | Mapping[str, Any] | Sequence[Any] | StepPlan


@dataclass(frozen=True, slots=True)
class Examined:
    outline: Outline
    graph: Graph
    steps: Sequence[Analysed]  # none unless the format is ours
    faults: Sequence[Fault]


@without_full_collections()
def check_plan(
    plan: Plan,
    world: World | None = None,
    *,
    tools: Collection[str] | None = None,
    protected: Sequence[str] = (),
    name: str = "plan",
) -> Report:
    """Check a model's reply, or data already parsed. Raises `CannotCheck` if it is not a plan."""
    document, found = read_plan(plan, name)
    world = world or World.unknown()
    examined = [examine(outline, world, tools, protected) for outline in found]
    findings = [
        _finding(document, each, fault, has_lines=isinstance(plan, str))
        for each in examined
        for fault in each.faults
    ]
    findings.sort(key=lambda finding: (finding.line or 0, finding.column or 0))
    outline, failed = found[0], {finding.rule for finding in findings}
    count = sum(len(each.tasks) for each in found)
    summary = counted(count, "step")
    if not outline.plan:
        summary += f" ({outline.format} format, which can answer {', '.join(outline.rules)})"
    if opaque := [each.step.n for each in examined[0].steps if each.is_opaque]:
        summary += f" ({len(opaque)} with unknown reads and writes)"
    unset = {"unknown-tool": tools is None, "protected-target": not protected}
    results = []
    for rule in _rule_names():
        if not outline.plan and rule not in outline.rules:
            results.append(_result(rule, "unsupported", reason="the format does not say"))
        elif unset.get(rule):
            results.append(_result(rule, "unsupported", reason="not configured"))
        else:
            results.append(_result(rule, "fail" if rule in failed else "pass"))
    facts = {"plans": [{"path": name, "format": outline.format, "steps": count, "opaque": opaque}]}
    return Report(summary=summary, findings=findings, rules=results, facts=facts)


@cache
def _rule_names() -> list[str]:
    return [rule.name for rule in rules_of("check")]


def merged(found: Sequence[Report]) -> Report:
    """One report, in which each rule has the worst result of the plans that could answer it."""
    if len(found) == 1:
        return found[0]
    order = ("fail", "pass", "unsupported")
    rules: list[RuleResult] = [
        min(results, key=lambda each: order.index(each.result))
        for results in zip(*(report.rules for report in found), strict=True)
    ]
    plans = [plan for report in found for plan in report.facts["plans"]]  # type: ignore[attr-defined]
    return Report(
        summary=f"{len(found)} plans, {sum(plan['steps'] for plan in plans)} steps",
        findings=[finding for report in found for finding in report.findings],
        rules=rules,
        facts={"plans": plans},
    )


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


def examine(
    outline: Outline,
    world: World,
    tools: Collection[str] | None = None,
    protected: Sequence[str] = (),
) -> Examined:
    graph = Graph(outline)
    faults = list(graph.faults())
    if tools is not None:
        faults += tool_faults(graph, tools)
    steps = analyse_plan(outline.plan, graph, world) if outline.plan else []
    if steps:
        faults += _step_faults(steps, graph, world, protected)
        if not any(fault.rule in _BROKEN_FLOW for fault in faults):
            faults += flat_chain_faults(steps, graph)
    return Examined(outline, graph, steps, faults)


def _step_faults(
    steps: Sequence[Analysed], graph: Graph, world: World, protected: Sequence[str]
) -> Iterator[Fault]:
    existence = Existence(steps, graph, world)
    yield from dict.fromkeys(existence.faults())
    yield from ordering_faults(steps, graph, existence.explained, world.dialect)
    for each in steps:
        yield from label_faults(each)
        yield from protection_faults(each, protected)
        yield from criterion_faults(each, world.dialect)
        yield from coarse_step_faults(each)
    yield from shared_probe_faults(steps, graph)


def _finding(document: Document, examined: Examined, fault: Fault, *, has_lines: bool) -> Finding:
    task = None if fault.at is None else examined.graph.tasks[fault.at]
    line = column = source = None
    if has_lines:
        span = document.find((*task.pointer, *fault.key) if task else ("steps",))
        line, column = document.position(span.key)
        source = document.line(line, longest=LONGEST_SOURCE_LINE)
    tag = f"in the tag {examined.outline.tag!r}, " if examined.outline.tag else ""
    return Finding(
        rule=fault.rule,
        message=redact(tag + fault.message),
        path=document.name,
        line=line,
        column=column,
        source=redact(source) if source and len(source) > 1 else None,
        step=task.id if task else None,
        notes={"repair": redact(fault.repair)},
    )
