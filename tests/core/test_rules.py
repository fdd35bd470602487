"""A rule is whole or is an error, and passes only by its command's policy."""

import pytest

from plangate.core.registry import HalfRegistered, Registry, require_whole
from plangate.core.results import Unwitnessed, rule_results
from plangate.core.rules import rule_named


def test_half_a_registration_is_an_error():
    on_thing = Registry()
    with pytest.raises(HalfRegistered, match="no entry"):
        on_thing("no-such-rule")
    with pytest.raises(HalfRegistered, match="no function"):
        require_whole([rule_named("no-exit")], on_thing)
    on_thing("no-exit")(print)
    require_whole([rule_named("no-exit")], on_thing)
    with pytest.raises(HalfRegistered, match="no entry for this command"):
        require_whole([], on_thing)
    with pytest.raises(HalfRegistered, match="two functions"):
        on_thing("no-exit")(repr)


@pytest.mark.parametrize("policy", ["pass", "inconclusive", "unsupported"])
def test_a_failure_comes_first_and_the_policy_last(policy):
    results = rule_results(
        "abcde",
        failed="a",
        witnesses={"b": 1, "c": 1, "d": 1},
        unwitnessed=Unwitnessed(policy),
        inconclusive={"a": "cut short", "b": "cut short"},
        known={"b": "pinned", "c": "pinned"},
    )
    due = ["fail", "inconclusive", "known-failure", "pass", policy]
    assert [each.result for each in results] == due
