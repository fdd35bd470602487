"""Verdicts: witnesses, waivers, known failures and faults that are hard to pin down."""

import itertools
from pathlib import Path

import pytest
from driving import first_failure, suite
from engines.base import Engine
from engines.faults import FAULTS

from plangate.conformance.driver.trace_file import save_trace
from plangate.spec.errors import CannotCheck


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


def pinned(folder):
    trace = save_trace(folder, "known", first_failure(ORPHANS).failures[0].trace)
    return {"known-failures": [{"rule": "orphaned-work", "trace": trace.name, "reason": "later"}]}


def test_a_run_too_short_for_a_witness_is_no_pass(tmp_path):
    report = suite(Engine, tmp_path, steps=4).conform()
    assert (report.exit_code, results(report)["partial-pass"]) == (2, "inconclusive")


def test_a_run_goes_on_after_a_failure(tmp_path):
    report = suite(TwoFaults, tmp_path, steps=1_000).conform()
    assert fired(report) == {"orphaned-work", "replan-generation"}
    assert results(report)["partial-pass"] == "pass"


def test_a_run_that_stops_early_passes_nothing(tmp_path):
    report = suite(ORPHANS, tmp_path).conform(fail_fast=True)
    assert (report.exit_code, set(results(report).values())) == (1, {"fail", "inconclusive"})


def test_a_known_failure_does_not_fail_the_run(tmp_path):
    report = suite(ORPHANS, tmp_path, steps=1_000, **pinned(tmp_path)).conform()
    assert (report.exit_code, results(report)["orphaned-work"]) == (0, "known-failure")


def test_a_known_failure_hides_no_other_rule(tmp_path):
    report = suite(TwoFaults, tmp_path, steps=1_000, **pinned(tmp_path)).conform()
    assert fired(report) == {"replan-generation"}


def test_a_known_failure_must_still_fail(tmp_path):
    report = suite(Engine, tmp_path, steps=1_000, **pinned(tmp_path)).conform()
    (finding,) = report.findings
    assert (report.exit_code, finding.rule) == (1, "orphaned-work")
    assert "no longer fails" in finding.message


def test_a_known_failure_needs_its_trace(tmp_path):
    options = pinned(tmp_path)
    next(tmp_path.glob("known-*")).unlink()
    with pytest.raises(CannotCheck, match=r"known-.*No such file"):
        suite(ORPHANS, tmp_path, **options).conform()


def test_a_waived_rule_is_named_and_the_rules_behind_it_are_still_judged(tmp_path):
    report = suite(Nameless, tmp_path, steps=1_000, waive={"ledger-gap": "no actors"}).conform()
    assert report.exit_code == 0
    (waived,) = [rule for rule in report.rules if rule.result != "pass"]
    assert (waived.rule, waived.result, waived.reason) == ("ledger-gap", "waived", "no actors")


def test_waiving_every_rule_checks_nothing(tmp_path):
    every = results(suite(Engine, tmp_path, steps=1).conform())
    report = suite(Engine, tmp_path, steps=100, waive=dict.fromkeys(every, "no")).conform()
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
