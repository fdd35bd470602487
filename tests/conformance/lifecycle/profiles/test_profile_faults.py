"""Each rule of a profile fires on seeded faults, and stays quiet on other ways to be right."""

from random import Random

import pytest
from driving import first_failure, replayed, target
from profile_faults import FAULTS, FAULTS_NAMED_BY_PROTOCOL_1, VARIANTS, declaring

from plangate.conformance.driver.drawing import examples
from plangate.conformance.driver.session import Session
from plangate.conformance.lifecycle.contract import walk_of
from plangate.core.rules import catalogue, rule_named
from plangate.strategies import profile_traces

CASES = FAULTS_NAMED_BY_PROTOCOL_1 | {
    name: (rule_named(rule).profile, rule, edit)
    for rule, edits in FAULTS.items()
    for name, edit in edits.items()
}


def first_breaches(profile, walk=1):
    """What the profile's part of the tour finds, and then a short walk, with nothing reduced."""
    with Session(target(declaring(profile))) as session:
        oracle = session.new_oracle()
        for episode in session.contract.tour(oracle):
            for _, _, breaches in session.play(
                episode * ("profiles" in episode[0]), oracle, clamp=True
            ):
                if breaches:
                    return breaches
        recipes = examples(profile_traces(capabilities=session.contract.declared), Random(0))
        return session.follow(walk_of(next(recipes)), oracle, walk)[1]


@pytest.mark.parametrize("name", CASES)
def test_the_tour_finds_a_fault_and_names_it_first(name):
    profile, rule, edit = CASES[name]
    with edit.applied():
        assert list(first_breaches(profile))[:1] == [rule]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_lawful_variant_passes(name):
    profile, edit = VARIANTS[name]
    with edit.applied():
        assert first_breaches(profile, walk=250) == {}


@pytest.mark.parametrize(
    ("name", "last_line"),
    [
        ("a chat counts as work", "tool_calls=0 tests=[pytest: passed] -> w1 COMPLETED"),
        ("a parent need not wait", "4. task a/0 mid COMPLETED"),
        ("every workspace is in reach", 'path="../b/secret.txt" -> got "b\'s own\\n"'),
    ],
)
def test_a_failure_is_reduced_until_nothing_can_go(name, last_line):
    profile, _, edit = CASES[name]
    engine = declaring(profile, "subsystems")
    with edit.applied():
        (failure,) = first_failure(engine).failures
        trace = failure.trace
        for position in range(1, len(trace)):
            assert replayed(engine, trace[:position] + trace[position + 1 :], clamp=True) is None
    assert replayed(engine, trace) is None
    assert (trace[0]["profiles"], len(trace[0].get("files", [1]))) == ([profile], 1)
    assert last_line in failure.story[-1]


def test_each_rule_of_the_catalogue_has_a_fault():
    listed = {rule.name for rule in catalogue().values() if rule.profile}
    assert listed == set(FAULTS)
