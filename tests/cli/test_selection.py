import pytest

from plangate.cli.selection import rules_left_out, without
from plangate.core.finding import Finding, Report, RuleResult
from plangate.spec.errors import CannotCheck

REPORT = Report(
    summary="",
    findings=[Finding(rule="no-exit", message="")],
    rules=[RuleResult("no-exit", "fail"), RuleResult("sole-writer", "pass")],
)


def test_an_ignored_rule_is_named_and_does_not_fail():
    report = without(REPORT, rules_left_out("conform", [], ["no-exit, ledger-gap"]))
    assert report.exit_code == 0
    assert [rule.result for rule in report.rules] == ["waived", "pass"]


def test_a_selected_rule_still_fails():
    assert without(REPORT, rules_left_out("conform", ["no-exit"], [])).exit_code == 1


def test_selecting_only_rules_that_did_not_run_is_no_pass():
    assert without(REPORT, rules_left_out("conform", ["ledger-gap"], [])).exit_code == 2


@pytest.mark.parametrize(
    ("select", "ignore", "message"),
    [(["no-exits"], [], "did you mean 'no-exit'"), (["no-exit"], ["no-exit"], "leave no rule")],
)
def test_a_bad_selection_is_refused(select, ignore, message):
    with pytest.raises(CannotCheck, match=message):
        rules_left_out("conform", select, ignore)
