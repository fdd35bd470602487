import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from driving import first_failure

from plangate.reference_impl import (
    Choice,
    Conflict,
    Engine,
    Refused,
    SqliteStore,
    StoreError,
    TaskStatus,
    Verdict,
    Work,
)
from plangate.reference_impl.adapter import Adapter

MET = [Verdict(criterion="it runs", outcome="met", evidence="exit 0")]
NAME = "o'brien/1"


@pytest.fixture
def connect(tmp_path):
    opened = []
    yield lambda: opened.append(sqlite3.connect(tmp_path / "engine.db")) or opened[-1]
    for connection in opened:
        connection.close()


def evaluating(store):
    engine = Engine(store)
    engine.submit(NAME, ["it runs"], [Work("w", ("a.py",)), Choice("d", ("x", "y"))])
    engine.review(NAME, 0, approve=True)
    engine.choose(NAME, 0, "d", "y")
    engine.task(NAME, 0, "w", TaskStatus.COMPLETED)
    engine.assembly(NAME, 0, 0, TaskStatus.COMPLETED)
    return engine


def test_all_that_the_engine_knows_is_read_back_after_any_command():
    class Reread(Adapter):
        def state(self):
            fresh = self.open_store()
            for name in fresh.names():
                assert fresh.load(name) == self.engine.initiative(name)
            return super().state()

    outcome = first_failure(Reread, steps=2_000)
    assert (outcome.failures, outcome.breakdown) == ([], None)


def test_the_tables_hold_what_an_audit_needs(connect):
    evaluating(SqliteStore(connect())).verdict(NAME, 0, 0, MET, summary="fine")
    row = connect().execute(
        "SELECT p.objective_criteria, t.requested_by, r.seq < t.seq, r.created_at <= t.occurred_at"
        " FROM plans p JOIN initiative_evaluation_report r ON r.plan_id = p.id"
        " JOIN lifecycle_transitions t ON t.entity_id = p.id AND t.to_status = p.status"
        " WHERE p.status = 'COMPLETED'"
    )
    assert row.fetchall() == [(json.dumps(["it runs"]), "evaluate", 1, 1)]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM lifecycle_transitions",
        "UPDATE lifecycle_transitions SET requested_by = 'x'",
        "DELETE FROM initiative_evaluation_report",
        "UPDATE initiative_evaluation_report SET verdicts = '[]'",
        "INSERT INTO initiative_evaluation_report SELECT * FROM initiative_evaluation_report",
    ],
)
def test_the_ledger_and_reports_cannot_be_rewritten(statement, connect):
    evaluating(SqliteStore(connect())).verdict(NAME, 0, 0, MET)
    with pytest.raises(sqlite3.IntegrityError):
        connect().execute(statement)


def test_a_write_from_a_stale_read_is_refused_whole(connect):
    mine = SqliteStore(connect())
    stale = evaluating(mine).initiative(NAME)
    cancelled = Engine(SqliteStore(connect())).cancel(NAME)
    with pytest.raises(Conflict):
        mine.save(stale, replace(stale, revision=stale.revision + 1))
    assert mine.load(NAME) == cancelled


def test_a_status_changed_behind_the_stores_back_is_not_overwritten(connect):
    engine = evaluating(SqliteStore(connect()))
    with connect() as other:
        other.execute("UPDATE plans SET status = 'FAILED'")
    assert engine.verdict(NAME, 0, 0, MET).plan.status == "FAILED"


def test_a_crash_after_the_report_costs_no_second_judgement(connect):
    class Crashes(SqliteStore):
        def save(self, before, after):
            if after.plan.status == "COMPLETED":
                raise SystemExit
            super().save(before, after)

    with pytest.raises(SystemExit):
        evaluating(Crashes(connect())).verdict(NAME, 0, 0, MET)
    engine = Engine(SqliteStore(connect()))
    engine.recompute()
    plan = engine.initiative(NAME).plan
    assert (plan.status, len(plan.judgements)) == ("COMPLETED", 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda engine: engine.submit(NAME, [], [Work("w", ("a",))]),
        lambda engine: engine.submit("b", ["twice", "twice"], [Work("w", ("a",))]),
        lambda engine: engine.cancel("nobody"),
        lambda engine: engine.task(NAME, 0, "d", TaskStatus.FAILED),
        lambda engine: engine.choose(NAME, 0, "d", "z"),
        lambda engine: engine.choose(NAME, 0, "d", "x"),
        lambda engine: engine.judge_error(NAME, 0, -1),
        lambda engine: engine.judge_error(NAME, 1, 0),
    ],
)
def test_what_the_protocol_never_sends_is_refused_in_the_library(call, connect):
    engine = evaluating(SqliteStore(connect()))
    before = engine.initiative(NAME)
    with pytest.raises(Refused):
        call(engine)
    assert engine.initiative(NAME) == before


def test_items_copied_into_a_successor_start_afresh(connect):
    engine = evaluating(SqliteStore(connect()))
    engine.replan(NAME, 0, engine.initiative(NAME).plan.items)
    assert engine.review(NAME, 1, approve=True).plan.status == "EXECUTING"


def test_a_database_of_format_1_opens_whole():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text())
        initiative = SqliteStore(db).load("launch")
    first, second = initiative.plans
    assert (first.status, second.status, len(initiative.ledger)) == ("SUPERSEDED", "COMPLETED", 18)
    assert (first.requests[-1].granted, first.notifications) == (True, 1)
    assert (second.items[1].chosen, second.reports[0].summary) == ("y", "fine")


def test_a_database_of_a_later_format_is_left_alone(connect):
    SqliteStore(connect())
    with connect() as db:
        db.execute("UPDATE plangate_format SET version = 99")
    with pytest.raises(StoreError, match="format 99"):
        SqliteStore(connect())
