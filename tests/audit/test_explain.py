"""`--explain`: the evidence for a delivery, or the reason for none."""

import pytest
from ledgers import DELIVERED, TAIL, Tables, at, audited
from msgspec import to_builtins

from plangate.spec.errors import CannotCheck

FIRST = f"PENDING_REVIEW {TAIL}"
PROJECT = "PLANNING ACTIVE INTEGRATING EVALUATING"


def initiative(story, project=PROJECT, **more):
    tables = Tables().tell("p", story, project="x", start=10, **more)
    tables.tell("z", "PENDING_REVIEW SUPERSEDED", project="x").tell("stranger", "EXECUTING")
    return tables.tell("x", project, kind="project")


def explained(source):
    report = audited(source, explain="p")
    return report, to_builtins(report.result.explanation), "\n".join(report.details)


@pytest.mark.parametrize("form", ["sqlite", "csv", "jsonl", "postgres"])
def test_a_delivery_is_shown_with_all_its_evidence(form, tmp_path, request):
    tables = initiative(DELIVERED, f"{PROJECT} COMPLETED")
    tables.add("code_execution_record", "x", "t1", "pytest -x", False, at(11))
    tables.add("code_execution_record", "x", "t1", "pytest", True, at(12))
    tables.add("code_execution_record", "y", "t9", "make", True, at(13))
    where = request.getfixturevalue("postgres_url") if form == "postgres" else tmp_path
    report, facts, text = explained(getattr(tables, form)(where))
    assert (report.exit_code, facts["delivered"], facts["project_mirrored"]) == (0, True, True)
    assert facts["criteria"][1] == {"criterion": "b", "outcome": "met", "evidence": "saw b"}
    assert [(run["command"], run["passed"]) for run in facts["test_runs"]] == [
        ("pytest", True),
        ("pytest -x", False),
    ]
    assert [plan["id"] for plan in facts["project"]["plans"]] == ["z", "p"]
    for line in ("evidence: saw a", "#14, before the hop", "evaluate, the evaluate stage"):
        assert line in text


@pytest.mark.parametrize(
    ("story", "reason"),
    [
        ("PENDING_REVIEW", "waits for a person"),
        ("PENDING_REVIEW EXECUTING", "the tail has not begun"),
        (f"{FIRST} EXECUTING", "regressed after round 1"),
        ("PENDING_REVIEW EXECUTING INTEGRATING", "no test run has been recorded in this round"),
        (FIRST, "this round has no report"),
        (f"{FIRST} met {TAIL}", "this round has no report"),
        (f"{FIRST} partial", "report 1 found 'a' partial"),
        (f"{FIRST} met", "the hop to COMPLETED was not written"),
        (f"{FIRST} unmet SUPERSEDED/planner", "EVALUATING at 2026-03-01 09:00:15Z: report 1 found"),
        ("PENDING_REVIEW REJECTED/ana", "ana ended it in PENDING_REVIEW"),
        ("PENDING_REVIEW EXECUTING INTEGRATING FAILED", "no assembly had passed"),
    ],
)
def test_a_plan_that_is_not_delivered_says_why_and_is_no_fault(story, reason, tmp_path):
    report, facts, _ = explained(initiative(story).sqlite(tmp_path))
    assert (report.exit_code, facts["delivered"]) == (0, False)
    assert reason in facts["reason"]


def test_a_plan_parks_on_a_failing_build_or_on_having_no_criteria(tmp_path):
    tables = initiative("PENDING_REVIEW EXECUTING INTEGRATING")
    tables.add("code_execution_record", "x", "t", "make test", False, at(20))
    assert "newest test run failed: make test" in explained(tables.sqlite(tmp_path))[2]
    assert "no criteria" in explained(initiative(FIRST, criteria=()).sqlite(tmp_path))[2]


@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        ("COMPLETED", "report   none"),
        ("COMPLETED met", "after the hop"),
        ("met COMPLETED/admin", "admin, which is not the evaluate stage"),
        (f"met {TAIL} COMPLETED", "which is not of this round"),
    ],
)
def test_a_completion_without_its_evidence_is_not_called_delivered(ending, shown, tmp_path):
    report, facts, text = explained(initiative(f"{FIRST} {ending}").sqlite(tmp_path))
    assert (report.exit_code, facts["delivered"]) == (1, False)
    assert shown in text
    assert "x is EVALUATING, which does not mirror the plan" in text


def test_what_the_rows_cannot_show_is_said(tmp_path):
    tables = initiative(DELIVERED).retimed(lambda _: at(0)).without("seq", "plans.project_id")
    _, facts, text = explained(tables.sqlite(tmp_path))
    assert (facts["delivered"], facts["project_mirrored"]) == (True, None)
    assert "the times cannot tell" in text
    assert "the plan has no project_id" in text


def test_an_unknown_plan_is_refused(tmp_path):
    path = initiative(DELIVERED).sqlite(tmp_path)
    with pytest.raises(CannotCheck, match="no plan 'x'; that project's plans are p, z"):
        audited(path, explain="x")
    for name in ("' or 1 --", ""):
        with pytest.raises(CannotCheck, match="there is no plan"):
            audited(path, explain=name)
