"""What the judge is given, and what each of its turns costs."""

from dataclasses import dataclass, replace

from ...spec.profiles import JUDGE_TEST_RUNS
from .briefs import brief_of
from .evaluate import close_judgement, open_judgement
from .model import Initiative, Item, TestRun, put
from .policy import Limits, Policy


@dataclass(frozen=True, slots=True)
class Material:
    objective: str
    criteria: tuple[str, ...]
    items: tuple[Item, ...]  # with the artifacts that each declares
    evidence: tuple[str, ...]  # the paths that this round's assembly wrote
    test_runs: tuple[TestRun, ...]  # newest first


def material_of(initiative: Initiative, policy: Policy) -> Material:
    plan = initiative.plan
    evidence = brief_of(initiative, plan.assemblies[-1], policy).artifacts
    newest = initiative.test_runs[::-1][:JUDGE_TEST_RUNS]
    return Material(initiative.objective, initiative.criteria, plan.items, evidence, newest)


def spend_turn(initiative: Initiative, position: int, cost: float, limits: Limits) -> Initiative:
    """A turn that passes a cap closes the judgement, with no report."""
    plan = initiative.plan
    judgement = open_judgement(plan, position)
    # Rounded, or ten turns of 0.1 might not come to 1.0.
    spent = replace(judgement, turns=judgement.turns + 1, cost=round(judgement.cost + cost, 9))
    initiative = initiative.with_plan(
        replace(plan, judgements=put(plan.judgements, position, spent))
    )
    if spent.turns > limits.judge_turns or spent.cost > limits.judge_cost:
        return close_judgement(initiative, position)
    return initiative
