"""Each rule fires on the history that breaks it, and stays quiet on its lawful neighbours."""

import pytest
from ledgers import DELIVERED, HOPS, PLANS, REPORTS, TAIL, Tables, at, audited, blamed, broken

from plangate.core.rules import rules_of
from plangate.spec.errors import CannotCheck

FIRST = f"PENDING_REVIEW {TAIL}"
OPTIONAL = [(), ("seq",), ("round",), ("seq", "round"), (f"{HOPS}.seq",), (f"{REPORTS}.seq",)]

FAULTY = {
    "PENDING_REVIEW EXECUTING EVALUATING": {"forbidden-edge"},
    "EXECUTING": {"forbidden-edge"},
    "PENDING_REVIEW ARCHIVED": {"forbidden-edge"},
    "PENDING_REVIEW EXECUTING met@1 COMPLETED": {"single-predecessor", "forbidden-edge"},
    f"{FIRST} met COMPLETED/admin": {"sole-writer"},
    "PENDING_REVIEW REJECTED EXECUTING": {"terminal-has-exit", "forbidden-edge"},
    "PENDING_REVIEW FAILED !EXECUTING": {"terminal-has-exit", "ledger-gap"},
    "PENDING_REVIEW EXECUTING !FAILED": {"ledger-gap"},
    "PENDING_REVIEW !EXECUTING INTEGRATING": {"ledger-gap"},
    "!PENDING_REVIEW EXECUTING": {"ledger-gap"},
    "!PENDING_REVIEW": {"ledger-gap"},
    f"{FIRST} !COMPLETED": {"ledger-gap", "missing-verdict"},
    f"{FIRST} fine": {"verdict-coverage"},
    f"{FIRST} partial COMPLETED": {"partial-pass"},
    f"{FIRST} unmet COMPLETED": {"partial-pass"},
    f"{FIRST} COMPLETED": {"missing-verdict"},
    f"{FIRST} unmet met COMPLETED": {"verdict-shopping"},
    f"{FIRST} unmet {TAIL} partial unmet": {"verdict-shopping"},
}
# Only the order of rows shows these.
FAULTY_IN_ORDER = {
    f"{FIRST} COMPLETED met": {"missing-verdict"},
    f"{FIRST} unmet {TAIL} COMPLETED": {"missing-verdict"},
    f"{FIRST} met {TAIL} COMPLETED": {"stale-verdict"},
    f"{FIRST} EXECUTING met {TAIL.removeprefix('EXECUTING')} COMPLETED": {"stale-verdict"},
    f"{FIRST} EXECUTING INTEGRATING met@1 EVALUATING COMPLETED": {"stale-verdict"},
    f"{FIRST} met unmet COMPLETED": {"partial-pass"},
    f"{FIRST} unmet FAILED met": {"verdict-shopping"},
    f"{FIRST} {TAIL} unmet unmet met COMPLETED": {"verdict-shopping"},
}
LAWFUL = [
    "PENDING_REVIEW",
    DELIVERED,
    f"{FIRST} met COMPLETED/initiative-evaluate",
    f"{FIRST} met met COMPLETED",  # a lost race, judged again
    f"{FIRST} met",  # and with no attempt left
    f"{FIRST} met unmet SUPERSEDED",
    f"{FIRST} unmet {TAIL} met COMPLETED",
    f"{FIRST} FAILED met",  # late answers, which an engine may store
    f"{FIRST} {TAIL} unmet@1 met COMPLETED",
    f"{FIRST} {TAIL} unmet met@1 FAILED",
    f"{FIRST} {TAIL} met COMPLETED unmet@1",
    f"{FIRST} {TAIL} {TAIL} unmet@2 partial@1 met COMPLETED",
    f"{FIRST} met {TAIL} unmet@1 met COMPLETED",
    f"{FIRST} EXECUTING INTEGRATING {TAIL} met COMPLETED",
]


def ledger(story):
    return Tables().tell("good", DELIVERED).tell("p", story)


def views(tables, *, ties=True):
    yield from (tables.without(*names) for names in OPTIONAL)
    if ties:
        yield from (tables.retimed(lambda _: at(0)).without(*names) for names in OPTIONAL[1:4])


@pytest.mark.parametrize("story", FAULTY | FAULTY_IN_ORDER)
def test_a_faulty_history_breaks_its_rules_with_any_optional_columns(story, tmp_path):
    expected = {(rule, "p") for rule in (FAULTY | FAULTY_IN_ORDER)[story]}
    for view in views(ledger(story), ties=story in FAULTY):
        assert set(blamed(audited(view.sqlite(tmp_path)))) == expected, view.columns


