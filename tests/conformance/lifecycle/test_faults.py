"""Each rule fires: every seeded fault is killed by a default run."""

import pytest
from driving import first_failure, replayed
from engines.faults import FAULTS

from plangate.conformance.driver import runner
from plangate.conformance.driver.outcome import Failure
from plangate.core.rules import rules_of_contract

RULES = {rule.name for rule in rules_of_contract("lifecycle")}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_by_a_rule_that_fits_it(name, monkeypatch):
    fitting, reduced = set(FAULTS[name].rules), runner.shortest_failure

    def reduced_if_need_be(session, previous, episode, breaches, blamed):
        if breaches.keys() & fitting:
            return Failure(episode, breaches, [])
        return reduced(session, previous, episode, breaches, blamed)

    monkeypatch.setattr(runner, "shortest_failure", reduced_if_need_be)
    (failure,) = first_failure(FAULTS[name]).failures
    assert failure.breaches.keys() & fitting


@pytest.mark.parametrize("rule", sorted(RULES))
def test_a_rule_is_named_first_for_some_fault_in_a_trace_with_no_command_to_spare(rule):
    failures = (
        (each, first_failure(each).failures[0]) for each in FAULTS.values() if each.rules[0] == rule
    )
    fault, trace = next(
        (fault, each.trace) for fault, each in failures if next(iter(each.breaches)) == rule
    )
    assert replayed(fault, trace).trace == trace
    for position in range(1, len(trace)):
        assert replayed(fault, trace[:position] + trace[position + 1 :], clamp=True) is None
