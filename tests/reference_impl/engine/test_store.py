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
    SqlStore,
    StoreError,
    TaskStatus,
    Verdict,
    Work,
    open_store,
)
from plangate.reference_impl.adapter import Adapter
from plangate.reference_impl.engine import sql_store

MET = [Verdict(criterion="it runs", outcome="met", evidence="exit 0")]
NAME = "o'brien/1"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return str(tmp_path / "engine.db")


@pytest.fixture
def connect(url):
    opened = []
    yield lambda: opened.append(sql_store.connect(url)) or opened[-1]
    for connection in opened:
        connection.close()


def evaluating(store):
    engine = Engine(store, profiles=())
    engine.submit(NAME, ["it runs"], [Work("w", ("a.py",)), Choice("d", ("x", "y"))])
    engine.review(NAME, 0, approve=True)
    engine.choose(NAME, 0, "d", "y")
    engine.record_test_run(NAME, 0, "w", command="pytest -k '100%?'", passed=True)
    engine.task(NAME, 0, "w", TaskStatus.COMPLETED)
    engine.task(NAME, 0, 0, TaskStatus.COMPLETED)
    return engine


def test_all_that_the_engine_knows_is_read_back_after_any_command(url):
    class Reread(Adapter):
        def state(self):
            fresh = self.open_store()
            for name in fresh.names():
                assert fresh.load(name) == self.engine.initiative(name)
            return super().state()

    outcome = first_failure(lambda: Reread(url if "://" in url else None), steps=1_000)
    assert (outcome.failures, outcome.breakdown) == ([], None)


def test_the_tables_hold_what_an_audit_needs(connect):
    evaluating(SqlStore(connect())).verdict(NAME, 0, 0, MET, summary="fine")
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
        "DELETE FROM code_execution_record",
        "UPDATE code_execution_record SET command = 'true'",
        "INSERT INTO initiative_evaluation_report SELECT * FROM initiative_evaluation_report",
    ],
)
def test_the_ledger_and_reports_cannot_be_rewritten(statement, connect):
    evaluating(SqlStore(connect())).verdict(NAME, 0, 0, MET)
    other = connect()
    with pytest.raises(other.IntegrityError):
        other.execute(statement)


def test_a_write_from_a_stale_read_is_refused_whole(connect):
    mine = SqlStore(connect())
    stale = evaluating(mine).initiative(NAME)
    cancelled = Engine(SqlStore(connect())).cancel(NAME)
    with pytest.raises(Conflict):
        mine.save(stale, replace(stale, revision=stale.revision + 1))
    assert mine.load(NAME) == cancelled


def test_a_status_changed_behind_the_stores_back_is_not_overwritten(connect):
    engine = evaluating(SqlStore(connect()))
    with connect() as other:
        other.execute("UPDATE plans SET status = 'FAILED'")
    assert engine.verdict(NAME, 0, 0, MET).plan.status == "FAILED"


def test_a_crash_after_the_report_costs_no_second_judgement(connect):
    class Crashes(SqlStore):
        def save(self, before, after):
            if after.plan.status == "COMPLETED":
                raise SystemExit
            super().save(before, after)

    with pytest.raises(SystemExit):
        evaluating(Crashes(connect())).verdict(NAME, 0, 0, MET)
    engine = Engine(SqlStore(connect()))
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
    engine = evaluating(SqlStore(connect()))
    before = engine.initiative(NAME)
    with pytest.raises(Refused):
        call(engine)
    assert engine.initiative(NAME) == before


def test_items_copied_into_a_successor_start_afresh(connect):
    engine = evaluating(SqlStore(connect()))
    engine.replan(NAME, 0, engine.initiative(NAME).plan.items)
    assert engine.review(NAME, 1, approve=True).plan.status == "EXECUTING"


def test_a_store_is_opened_by_url_and_keeps_its_rows(url):
    with open_store(url) as store:
        stored = evaluating(store).initiative(NAME)
    with open_store(url) as store:
        assert store.load(NAME) == stored


def test_a_failed_write_leaves_nothing_and_the_store_goes_on(connect):
    engine = evaluating(SqlStore(connect()))
    plan = engine.verdict(NAME, 0, 0, MET, summary="half a pair: \ud800").plan
    assert (plan.status, plan.reports) == ("EVALUATING", ())
    assert engine.verdict(NAME, 0, 1, MET).plan.status == "COMPLETED"


def test_a_database_that_cannot_be_opened_is_named_without_its_password(tmp_path):
    nowhere = f"postgresql://me:hunter2@/db?host={tmp_path}"
    for url in (nowhere, tmp_path / "no" / "such.db"):
        with pytest.raises(StoreError, match=tmp_path.name) as raised, open_store(url):
            pass
        assert "hunter2" not in str(raised.value)


def test_serving_the_suite_leaves_a_real_engines_tables_alone(postgres_url):
    with open_store(postgres_url) as store:
        stored = evaluating(store).initiative(NAME)
    assert not first_failure(lambda: Adapter(postgres_url), steps=100).failures
    with open_store(postgres_url) as store:
        assert (store.names(), store.load(NAME)) == ([NAME], stored)


def test_a_database_of_format_1_opens_whole():
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text())
        initiative = SqlStore(db).load("launch")
    first, second = initiative.plans
    assert (first.status, second.status, len(initiative.ledger)) == ("SUPERSEDED", "COMPLETED", 13)
    assert (first.requests[-1].granted, first.notifications) == (True, 1)
    assert (second.items[1].chosen, second.reports[0].summary) == ("y", "fine")
    assert (first.refusals, first.extensions[0].approved) == (1, True)
    assert (second.items[1].parent, second.items[0].stakes) == ("w", "high")
    assert [run.passed for run in initiative.test_runs] == [False, True, True]
    assert (initiative.objective, initiative.retro_captured) == ("Ship it", True)


def test_a_database_of_a_later_format_is_left_alone(connect):
    SqlStore(connect())
    with connect() as db:
        db.execute("UPDATE plangate_format SET version = 99")
    with pytest.raises(StoreError, match="format 99"):
        SqlStore(connect())
