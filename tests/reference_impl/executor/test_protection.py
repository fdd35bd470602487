"""A protected table is left as it is, whatever the plan says of itself."""

import pytest
from run_plans import asks, failure, query, run_here, sql_step, tool_step, value

from plangate.core.finding import Report
from plangate.reference_impl.executor.live import runs

SCHEMA = """create table t (a int primary key); insert into t values (1);
    create table payments (id int references t on delete cascade); insert into payments values (1);
    create table other (x int); insert into other values (1);"""
EMPTIED = asks("select count(*) from other", 0)


@pytest.fixture
def run(tmp_path):
    def run(db, step, **settings):
        report = run_here(tmp_path, db, step, protected=["payments"], **settings)
        assert value(db, "select count(*) from payments") == 1
        return report

    return run


def test_sql_that_the_check_cannot_clear_is_not_run(run, postgres_url):
    query(postgres_url, SCHEMA)
    hidden = "do $$ begin execute format('truncate %I, other', 'pay' || 'ments'); end $$"
    report = run(postgres_url, sql_step(1, hidden, EMPTIED, writes=["other"]))
    assert (report.exit_code, report.result.steps) == (2, [])


@pytest.mark.parametrize("sql", ["delete from t", "drop table payments"])
def test_the_database_stops_what_gets_past_the_check(run, db, sql, monkeypatch):
    monkeypatch.setattr(runs, "check_plan", lambda *_, **__: Report(summary="all clear"))
    query(db, SCHEMA)
    cascading = "" if "://" in db else "pragma foreign_keys = on;"
    step = sql_step(1, f"{cascading} {sql}; delete from other", EMPTIED)
    assert "protected" in failure(run(db, step))
    assert run(db, sql_step(1, "delete from other", EMPTIED)).exit_code == 0


@pytest.mark.parametrize(("effect", "table"), [("write", "payments"), ("read", "other")])
def test_a_tool_is_held_to_the_guard_and_to_its_label(run, db, effect, table):
    def purge(call):
        with call.connect() as connection:
            connection.execute(f"delete from {table}")

    query(db, SCHEMA)
    writes = ["other"] if effect == "write" else []
    step = tool_step(1, "purge", EMPTIED, effect=effect, writes=writes)
    failure(run(db, step, tools={"purge": purge}))
    assert value(db, "select count(*) from other") == 1


@pytest.mark.parametrize("change", ["rename to old", "add column note text"])
def test_a_tool_cannot_alter_a_protected_table(run, db, change):
    def alter(call):
        with call.connect() as connection:
            connection.execute(f"alter table payments {change}")
            connection.execute("delete from other")

    query(db, SCHEMA)
    failure(run(db, tool_step(1, "alter", EMPTIED, writes=["other"]), tools={"alter": alter}))
    assert value(db, "select count(*) from other") == 1
