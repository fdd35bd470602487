"""Verdicts: witnesses, the tour, waivers and faults that are hard to pin down."""

import itertools
from pathlib import Path

from driving import first_failure, suite
from engines.base import Engine
from engines.faults import FAULTS


def fault_for(rule):
    return next(fault for fault in FAULTS.values() if fault.rules[0] == rule)


ORPHANS, MISCOUNTS = fault_for("orphaned-work"), fault_for("replan-generation")


class TwoFaults(ORPHANS, MISCOUNTS):
    pass


class Nameless(Engine):
    """Breaks ledger-gap in the very first row."""

    def state(self):
        return {
            name: each | {"ledger": [each["ledger"][0] | {"actor": ""}, *each["ledger"][1:]]}
            for name, each in super().state().items()
        }


def results(report):
    return {rule.rule: rule.result for rule in report.rules}


def fired(report):
    return {finding.rule for finding in report.findings}


def test_a_run_too_short_for_a_witness_is_no_pass(tmp_path):
    report = suite(Engine, tmp_path, steps=4).conform()
    assert (report.exit_code, report.result.commands) == (2, 4)
    assert set(results(report).values()) == {"inconclusive"}


def test_a_short_run_that_would_pass_plays_the_whole_tour(tmp_path):
    report = suite(Engine, tmp_path, steps=400).conform()
    assert (report.exit_code, report.result.commands > 3_000) == (0, True)
    assert "the whole tour, which does not fit in 400" in report.summary


def test_a_fault_late_in_the_tour_is_found_however_few_the_steps(tmp_path):
    class IgnoresLateWiring(Engine):
        def on_wire(self, collaborator):
            pass

    assert suite(IgnoresLateWiring, tmp_path, steps=400).conform().exit_code == 1


def test_a_stub_that_holds_nothing_is_answered_in_few_commands(tmp_path):
    class Stub(Engine):
        def state(self):
            return {}

    report = suite(Stub, tmp_path).conform()
    assert (fired(report), report.result.commands < 3_000) == ({"wrong-reply"}, True)
    assert "pass" not in results(report).values()


def test_a_run_goes_on_after_a_failure(tmp_path):
    report = suite(TwoFaults, tmp_path, steps=4_000).conform()
    assert fired(report) == {"orphaned-work", "replan-generation"}
    assert results(report)["partial-pass"] == "pass"


def test_a_run_that_stops_early_passes_nothing(tmp_path):
    report = suite(ORPHANS, tmp_path).conform(fail_fast=True)
    assert (report.exit_code, set(results(report).values())) == (1, {"fail", "inconclusive"})


def test_a_waived_rule_is_named_and_the_rules_behind_it_are_still_judged(tmp_path):
    report = suite(Nameless, tmp_path, steps=1_000, waive={"ledger-gap": "no actors"}).conform()
    assert report.exit_code == 0
    (waived,) = [rule for rule in report.rules if rule.result != "pass"]
    assert (waived.rule, waived.result, waived.reason) == ("ledger-gap", "waived", "no actors")


def test_a_waiver_that_excused_nothing_says_so(tmp_path):
    report = suite(Engine, tmp_path, steps=400, waive={"ledger-gap": "no actors"}).conform()
    (waived,) = [rule for rule in report.rules if rule.result != "pass"]
    assert waived.reason == "no actors; it never fired, so this waiver can go"


def test_a_waived_rule_that_fires_at_every_hop_hides_no_wrong_reply(tmp_path):
    class Anonymous(Engine):
        def log(self, initiative, index, before, after, actor):
            super().log(initiative, index, before, after, actor if after == "COMPLETED" else "")

        def cancel(self, **fields):
            return super().cancel(**fields) and False

    report = suite(Anonymous, tmp_path, waive={"ledger-gap": "no actors"}).conform(fail_fast=True)
    assert fired(report) == {"wrong-reply"}


def test_waiving_every_rule_checks_nothing(tmp_path):
    every = results(suite(Engine, tmp_path, steps=1).conform())
    report = suite(Engine, tmp_path, steps=1, waive=dict.fromkeys(every, "no")).conform()
    assert report.exit_code == 2


def test_a_fault_that_outlives_reset_gets_a_trace_that_shows_it_on_a_new_engine():
    class Remembers(Engine):
        def reset(self, **fields):
            return bool(self.state()) or super().reset(**fields)

    (failure,) = first_failure(Remembers).failures
    assert [command["op"] for command in failure.trace] == ["reset", "submit", "reset"]
    assert failure.reproduced


def test_a_failure_that_does_not_recur_is_still_reported(tmp_path):
    calls = itertools.count()

    class Flaky(Engine):
        def review(self, **fields):
            return super().review(**fields) and next(calls) > 0

    (finding,) = suite(Flaky, tmp_path, steps=500).conform().findings
    assert (finding.rule, "flaky" in finding.notes) == ("wrong-reply", True)


def test_a_finding_survives_a_folder_that_cannot_be_written(tmp_path):
    Path(tmp_path, ".plangate").touch()
    (finding,) = suite(ORPHANS, tmp_path).conform(fail_fast=True).findings
    assert finding.trace and "unsaved" in finding.notes
