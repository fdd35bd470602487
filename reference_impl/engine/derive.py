"""Questions about a plan, answered from its stored shape alone."""

from collections import Counter
from collections.abc import Sequence

from ...spec.commands import Verdict
from ...spec.lifecycle import (
    ITEM_STALLS,
    LIVE_BLOCKS,
    OUTCOMES,
    TASK_FAILED,
    TASK_LIVE,
    PlanStatus,
    Stall,
    TaskStatus,
)
from .model import Assembly, Choice, Item, JudgeReport, Plan
from .trees import is_forest


def declares_deliverable(item: Item) -> bool:
    if isinstance(item, Choice):
        return bool(item.options)
    return any(artifact.strip() for artifact in item.artifacts)


def are_valid(items: Sequence[Item]) -> bool:
    distinct = len({item.id for item in items}) == len(items)
    return bool(items) and distinct and all(map(declares_deliverable, items)) and is_forest(items)


def is_well_formed(verdicts: Sequence[Verdict], criteria: Sequence[str]) -> bool:
    return Counter(verdict.criterion for verdict in verdicts) == Counter(criteria) and all(
        verdict.outcome in OUTCOMES and verdict.evidence.strip() for verdict in verdicts
    )


def is_live(item: Item) -> bool:
    """Whether an item that is not done can still move without a new plan."""
    if isinstance(item, Choice):
        return bool(item.options)
    if item.status == TaskStatus.BLOCKED:
        return item.reason in LIVE_BLOCKS
    return item.status is None or item.status in TASK_LIVE


def round_assembly(plan: Plan) -> Assembly | None:
    return next((each for each in plan.assemblies if each.round == plan.round), None)


def round_report(plan: Plan) -> JudgeReport | None:
    return next((each for each in plan.reports if each.round == plan.round), None)


def is_all_met(report: JudgeReport) -> bool:
    return all(verdict.outcome == "met" for verdict in report.verdicts)


def stall_of(plan: Plan) -> Stall | None:
    if plan.status == PlanStatus.EXECUTING:
        return _item_stall([item for item in plan.items if not item.is_done])
    if plan.status == PlanStatus.INTEGRATING:
        assembly = round_assembly(plan)
        if assembly and assembly.status in TASK_FAILED:
            return Stall.INTEGRATION_FAILED
    if plan.status == PlanStatus.EVALUATING:
        report = round_report(plan)
        if report and not is_all_met(report):
            return Stall.EVALUATION_UNMET
    return None


def _item_stall(outstanding: Sequence[Item]) -> Stall | None:
    # An item that waits for its children has no say: it would look live above dead ones for ever.
    waiting = {item.parent for item in outstanding}
    outstanding = [item for item in outstanding if item.id not in waiting]
    if not outstanding or any(is_live(item) for item in outstanding):
        return None
    failed = [not isinstance(item, Choice) and item.status in TASK_FAILED for item in outstanding]
    if all(failed):
        return Stall.ALL_FAILED
    return Stall.MIXED_DEAD if any(failed) else Stall.BLOCKED


def still_holds(recorded: Stall, plan: Plan) -> bool:
    now = stall_of(plan)
    return now == recorded or (now in ITEM_STALLS and recorded in ITEM_STALLS)
