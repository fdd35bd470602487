"""Each rule stays quiet: no lawful executor is accused, and none passes without doing the work."""

import pytest
from driving import suite, target
from executors.base import Parallel, Serial
from executors.lawful import LAWFUL
from hypothesis import given, settings

from plangate import strategies
from plangate.conformance.driver.session import Session
from plangate.core.rules import rules_of_contract
from plangate.spec.steps import StepPlan

RULES = [rule.name for rule in rules_of_contract("executor")]
NEEDS = {
    **dict.fromkeys(("blind-rerun", "blind-skip", "finished-rerun"), "resume"),
    **dict.fromkeys(("stuck-resume", "done-forgotten"), "resume"),
    **dict.fromkeys(("abandoned-job", "cancel-ignored"), "cancel"),
    "needless-serial": "parallel",
}


def results(executor, folder, **options):
    report = suite(executor, folder, **options).conform()
    assert (report.findings, report.unchecked) == ([], [])
    return {rule.rule: rule.result for rule in report.rules}


def test_a_sound_executor_passes_the_tour_and_drawn_plans(tmp_path):
    assert set(results(Parallel, tmp_path, steps=2500).values()) == {"pass"}


@pytest.mark.parametrize("name", LAWFUL)
def test_a_freedom_is_neither_accused_nor_left_without_witnesses(name):
    """On the start of the tour and a fifth of its sweeps. The benchmark plays default runs."""
    with Session(target(LAWFUL[name])) as session:
        oracle = session.new_oracle()
        for at, episode in enumerate(session.contract.tour(oracle)):
            if at < 100 or at % 5 == len(name) % 5:
                for _, _, breaches in session.play(episode, oracle, clamp=True):
                    assert not breaches, episode
    declared = {rule for rule in RULES if NEEDS.get(rule, "executor") in LAWFUL[name].capabilities}
    assert set(oracle.witnesses) == declared


def test_an_executor_that_does_nothing_passes_nothing(tmp_path):
    class Idle(Parallel):
        def run(self):
            return {"outcome": "failed", "done": []}

    assert set(results(Idle, tmp_path, steps=100).values()) == {"inconclusive"}


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(strategies.executions(capabilities=["executor"]))
def test_a_drawn_trace_keeps_to_the_capabilities_and_gives_a_plan_in_the_usual_format(trace):
    plans = []

    class Recorder(Serial):
        def run(self, plan, deadline, world):
            plans.append(StepPlan.model_validate(plan))
            return super().run(plan, deadline, world)

    assert trace[1:] == [{"op": "run"}]
    with Session(target(Recorder)) as session:
        list(session.play(trace, session.new_oracle()))
    assert [step.n for step in plans[0].steps] == [step["n"] for step in trace[0]["steps"]]