@pytest.mark.parametrize("story", LAWFUL)
def test_a_lawful_history_is_never_accused(story, tmp_path):
    for view in views(ledger(story)):
        assert audited(view.sqlite(tmp_path)).findings == [], view.columns


def test_every_rule_of_the_catalogue_can_pass(tmp_path):
    report = audited(ledger(f"{FIRST} unmet FAILED").sqlite(tmp_path))
    passed = {rule.rule for rule in report.rules if rule.result == "pass"}
    assert passed == {rule.name for rule in rules_of("audit")} - {"stuck"}


def test_only_round_shows_that_a_late_pass_completed_the_plan(tmp_path):
    tables = ledger(f"{FIRST} {TAIL} met@1 COMPLETED")
    assert broken(audited(tables.sqlite(tmp_path))) == {"stale-verdict"}
    assert broken(audited(tables.without("round").sqlite(tmp_path))) == set()


@pytest.mark.parametrize(
    ("story", "rule"),
    [
        (f"{FIRST} {TAIL} unmet met COMPLETED", "verdict-shopping"),
        ("!INTEGRATING EVALUATING unmet@1 met@1 COMPLETED", "verdict-shopping"),
    ],
)
def test_what_only_round_could_settle_is_no_pass_without_it(story, rule, tmp_path):
    tables = ledger(story)
    assert broken(audited(tables.sqlite(tmp_path), creation_rows=False)) == {rule}
    report = audited(path := tables.without("round").sqlite(tmp_path), creation_rows=False)
    assert (report.exit_code, report.findings) == (2, [])
    assert f"cannot tell whether 1 plan broke {rule} (p)" in report.unchecked[0]
    assert not audited(path, creation_rows=False, explain="p").result.explanation.delivered


def test_equal_times_that_hide_which_round_passed_are_no_pass(tmp_path):
    def at_once(story):
        tables = ledger(story).retimed(lambda _: at(0)).without("seq", "round")
        return audited(tables.sqlite(tmp_path))

    assert "broke stale-verdict" in at_once(f"{FIRST} met {TAIL} COMPLETED").unchecked[0]
    assert at_once(f"{FIRST} unmet {TAIL} met COMPLETED").exit_code == 0


def test_rounds_may_count_from_zero(tmp_path):
    tables = ledger(f"{FIRST} {TAIL} met COMPLETED").tell("q", f"{FIRST} {TAIL} met@1 COMPLETED")
    for report in tables[REPORTS]:
        report["round"] -= 1
    assert blamed(audited(tables.sqlite(tmp_path))) == [("stale-verdict", "q")]
    assert len(audited(tables.sqlite(tmp_path), first_round=1).findings) == 3


def test_a_stray_round_zero_does_not_shift_the_rounds_of_other_plans(tmp_path):
    tables = ledger(DELIVERED).tell("stale", f"PENDING_REVIEW {TAIL} met {TAIL} COMPLETED")
    tables.tell("skipped", "PENDING_REVIEW EXECUTING EVALUATING met@0 COMPLETED")
    report = audited(tables.sqlite(tmp_path))
    assert set(blamed(report)) - {("missing-verdict", "stale")} == {
        ("forbidden-edge", "skipped"),
        ("stale-verdict", "stale"),
    }
    assert "counted from 0" not in report.summary


def test_a_project_with_no_rows_is_told_how_to_leave_projects_out(tmp_path):
    tables = ledger(DELIVERED).tell("x", "!COMPLETED", kind="project")
    [finding] = audited(path := tables.sqlite(tmp_path)).findings
    assert "tables.projects = false" in finding.notes["repair"]
    assert audited(path, tables={"projects": False}).findings == []


def test_seq_is_believed_over_the_clocks(tmp_path):
    tables = ledger(DELIVERED).retimed(lambda time: 2_000_000_000 - time.second)
    assert broken(audited(tables.sqlite(tmp_path))) == set()
    assert "ledger-gap" in broken(audited(tables.without("seq").sqlite(tmp_path)))


def test_reports_numbered_by_a_counter_of_their_own_are_placed_by_time(tmp_path):
    tables = Tables().tell("good", DELIVERED, start=1).tell("p", f"{FIRST} COMPLETED met", start=9)
    for number, report in enumerate(tables[REPORTS], start=1):
        report["seq"] = number
    assert blamed(audited(tables.sqlite(tmp_path))) == [("missing-verdict", "p")]


