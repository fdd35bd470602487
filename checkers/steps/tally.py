"""Gathers what the rules say into findings and a report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.finding import Finding, Report
from ...core.results import Reasons, Unwitnessed, rule_results
from ...db.urls import redact
from ...spec.errors import did_you_mean
from .analysis import Analysed, digest
from .documents import PlacedValue, Pointer
from .formats.unread import unread_dependencies
from .graph import Doubt, PlanFault
from .rules import RULES, results
from .rules.analysed_plan import AnalysedPlan

LONGEST_SOURCE_LINE = 240
MOST_UNREAD = 10


@dataclass(frozen=True, slots=True)
class CheckedPlan:
    path: str
    format: str
    steps: int
    opaque: Sequence[int | str]  # the steps of which nothing says what they touch
    done: int | None  # None if the file has no statuses
    edges: int


@dataclass(frozen=True, slots=True)
class CheckResult:
    plans: Sequence[CheckedPlan]


@dataclass(slots=True)
class PlanTally:
    findings: list[Finding] = field(default_factory=list)
    witnesses: Counter[str] = field(default_factory=Counter)
    unchecked: dict[str, None] = field(default_factory=dict)
    doubted: set[str] = field(default_factory=set)  # the rules that `unchecked` bears on

    def add(self, root: PlacedValue, plan: AnalysedPlan) -> None:
        for rule, result in results(plan):
            if isinstance(result, Doubt):
                where = root.document.error_at(_pointer(plan, result), result.message)
                self.unchecked[redact(str(where))] = None
                self.doubted.add(rule)
                continue
            self.witnesses[rule] += 1
            if isinstance(result, PlanFault):
                self.findings.append(_finding(root, plan, rule, result))
        outline = plan.outline
        for key in [] if outline.plan else list(unread_dependencies(root, outline))[:MOST_UNREAD]:
            name = key.pointer[-1]
            message = f"{name!r} looks like a dependency, and {outline.format} has no such key"
            hint = did_you_mean(str(name), {task.waits_key for task in outline.tasks})
            self.unchecked[str(key.error(f"{message}, so it was not read{hint}"))] = None
            self.doubted |= {*outline.rules} - {"duplicate-step", "unknown-tool"}

    def report(
        self, summary: str, unsupported: Reasons, plans: Sequence[CheckedPlan]
    ) -> Report[CheckResult]:
        rules = rule_results(
            RULES,
            failed={finding.rule for finding in self.findings},
            witnesses=self.witnesses,
            # All else of the plan was read, so a rule that finds no occasion has its answer.
            unwitnessed=Unwitnessed("pass"),
            unsupported=unsupported,
            inconclusive=dict.fromkeys(self.doubted, "not all could be read"),
        )
        return Report(
            summary=summary,
            findings=self.findings,
            rules=rules,
            unchecked=list(self.unchecked),
            result=CheckResult(plans),
        )


def _pointer(plan: AnalysedPlan, result: PlanFault | Doubt) -> Pointer:
    return ("steps",) if result.at is None else (*plan.graph.tasks[result.at].pointer, *result.key)


def _finding(root: PlacedValue, plan: AnalysedPlan, rule: str, fault: PlanFault) -> Finding:
    file, span = root.document.place(_pointer(plan, fault))
    line, column = file.position(span.key)
    source = file.line(line, longest=LONGEST_SOURCE_LINE)
    tag = f"in the tag {plan.outline.tag!r}, " if plan.outline.tag else ""
    return Finding(
        rule=rule,
        message=redact(tag + fault.message),
        path=file.name,
        line=line,
        column=column,
        source=redact(source) if source and len(source) > 1 else None,
        step=None if fault.at is None else plan.graph.tasks[fault.at].id,
        notes={"repair": redact(fault.repair)},
        identity=redact(_identity(plan, fault)),
    )


def _identity(plan: AnalysedPlan, fault: PlanFault) -> str:
    """The steps at fault and what they do, so that a step which is rewritten is a new fault."""
    words = [plan.outline.tag]
    for at in (fault.at, fault.edge_from):
        if at is not None:
            words += [plan.graph.name(at), _digest(plan.steps[at], fault.key) if plan.steps else ""]
    return " ".join(filter(None, [*words, ".".join(map(str, fault.key)), fault.about]))


def _digest(each: Analysed, key: Pointer) -> str:
    if len(key) > 1 and key[0] in ("success", "recovery"):
        probe = getattr(each.step, str(key[0]))[key[1]]
        return digest(each.step, probe.model_dump(exclude_defaults=True))
    return each.digest
