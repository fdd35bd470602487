"""Each rule fires: every seeded fault is killed by a default run."""

import pytest
from driving import first_failure, replayed, suite
from executors.faults import FAULTS
from executors.faults.proof import PlainLoop

from plangate.core.rules import rules_of_contract

RULES = {rule.name for rule in rules_of_contract("executor")}
NEED_WIDE_PLANS = {
    "DropsStepsPastItsQueue": 11,
    "DrainsItsQueue": 5,
    "CancelsOnePageOfJobs": 12,
    "WaitsOnTenParentsAtMost": 12,
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_by_its_rule_in_a_small_trace_that_replays(name):
    fault = FAULTS[name]
    outcome = first_failure(fault, steps=None)
    assert outcome.breakdown is None
    (failure,) = outcome.failures
    assert fault.rule in failure.breaches and failure.reproduced
    assert replayed(fault, failure.trace).breaches == failure.breaches
    assert len(failure.trace) <= 4
    assert len(failure.trace[0]["steps"]) <= NEED_WIDE_PLANS.get(name, 4)


def test_each_rule_of_the_catalogue_has_faults():
    assert {fault.rule for fault in FAULTS.values()} == RULES
    assert len(RULES) == 16


def test_a_run_goes_on_to_find_all_that_the_plain_loop_breaks(tmp_path):
    report = suite(PlainLoop, tmp_path, steps=100).conform()
    assert {finding.rule for finding in report.findings} == {
        "receipt-trusted",
        "criterion-skipped",
        "started-early",
        "ran-after-failure",
        "false-completion",
    }