def test_equal_times_are_counted_only_where_no_seq_settles_them(tmp_path):
    tables = ledger(DELIVERED)
    tables[REPORTS][-1]["created_at"] = tables[HOPS][-1]["occurred_at"]
    assert audited(tables.sqlite(tmp_path)).result.plans_with_equal_times == 0
    assert "1 plan with equal times" in audited(tables.without("seq").sqlite(tmp_path)).summary


def entry(criterion, evidence="seen"):
    return {"criterion": criterion, "outcome": "met", "evidence": evidence}


@pytest.mark.parametrize(
    ("table", "change", "rule"),
    [
        (HOPS, {"requested_by": " "}, "ledger-gap"),
        (HOPS, {"requested_by": None}, "ledger-gap"),
        (HOPS, {"seq": 3}, "ledger-gap"),
        (PLANS, {"objective_criteria": []}, "missing-verdict"),
        (PLANS, {"id": "other"}, "ledger-gap"),
        (REPORTS, {"attempt": 2}, "report-lost"),
        (REPORTS, {"attempt": 0}, "report-lost"),
        (REPORTS, {"seq": 3}, "report-lost"),
        (REPORTS, {"plan_id": "nobody"}, "ledger-gap"),
        (REPORTS, {"verdicts": []}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a")]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), entry("a")]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), entry("B")]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), entry("b"), entry("c")]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), entry("b", " \n")]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), entry("b", None)]}, "verdict-coverage"),
        (REPORTS, {"verdicts": [entry("a"), {}]}, "verdict-coverage"),
    ],
)
def test_one_wrong_value_is_found(table, change, rule, tmp_path):
    tables = Tables().tell("p", DELIVERED)
    tables[table][-1].update(change)
    assert rule in broken(audited(tables.sqlite(tmp_path)))


def test_a_repeated_row_is_a_gap_and_nothing_else(tmp_path):
    tables = Tables().tell("p", DELIVERED)
    tables[HOPS].append(tables[HOPS][-1])
    for view in views(tables):
        assert broken(audited(view.sqlite(tmp_path))) == {"ledger-gap"}


def test_projects_have_a_table_of_their_own_and_may_share_a_plans_id(tmp_path):
    tables = Tables().tell(7, DELIVERED)
    tables.tell("7", "PLANNING ACTIVE FAILED CANCELLED", kind="project")
    tables.tell("skips", "PLANNING ACTIVE COMPLETED/rollup", kind="project")
    tables.tell("silent", "PLANNING !ACTIVE", kind="project")
    skips = [("single-predecessor", "skips"), ("forbidden-edge", "skips")]
    assert blamed(audited(tables.sqlite(tmp_path))) == [("ledger-gap", "silent"), *skips]
    report = audited(tables.without("projects").sqlite(tmp_path))
    assert blamed(report) == skips
    assert "current statuses not checked" in report.summary


def test_a_tail_that_never_ran_is_plain_to_see_and_its_rules_do_not_pass(tmp_path):
    tables = Tables().tell("p", "PENDING_REVIEW EXECUTING").tell("q", "PENDING_REVIEW")
    report = audited(tables.sqlite(tmp_path))
    assert (
        "PENDING_REVIEW 2, EXECUTING 1, INTEGRATING 0, EVALUATING 0, COMPLETED 0" in report.summary
    )
    results = {rule.rule: rule.result for rule in report.rules}
    assert results["sole-writer"] == results["orphaned-work"] == "unsupported"
    assert (results["ledger-gap"], report.exit_code) == ("pass", 0)


def test_a_finding_shows_the_timeline_with_the_fault_marked(tmp_path):
    (finding,) = audited(Tables().tell("p", f"{FIRST} partial COMPLETED").sqlite(tmp_path)).findings
    assert finding.story[-3:] == [
        "2026-03-01 09:00:04Z #4  report 1, of round 1: 1 met, 1 partial",
        "2026-03-01 09:00:05Z #5  EVALUATING -> COMPLETED by evaluate  <- partial-pass",
        "now COMPLETED",
    ]


def test_a_long_timeline_keeps_its_fault_and_findings_past_the_limit_are_counted(tmp_path):
    rounds = f" {TAIL}" * 200
    tables = Tables().tell("long", f"{FIRST}{rounds} INTEGRATING{rounds}")
    for number in range(4):
        tables.tell(f"p{number}", "EXECUTING")
    report = audited(tables.sqlite(tmp_path), most_findings=2)
    assert len(report.findings[0].story) < 40
    assert any("<- forbidden-edge" in line for line in report.findings[0].story)
    assert (len(report.findings), report.result.findings_by_rule) == (2, {"forbidden-edge": 5})
    assert "3 more forbidden-edge findings not shown" in report.unchecked[0]


@pytest.mark.parametrize("limit", ["ledger.MOST_ROWS", "judging.rounds.MOST_READINGS"])
def test_a_history_past_a_limit_is_no_pass(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(f"plangate.audit.{limit}", 20)
    report = audited(ledger(f"{FIRST}{f' met {TAIL}' * 10}").sqlite(tmp_path))
    assert (report.exit_code, report.result.counts["plans"]) == (2, 1)
    assert "'p' was not checked" in report.unchecked[0]


def test_since_forgives_the_past_and_nothing_after_it(tmp_path):
    tables = Tables().tell("old", f"{FIRST} COMPLETED")
    tables.tell("lawful-across", DELIVERED, start=95)
    tables.tell("fault-before", "PENDING_REVIEW INTEGRATING EVALUATING met COMPLETED", start=97)
    tables.tell("fault-after", f"{FIRST} unmet COMPLETED", start=95)
    tables.tell("new", "EXECUTING", start=100)
    tables[REPORTS][0]["verdicts"] = "{"
    report = audited(tables.sqlite(tmp_path), since="2026-03-01T10:01:40+01:00")
    assert blamed(report) == [("partial-pass", "fault-after"), ("forbidden-edge", "new")]
    assert "leaving out 1 older" in report.summary
    with pytest.raises(CannotCheck, match="no ledger row since 2027"):
        audited(tables.sqlite(tmp_path), since="2027-01-01")
    with pytest.raises(CannotCheck, match="'soon' is not a time"):
        audited(tables.sqlite(tmp_path), since="soon")


@pytest.mark.parametrize(
    ("story", "column", "second", "is_told"),
    [
        ("PENDING_REVIEW !FAILED", "updated_at", 2_000, True),
        ("PENDING_REVIEW !FAILED", "updated_at", 500, False),
        ("PENDING_REVIEW !FAILED", "updated_at", 1, True),  # as an UPDATE by hand leaves it
        ("PENDING_REVIEW !FAILED", "created_at", 500, True),
        ("!FAILED", "updated_at", 500, False),
        ("!FAILED", "created_at", 500, True),
    ],
)
def test_since_forgives_a_change_with_no_row_only_if_it_is_dated(
    story, column, second, is_told, tmp_path
):
    tables = Tables().tell("new", DELIVERED, start=1_500).tell("p", story)
    tables.columns[PLANS].append(column)
    tables[PLANS][-1][column] = at(second)
    found = blamed(audited(tables.sqlite(tmp_path), since=at(1_000)))
    assert found == ([("ledger-gap", "p")] if is_told else [])


def test_since_is_not_dodged_by_a_backdated_row_or_by_an_old_malformed_one(tmp_path):
    tables = Tables().tell("backdated", "PENDING_REVIEW EVALUATING", start=100)
    tables[HOPS][-1]["occurred_at"] = at(0)
    tables.tell("flawed", "PENDING_REVIEW EXECUTING INTEGRATING !FAILED")
    tables[HOPS][-2]["to_status"] = None
    assert blamed(audited(tables.sqlite(tmp_path), since=at(50))) == [
        ("forbidden-edge", "backdated"),
        ("ledger-gap", "flawed"),
    ]


def test_since_does_not_let_an_old_gap_excuse_a_new_round(tmp_path):
    tables = Tables().tell(
        "p", "PENDING_REVIEW !EXECUTING INTEGRATING EVALUATING unmet met COMPLETED"
    )
    assert broken(audited(tables.sqlite(tmp_path), since=at(3))) == {"verdict-shopping"}
    assert audited(tables.without("round").sqlite(tmp_path), since=at(3)).exit_code == 2


def test_a_row_that_repeats_the_status_is_no_hop(tmp_path):
    story = "PENDING_REVIEW EXECUTING EXECUTING INTEGRATING EVALUATING met COMPLETED COMPLETED/x"
    for view in views(ledger(story)):
        assert audited(view.sqlite(tmp_path)).findings == []
