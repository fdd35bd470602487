"""Each rule stays quiet: no lawful executor is accused, and none passes without doing the work."""

import pytest
from driving import suite, target
from executors.base import Parallel, Serial
from executors.lawful import LAWFUL
from hypothesis import given, settings

from plangate import strategies
from plangate.conformance.driver.session import Session
from plangate.conformance.executor.contract import ExecutorContract
from plangate.reference_impl.executor.adapter import Adapter
from plangate.spec.steps import StepPlan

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


@pytest.mark.parametrize("executor", [Serial, Parallel])
def test_a_sound_executor_passes_a_default_run(executor, tmp_path):
    passed = results(executor, tmp_path)
    assert passed.pop("needless-serial") == ("unsupported" if executor is Serial else "pass")
    assert set(passed.values()) == {"pass"}


@pytest.mark.parametrize("name", LAWFUL)
def test_a_freedom_is_neither_accused_nor_left_inconclusive(name, tmp_path):
    executor = LAWFUL[name]
    for rule, result in results(executor, tmp_path, steps=400, seed=len(name)).items():
        is_declared = NEEDS.get(rule, "executor") in executor.capabilities
        assert (rule, result) == (rule, "pass" if is_declared else "unsupported")


def test_an_executor_that_does_nothing_passes_nothing(tmp_path):
    class Idle(Parallel):
        def run(self):
            return {"outcome": "failed", "done": []}

    assert set(results(Idle, tmp_path, steps=100).values()) == {"inconclusive"}


def test_the_reference_passes_the_whole_tour_within_its_share_of_a_default_run():
    with Session(target(Adapter)) as session:
        oracle = session.new_oracle()
        tour = session.contract.tour(oracle)
        played = [each for episode in tour for each in session.play(episode, oracle, clamp=True)]
    assert not any(breaches for _, _, breaches in played)
    assert len(played) <= ExecutorContract.tour_steps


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
