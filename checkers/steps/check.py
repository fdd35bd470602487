"""Holds a plan against every rule that its format can answer."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.finding import Report
from ...core.words import counted
from ...db.urls import redact
from ...spec.errors import CannotCheck
from ...spec.steps import StepPlan
from ...sql.footprint import Footprint
from .analysis import analyse_plan
from .documents import PlacedValue
from .formats import outline_of, outlines
from .formats.outline import Outline
from .graph import Graph
from .reading import read_document, read_path
from .rules import RULES, answerable
from .rules.analysed_plan import AnalysedPlan
from .tally import CheckedPlan, CheckResult, PlanTally
from .world import World

Plan = str | Path | Mapping[str, Any] | Sequence[Any] | StepPlan


def check_plan(
    plan: Plan,
    world: World | None = None,
    *,
    tools: Collection[str] | None = None,
    protected: Sequence[str] = (),
    name: str = "plan",
) -> Report[CheckResult]:
    """Check a model's reply, a file or folder, or parsed data. Raises `CannotCheck` if no plan."""
    root, found = read_plan(plan, name)
    tally, opaque = PlanTally(), []
    for outline in found:
        subject = AnalysedPlan(outline, world, tools, protected)
        opaque += [each.step.n for each in subject.steps if each.is_opaque]
        tally.add(root, subject)
    tally.findings.sort(key=lambda each: (each.path, each.line, each.column))
    if not isinstance(plan, str | Path):  # the lines are of a text that the caller never saw
        tally.findings = [replace(f, line=None, column=None, source=None) for f in tally.findings]
    answered = {rule: None for outline in found for rule in answerable(outline)}
    unset = {"unknown-tool": tools is None, "protected-target": not protected}
    unsupported = {rule: "not configured" for rule in unset if unset[rule]}
    unsupported |= {rule: "the format does not say" for rule in RULES if rule not in answered}

    everything = [task for outline in found for task in outline.tasks]
    tasks = [task for task in everything if not task.group]
    done = sum(task.is_ticked for task in tasks) if "done-too-early" in answered else None
    edges = sum(len(set(task.waits_on)) for task in everything)
    summary = counted(len(tasks), outline.noun) + ("" if done is None else f", {done:,} done")
    if not outline.plan:
        summary += f" ({outline.format} format, which can answer {', '.join(answered)})"
    if opaque:
        summary += f" ({len(opaque)} with unknown reads and writes)"
    checked = CheckedPlan(root.document.name, outline.format, len(tasks), opaque, done, edges)
    return tally.report(summary, unsupported, [checked])


def merged(found: Sequence[Report[CheckResult]]) -> Report[CheckResult]:
    """One report, in which a rule is unsupported only if no plan could answer it."""
    if len(found) == 1:
        return found[0]
    tally, unsupported = PlanTally(), {}
    for report in found:
        tally.findings += report.findings
        tally.unchecked |= dict.fromkeys(report.unchecked)
        tally.witnesses.update({each.rule: each.witnesses or 0 for each in report.rules})
        tally.doubted |= {each.rule for each in report.rules if each.result == "inconclusive"}
    for results in zip(*(report.rules for report in found), strict=True):
        if all(each.result == "unsupported" for each in results):
            unsupported[results[0].rule] = results[0].reason or ""
    plans = [plan for report in found if report.result for plan in report.result.plans]
    noun = "step" if any(plan.done is None for plan in plans) else "task"
    summary = f"{len(found)} plans, {counted(sum(plan.steps for plan in plans), noun)}"
    return tally.report(summary, unsupported, plans)


def feedback(report: Report) -> str:
    """The findings as plain lines, to hand back to the model that wrote the plan."""
    lines = [
        f"{finding.severity} [{finding.rule}] {finding.message}. Repair: {finding.notes['repair']}"
        for finding in report.findings
    ]
    return "\n".join([*lines, *(f"not checked: {why}" for why in report.unchecked)])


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


def read_plan(plan: Plan, name: str) -> tuple[PlacedValue, list[Outline]]:
    if isinstance(plan, StepPlan):
        plan = plan.model_dump(mode="json", by_alias=True, exclude_unset=True)
    try:
        given = plan if isinstance(plan, str | Path) else json.dumps(plan, indent=1)
    except (TypeError, ValueError, RecursionError) as error:
        raise CannotCheck(f"{name}: not JSON data: {error}") from None
    try:
        document = read_path(given) if isinstance(given, Path) else read_document(given, name)
        root = PlacedValue(document, (), document.data)
        return root, outlines(root)
    except CannotCheck as error:
        raise CannotCheck(redact(str(error))) from None
