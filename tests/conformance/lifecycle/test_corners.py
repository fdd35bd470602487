"""Requirements that no rule's own tests reach."""

import json
import sqlite3
from contextlib import closing

import pytest
from step_plan_builders import FLOW_RULES, found, tool

from plangate.reference_impl import Choice, Engine, SqlStore, TaskStatus, Verdict, Work


@pytest.fixture
def db():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield connection


def approved(db, item):
    engine = Engine(SqlStore(db), profiles=())
    engine.submit("a", ["it runs"], [item])
    engine.review("a", 0, approve=True)
    return engine


def test_a_stored_decision_with_no_options_stalls_its_plan(db):
    """No route takes one in, so the protocol cannot ask; older data may still hold one."""
    assert approved(db, Choice("d", ("x", "y"))).standing("a").stall is None
    [(body,)] = db.execute("select body from plan_parts where list = 'items'")
    with db:
        db.execute(
            "update plan_parts set body = ?", [json.dumps(json.loads(body) | {"options": []})]
        )
    restarted = Engine(SqlStore(db), profiles=())
    restarted.recompute()
    assert [request.reason for request in restarted.initiative("a").plan.requests] == ["blocked"]


def test_the_store_refuses_a_second_report_for_one_attempt(db):
    engine = approved(db, Work("w", ("a.py",)))
    engine.task("a", 0, "w", TaskStatus.COMPLETED)
    engine.task("a", 0, 0, TaskStatus.COMPLETED)
    verdicts = [Verdict(criterion="it runs", outcome="unmet", evidence="exit 1")]
    engine.verdict("a", 0, 0, verdicts, summary="It crashes.")
    assert engine.reports("a", 0)[0].summary == "It crashes."
    with pytest.raises(sqlite3.IntegrityError, match="attempt"):
        db.execute(
            "insert into initiative_evaluation_report select * from initiative_evaluation_report"
        )


def test_a_step_is_not_the_producer_of_its_own_input():
    own = tool(reads=["shop.staged"], writes=["shop.staged"])
    assert found([own], only=FLOW_RULES) == ["missing-producer 1"]
    assert found([tool(writes=["shop.staged"]), own | {"depends_on": [1]}], only=FLOW_RULES) == []
