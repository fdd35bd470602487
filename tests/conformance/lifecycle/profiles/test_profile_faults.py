"""Each rule of a profile fires on seeded faults, and stays quiet on other ways to be right."""

from random import Random

import pytest
from driving import first_failure, replayed, target
from profile_faults import FAULTS, VARIANTS, declaring

from plangate.conformance.driver.drawing import examples
from plangate.conformance.driver.session import Session
from plangate.conformance.lifecycle.contract import walk_of
from plangate.core.rules import catalogue
from plangate.strategies import profile_traces


def first_breaches(profile, walk=1):
    """What the profile's part of the tour finds, and then a short walk, with nothing reduced."""
    with Session(target(declaring(profile))) as session:
        oracle = session.new_oracle()
        for episode in session.contract.tour(oracle):
            played = session.play(episode, oracle, clamp=True) if "profiles" in episode[0] else ()
            for _, _, breaches in played:
                if breaches:
                    return breaches
        recipes = examples(profile_traces(capabilities=session.contract.declared), Random(0))
        return session.follow(walk_of(next(recipes)), oracle, walk)[1]


@pytest.mark.parametrize("name", FAULTS)
def test_the_tour_finds_a_fault_and_names_it_first(name, monkeypatch):
    fault = FAULTS[name]
    fault.apply(monkeypatch)
    assert list(first_breaches(fault.profile))[:1] == [fault.rule]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_lawful_variant_passes(name, monkeypatch):
    VARIANTS[name].apply(monkeypatch)
    assert first_breaches(VARIANTS[name].profile, walk=250) == {}


@pytest.mark.parametrize(
    ("name", "last_line"),
    [
        ("a_chat_counts_as_work", "tool_calls=0 tests=[pytest: passed] -> w1 COMPLETED"),
        ("a_parent_need_not_wait", "4. task a/0 mid COMPLETED"),
        ("every_workspace_is_in_reach", 'path="../b/secret.txt" -> got "b\'s own\\n"'),
    ],
)
def test_a_failure_is_reduced_until_nothing_can_go(name, last_line, monkeypatch):
    fault = FAULTS[name]
    engine = declaring(fault.profile, "subsystems")
    fault.apply(monkeypatch)
    (failure,) = first_failure(engine).failures
    trace = failure.trace
    for position in range(1, len(trace)):
        assert replayed(engine, trace[:position] + trace[position + 1 :], clamp=True) is None
    monkeypatch.undo()
    assert replayed(engine, trace) is None
    assert (trace[0]["profiles"], len(trace[0].get("files", [1]))) == ([fault.profile], 1)
    assert last_line in failure.story[-1]


def test_each_rule_of_the_catalogue_has_a_fault():
    listed = {rule.name for rule in catalogue().values() if rule.profile}
    assert listed <= {fault.rule for fault in FAULTS.values()}
