"""The evaluate stage: opens judgements, records verdicts, and alone completes a plan."""

from collections.abc import Sequence
from dataclasses import replace

from ...spec.commands import Verdict
from ...spec.lifecycle import COMPLETING_ACTOR, Collaborator, PlanStatus
from .derive import is_all_met, is_well_formed, round_report
from .model import Initiative, Judgement, JudgeReport, Plan, Refused, at, put
from .policy import Policy
from .transitions import move_plan


def advance(initiative: Initiative, policy: Policy) -> Initiative:
    """Take the next step that is due for an EVALUATING plan, if there is one."""
    plan = initiative.plan
    if report := round_report(plan):
        if is_all_met(report):
            return move_plan(initiative, PlanStatus.COMPLETED, COMPLETING_ACTOR)
        return initiative
    opened = [each for each in plan.judgements if each.round == plan.round]
    if (
        Collaborator.EVALUATE in policy.wired
        and initiative.criteria
        and len(opened) < policy.settings.max_attempts
        and not any(each.open for each in opened)
    ):
        judgements = (*plan.judgements, Judgement(plan.round))
        return initiative.with_plan(replace(plan, judgements=judgements))
    return initiative


def open_judgement(plan: Plan, position: int) -> Judgement:
    """The judgement at that position, which must be open."""
    judgement = at(plan.judgements, position)
    if not judgement.open:
        raise Refused("that judgement is closed")
    return judgement


def close_judgement(initiative: Initiative, position: int) -> Initiative:
    plan = initiative.plan
    closed = replace(open_judgement(plan, position), open=False)
    return initiative.with_plan(replace(plan, judgements=put(plan.judgements, position, closed)))


def record_verdict(
    initiative: Initiative, position: int, verdicts: Sequence[Verdict], summary: str | None
) -> Initiative:
    if not is_well_formed(verdicts, initiative.criteria):
        raise Refused("a verdict names each criterion once, with a known outcome and evidence")
    initiative = replace(close_judgement(initiative, position), seq=initiative.seq + 1)
    plan = initiative.plan
    attempt = len(plan.reports) + 1
    report = JudgeReport(initiative.seq, attempt, plan.round, position, tuple(verdicts), summary)
    return initiative.with_plan(replace(plan, reports=(*plan.reports, report)))
