"""Other schemas, statuses and transition tables."""

import pytest
from ledgers import DELIVERED, HOPS, PLANS, REPORTS, TAIL, Tables, audited, blamed, broken

from plangate.cli.commands.audit import run_audit
from plangate.cli.config import load_config
from plangate.spec.errors import CannotCheck

MACHINE = """
from enum import IntEnum

class Status(IntEnum):
    DRAFT = 1
    RUNNING = 2
    JUDGING = 3
    SHIPPED = 4
    DROPPED = 5

EDGES = {
    Status.DRAFT: {Status.RUNNING, Status.DROPPED},
    Status.RUNNING: {Status.JUDGING, Status.SHIPPED},
    Status.JUDGING: {Status.SHIPPED, Status.RUNNING, Status.DROPPED},
}
"""
CONFIG = """
[tool.plangate.machines.plan]
transitions = "machine.EDGES"
done = "SHIPPED"
done-from = "JUDGING"

[tool.plangate.audit]
source = "ledger.db"
actors = "rollup"
"""


def test_another_schema_is_mapped_by_sql_even_over_exports(tmp_path):
    tables = Tables().tell("good", DELIVERED).tell("bad", f"PENDING_REVIEW {TAIL} COMPLETED")
    path = (folder := tables.csv(tmp_path)) / f"{HOPS}.csv"
    (folder / "events.csv").write_text(path.read_text().replace("requested_by", "who"))
    path.unlink()
    (folder / "plans.csv").rename(folder / "runs.csv")
    mapped = {"plans": "runs", "transitions": "select *, who as requested_by from events; -- all"}
    (finding,) = audited(folder, tables=mapped).findings
    assert (finding.entity, finding.path, finding.line) == ("bad", str(folder / "events.csv"), 11)
    with pytest.raises(CannotCheck, match="no such column: whom"):
        audited(folder, tables=mapped | {"transitions": "select whom from events"})
    with pytest.raises(CannotCheck, match="the transitions query has no column entity_id"):
        audited(folder, tables=mapped | {"transitions": "select who from events"})


def test_a_mapping_cannot_write(tmp_path):
    before = (path := Tables().tell("p", DELIVERED).sqlite(tmp_path)).read_bytes()
    with pytest.raises(CannotCheck):
        audited(path, tables={"plans": "delete from plans where id in (select id from plans)"})
    assert path.read_bytes() == before


def test_statuses_map_to_the_nearest_and_hops_within_one_are_no_fault(tmp_path):
    tables = Tables().tell("p", f"DRAFT PENDING_REVIEW {TAIL} met DONE/evaluate ARCHIVED")
    tables.tell("gap", "DRAFT !PENDING_REVIEW EXECUTING").tell("unjudged", f"DRAFT {TAIL} DONE")
    statuses = {"draft": "pending_review", "Done": "COMPLETED", "archived": "COMPLETED"}
    assert blamed(audited(tables.sqlite(tmp_path), statuses={"plan": statuses})) == [
        ("ledger-gap", "gap"),
        ("sole-writer", "unjudged"),
        ("missing-verdict", "unjudged"),
    ]
    assert "statuses.plan" in audited(tables.sqlite(tmp_path)).findings[0].notes["repair"]


def test_the_table_that_lint_reads_is_the_one_held(tmp_path):
    tables = Tables().tell("good", "DRAFT RUNNING JUDGING unmet RUNNING JUDGING met SHIPPED")
    tables.tell("listed-shortcut", "DRAFT RUNNING met SHIPPED")
    tables.tell("stale", "DRAFT RUNNING JUDGING met RUNNING JUDGING SHIPPED")
    tables.tell("unlisted", "DRAFT RUNNING DROPPED")
    numbers = {"DRAFT": 1, "RUNNING": 2, "JUDGING": 3, "SHIPPED": 4, "DROPPED": 5}
    for row in tables[HOPS]:
        row.update({column: numbers.get(row[column]) for column in ("from_status", "to_status")})
    tables.without("round").sqlite(tmp_path)
    (tmp_path / "machine.py").write_text(MACHINE)
    (config := tmp_path / "pyproject.toml").write_text(CONFIG)
    report = run_audit(load_config(config))
    assert blamed(report) == [
        ("single-predecessor", "listed-shortcut"),
        ("stale-verdict", "stale"),
        ("forbidden-edge", "unlisted"),
    ]
    assert "plans held to your machine plan" in report.summary
    config.write_text(CONFIG + "machines.plan = false")
    assert ("forbidden-edge", "good") in blamed(run_audit(load_config(config)))
    config.write_text(CONFIG.replace("EDGES", "GONE"))
    with pytest.raises(CannotCheck, match=r"machine\.GONE is not defined"):
        run_audit(load_config(config))
    config.write_text(CONFIG + "machines.project = 'plans'")
    with pytest.raises(CannotCheck, match="there is no machine 'plans'"):
        run_audit(load_config(config))


def test_a_table_may_be_written_in_the_configuration(tmp_path):
    table = {"draft": ["draft", "evaluating"], "evaluating": ["completed", "failed"]}
    tables = Tables().tell("good", "DRAFT DRAFT EVALUATING met@1 COMPLETED")
    tables.tell("revived", "DRAFT EVALUATING FAILED DRAFT")
    assert blamed(audited(tables.sqlite(tmp_path), machines={"plan": table})) == [
        ("terminal-has-exit", "revived"),
        ("forbidden-edge", "revived"),
    ]


def test_any_state_that_nothing_leads_to_may_be_the_first(tmp_path):
    table = {"queued": ["completed"], "scheduled": ["completed"]}
    path = Tables().tell("p", "SCHEDULED").tell("q", "COMPLETED").sqlite(tmp_path)
    report = audited(path, machines={"plan": table}, tables={"reports": False})
    assert {entity for _, entity in blamed(report)} == {"q"}


@pytest.mark.parametrize(
    ("statuses", "message"),
    [
        ({"suceeded": "COMPLETED"}, "no state 'suceeded'; did you mean 'SUCCEEDED'"),
        ({}, "so none is done"),
        ({"succeeded": "COMPLETED", "runing": "EXECUTING"}, "no state 'runing'"),
    ],
)
def test_a_mapped_status_that_the_table_lacks_is_refused(statuses, message, tmp_path):
    path = Tables().tell("p", "RUNNING SUCCEEDED").sqlite(tmp_path)
    with pytest.raises(CannotCheck, match=message):
        audited(path, machines={"plan": {"running": ["succeeded"]}}, statuses={"plan": statuses})


def test_a_ledger_may_be_declared_to_lack_creation_rows(tmp_path):
    tables = Tables().tell("p", f"!{DELIVERED}").tell("new", "!PENDING_REVIEW")
    tables.tell("older", "!EVALUATING met@4 COMPLETED").tell("unrecorded", "!EXECUTING")
    assert len(audited(tables.sqlite(tmp_path)).findings) == 4
    report = audited(tables.sqlite(tmp_path), creation_rows=False)
    assert blamed(report) == [("ledger-gap", "unrecorded")]


def test_with_no_reports_their_rules_are_listed_as_unanswered(tmp_path):
    tables = Tables().tell("p", DELIVERED).without(REPORTS, f"{PLANS}.objective_criteria")
    report = audited(tables.sqlite(tmp_path), tables={"reports": False})
    results = {rule.rule: rule.result for rule in report.rules}
    assert (results["missing-verdict"], results["sole-writer"]) == ("unsupported", "pass")
    assert broken(report) == set()
