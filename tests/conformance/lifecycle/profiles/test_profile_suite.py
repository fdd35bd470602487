"""What declaring a profile changes about a run, and what it leaves alone."""

import json
import sys
from itertools import islice, takewhile
from random import Random

import msgspec
import pytest
from driving import first_failure, replayed, suite, target
from engines.base import Engine
from profile_faults import FAULTS, declaring
from programs import run

from plangate.conformance.driver.drawing import examples
from plangate.conformance.driver.runner import SHARDS
from plangate.conformance.driver.session import Session
from plangate.conformance.lifecycle.contract import LifecycleContract
from plangate.conformance.lifecycle.profiles.tour import tour
from plangate.conformance.lifecycle.tour import HIGHLIGHTS
from plangate.core.rules import rule_named
from plangate.spec.commands import Settings
from plangate.spec.errors import CannotCheck
from plangate.spec.lifecycle import Capability
from plangate.spec.profiles import Profile
from plangate.strategies import profile_traces

RESET = {"op": "reset", "settings": Settings().model_dump(), "wired": ["integrate", "evaluate"]}
ITEM = {"id": "w1", "kind": "work", "artifacts": ["out.md"]}
SUBMIT = {"op": "submit", "initiative": "a", "criteria": ["c"], "items": [ITEM]}
PLAN = {"initiative": "a", "plan": 0}
RUN = PLAN | {"op": "hand_in", "item": "w1", "author": "a", "reviewer": "b", "tool_calls": 1}


def test_an_engine_with_no_profile_meets_none_of_their_rules_or_commands(tmp_path):
    class Plain(Engine):
        def reset(self, **fields):
            assert fields.keys() == {"settings", "wired"}
            return super().reset(**fields)

        profile_state = None

    report = suite(Plain, tmp_path, steps=400).conform()
    assert (len(report.rules), {rule.result for rule in report.rules}) == (32, {"pass"})
    assert "not declared" not in report.summary


@pytest.mark.parametrize("profile", Profile)
def test_on_the_smallest_engine_each_rule_of_a_profile_soon_has_a_witness(profile):
    with Session(target(declaring(profile, capabilities=["lifecycle"]))) as session:
        contract, oracle = session.contract, session.new_oracle()
        for episode in takewhile(
            lambda each: "profiles" in each[0], islice(contract.tour(oracle), len(HIGHLIGHTS), None)
        ):
            assert not any(each[2] for each in session.play(episode, oracle, clamp=True))
    own = {rule.name for rule in contract.rules if rule.profile}
    assert {rule_named(rule).profile for rule in own} == {profile}
    assert own <= {*oracle.witnesses, *contract.unsupported}


def test_a_default_run_has_the_whole_tour_and_50_000_commands_of_plain_walks():
    contract = LifecycleContract([*Capability, *Profile])
    assert sum(map(len, tour(frozenset([*Capability, *Profile])))) <= contract.tour_steps
    assert (contract.default_steps - contract.tour_steps) * 4 // 5 - SHARDS >= 50_000


@pytest.mark.parametrize("capabilities", [["lifecycle"], list(Capability)])
def test_walks_send_only_what_is_promised_in_the_form_that_a_trace_has(capabilities):
    with Session(target(declaring(*Profile, capabilities=capabilities))) as session:
        recipes = examples(profile_traces(capabilities=session.contract.declared), Random(1))
        for _ in range(4):
            recipe, oracle = next(recipes), session.new_oracle()
            for position in range(recipe.length):
                command = recipe.next_command(oracle.history.state, position)
                assert session.contract.normalised(command) == msgspec.to_builtins(command)
                assert [breaches for _, _, breaches in session.play([command], oracle)] == [{}]


def test_a_misspelt_profile_is_not_taken_for_an_unknown_capability():
    message = first_failure(declaring("review_gate"), steps=10).breakdown.message
    assert "did you mean 'review-gate'" in message


def test_a_saved_trace_replays_and_an_engine_without_the_profile_cannot_pass_it(
    tmp_path, monkeypatch
):
    engine = declaring("review-gate")
    FAULTS["items_walk_past"].apply(monkeypatch)
    suite(engine, tmp_path).conform(fail_fast=True)
    (saved,) = tmp_path.glob(".plangate/traces/gate-bypass-*.json")
    assert [each.rule for each in suite(engine, tmp_path).replay(saved).findings] == ["gate-bypass"]
    with pytest.raises(CannotCheck, match="lacks the capability review-gate"):
        suite(declaring(), tmp_path).replay(saved)


def test_a_waived_rule_hides_no_other_and_breaks_none(tmp_path, monkeypatch):
    options = {"steps": 700, "waive": {"gate-bypass": "an admin may"}}
    FAULTS["items_walk_past"].apply(monkeypatch)
    report = suite(declaring("review-gate"), tmp_path, **options).conform()
    assert {rule.result for rule in report.rules} == {"pass", "waived"}


@pytest.mark.parametrize(
    ("files", "commands", "message"),
    [
        ([{"path": "../x", "text": ""}], [], "no . or .."),
        ([{"path": "a/x", "link": "../y"}], [], "no . or .."),
        ([{"path": "a/x", "link": "b"}, {"path": "a/x/y", "text": ""}], [], "under another"),
        ([], [SUBMIT | {"items": [ITEM | {"artifacts": ["../x"]}]}, RUN], "not a plain path"),
        ([], [SUBMIT, RUN | {"assembly": 0}], "exactly one of item, assembly"),
        ([], [SUBMIT, PLAN | {"op": "heartbeat", "item": "w1"}], "needs the profile leases"),
        ([], [SUBMIT | {"items": [ITEM | {"parent": "w1"}]}], "needs the profile trees"),
    ],
)
def test_a_trace_that_breaks_a_promise_is_refused(files, commands, message, tmp_path):
    reset = RESET | {"profiles": ["review-gate", "judge-sandbox"], "files": files}
    (tmp_path / "t.json").write_text(json.dumps([reset, *commands]))
    with pytest.raises(CannotCheck, match=message):
        suite(declaring(*Profile), tmp_path).replay(tmp_path / "t.json")


def test_an_initiative_that_vanishes_under_a_profile_is_a_finding():
    class Forgets(declaring("leases")):
        def heartbeat(self, **_):
            self.memory.saved.clear()
            return False

    trace = [RESET | {"profiles": ["leases"]}, SUBMIT, PLAN | {"op": "heartbeat", "item": "w1"}]
    assert "ledger-gap" in replayed(Forgets, trace).breaches


USER_TESTS = """
from plangate.cli.plugin import conformance_tests
from profile_faults import declaring

class Engine(declaring("subsystems")):
    def profile_state(self):
        return super().profile_state() | {"live": []}

test_listed = conformance_tests(engine=Engine, steps=200, profiles=["subsystems", "trees"])
test_unlisted = conformance_tests(engine=Engine, steps=200)
"""


def test_in_pytest_a_profiles_failure_is_never_lost(tmp_path):
    (tmp_path / "test_mine.py").write_text(USER_TESTS)
    output = run(sys.executable, "-m", "pytest", "-rfs", cwd=tmp_path).stdout
    assert "FAILED test_mine.py::test_listed[false-liveness]" in output
    assert "FAILED test_mine.py::test_unlisted[side-effect]" in output
    assert "the engine does not declare trees" in output
