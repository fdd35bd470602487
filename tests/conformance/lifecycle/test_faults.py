"""Each rule fires: every seeded fault is killed by a default run."""

import pytest
from driving import first_failure, replayed
from engines.faults import FAULTS

from plangate.core.rules import rules_of_contract

RULES = {rule.name for rule in rules_of_contract("lifecycle")}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_fittingly_by_a_trace_with_no_command_to_spare(name):
    fault = FAULTS[name]
    outcome = first_failure(fault)
    assert outcome.breakdown is None
    (failure,) = outcome.failures
    assert failure.breaches.keys() & set(fault.rules)
    trace = failure.trace
    assert replayed(fault, trace).trace == trace
    for position in range(1, len(trace)):
        assert replayed(fault, trace[:position] + trace[position + 1 :], clamp=True) is None


@pytest.mark.parametrize("rule", sorted(RULES))
def test_a_rule_is_the_first_named_for_some_fault(rule):
    faults = (fault for fault in FAULTS.values() if fault.rules[0] == rule)
    assert any(next(iter(first_failure(each).failures[0].breaches)) == rule for each in faults)
