"""`run_sql` on both databases."""

import itertools
import sqlite3
from contextlib import closing

import psycopg
import pytest
import yaml
from run_plans import asks, failure, query, run_here, sql_step, states, tool_step, value

from plangate.core.rules import rule_named
from plangate.reference_impl.executor.live.journal_file import JournalFile
from plangate.spec.errors import CannotCheck

COUNT = "select count(*) from t"
INVALID = "select count(*) from pg_index where not indisvalid"


def test_the_examples_of_the_rule_are_true(tmp_path):
    example = rule_named("step-failed").examples["run"]
    bad, good = (yaml.safe_load(text)["steps"] for text in (example.bad, example.good))
    assert "it gave 1, not 2" in failure(run_here(tmp_path, tmp_path / "bad.db", *bad))
    assert run_here(tmp_path, tmp_path / "good.db", *good).exit_code == 0


def test_a_plan_refused_for_a_mistyped_path_names_the_path(tmp_path, sqlite_file):
    query(sqlite_file, "create table u (x int)")
    step = sql_step(1, "update t set x = 1", asks(f"{COUNT} where x <> 1", 0))
    assert "no database" not in run_here(tmp_path, sqlite_file, step).summary
    report = run_here(tmp_path, typo := tmp_path / "typo.db", step)
    assert f"there is no database {typo}; nothing was run" in report.summary
    assert not typo.exists()


def test_a_failed_script_is_undone_whole_and_resumes_once_mended(tmp_path, db):
    query(
        db, "create table t (x int primary key); insert into t values (2); create table u (x int)"
    )
    steps = (
        sql_step(1, "insert into u values (1)", asks("select count(*) from u", 1)),
        sql_step(
            2,
            "insert into t values (1); insert into t values (2)",
            asks(f"{COUNT} where x = 1", 1),
            1,
        ),
        sql_step(3, "update t set x = x + 10", asks("select min(x) from t", 11), 2),
    )
    report = run_here(tmp_path, db, *steps)
    assert "unique" in failure(report).lower()
    assert list(states(report).values()) == [
        ("done", "applied"),
        ("failed", "nothing"),
        ("not-started", "nothing"),
    ]
    query(db, "delete from t")
    assert run_here(tmp_path, db, *steps).exit_code == 0
    assert (query(db, "select x from t order by x"), query(db, "select x from u")) == (
        [(11,), (12,)],
        [(1,)],
    )


def test_a_committed_step_with_a_false_criterion_is_not_doubled(tmp_path, db):
    query(db, "create table t (x int)")
    step = sql_step(1, "insert into t values (1)", asks(COUNT, 2))
    assert states(run_here(tmp_path, db, step))[1] == ("failed", "applied")
    assert "not run again" in failure(run_here(tmp_path, db, step))
    assert value(db, COUNT) == 1
    assert run_here(tmp_path, db, step, rerun=[1]).exit_code == 0


def test_a_script_resumes_after_its_last_commit(tmp_path, db):
    query(db, "create table t (x int primary key); insert into t values (2)")
    script = (
        "BEGIN; insert into t values (1); -- one; two\nCOMMIT;\r\ninsert into t values (2), (3);"
    )
    step = sql_step(1, script, asks(COUNT, 3))
    assert states(run_here(tmp_path, db, step))[1] == ("failed", "part")
    query(db, "delete from t where x = 2")
    assert run_here(tmp_path, db, step).exit_code == 0


@pytest.mark.parametrize(
    "rest", ["create unique index by_y on u (y)", "insert into u values (1, 9)"]
)
def test_a_probe_that_sees_only_the_first_commit_does_not_end_a_script(tmp_path, db, rest):
    query(db, "create table t (x int); create table u (x int, y int)")
    query(db, "create unique index by_x on u (x); insert into u values (1, 0), (2, 0)")
    step = sql_step(1, f"begin; insert into t values (1); commit; {rest}", asks(COUNT, 1))
    assert "unique" in failure(run_here(tmp_path, db, step)).lower()
    assert run_here(tmp_path, db, step).exit_code == 1
    query(db, "delete from u where x = 1")
    could_double = rest.startswith("insert")
    if could_double:
        assert "stopped before its statement 4" in failure(run_here(tmp_path, db, step))
    assert run_here(tmp_path, db, step, rerun=[1] * could_double).exit_code == 0
    assert (value(db, COUNT), value(db, "select count(*) from u")) == (1, 1 + could_double)


def test_a_run_stopped_at_any_write_to_the_journal_doubles_nothing(tmp_path, db, monkeypatch):
    """The disk fills up, just before or just after each line."""
    script = "begin; insert into t values (1); commit; vacuum; insert into t values (2)"
    step = sql_step(1, script, asks(f"{COUNT} where x = 2", 1))
    append, refusals = JournalFile.append, 0
    for point in itertools.count():
        query(db, "drop table if exists t; create table t (x int)")
        calls = itertools.count()

        def failing(self, event, calls=calls, point=point):
            if next(calls) == point:
                self.close()
            append(self, event)
            if next(calls) == point:
                self.close()
                append(self, event)

        journal = tmp_path / f"journal-{point}"
        with monkeypatch.context() as patch:
            patch.setattr(JournalFile, "append", failing)
            if not (stopped := run_here(tmp_path, db, step, journal=journal)).exit_code:
                break
            assert "cannot keep the journal" in failure(stopped)
            assert states(stopped)[1][1] != "nothing" or value(db, COUNT) == 0
        report = run_here(tmp_path, db, step, journal=journal)
        rows = query(db, "select x from t order by x")
        if report.exit_code:
            refusals += 1
            assert "nothing can tell" in failure(report)
        assert rows in ([[], [(1,)]] if report.exit_code else [[(1,), (2,)]]), (point, report)
    assert point > 15
    assert refusals == (0 if "://" in db else 2)  # SQLite keeps no record of the first commit


def test_text_in_a_statement_stays_text(tmp_path, db):
    query(db, "create table t (x text)")
    text = "50%s; commit; :a ? $1 é"
    step = sql_step(
        1, f"insert into t values ('{text}')", asks(f"select x from t where x = '{text}'", text)
    )
    assert run_here(tmp_path, db, step).exit_code == 0


def test_an_input_that_has_gone_stops_the_step_before_it_starts(tmp_path, db):
    query(db, "create table t (x int); create table source (x int, y int)")

    def meddle():
        query(db, "alter table source drop column y")

    report = run_here(
        tmp_path,
        db,
        {"n": 1, "tool": "meddle", "effect": "read"},
        sql_step(2, "insert into t select y from source", asks(COUNT, 5), 1),
        tools={"meddle": meddle},
    )
    assert "not started" in failure(report)
    assert "source.y" in failure(report)


def test_a_step_past_its_deadline_is_stopped_and_undone(tmp_path, db):
    query(db, "create table t (x int)")
    endless = (
        "with recursive c (x) as (select 1 union all select x + 1 from c) select max(x) from c"
    )
    step = sql_step(1, f"insert into t values (1); insert into t {endless}", asks(COUNT, 2))
    report = run_here(tmp_path, db, step, deadline=0.6)
    assert "past the deadline" in failure(report)
    assert (states(report)[1], value(db, COUNT)) == (("failed", "nothing"), 0)


def test_a_read_gives_its_rows_to_a_later_tool(tmp_path, db):
    query(db, "create table t (x int); insert into t values (7)")
    read = {
        "n": "top",
        "tool": "run_sql",
        "effect": "read",
        "args": {"q": "select max(x) as x from t"},
    }
    use = tool_step("save", "save", {"file": "7.txt"}, "top", args={"name": "$top.rows[0].x$.txt"})
    tools = {"save": lambda name: (tmp_path / name).touch()}
    assert run_here(tmp_path, db, read, use, tools=tools).exit_code == 0


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (sql_step(1, "begin; insert into t values (1)", asks(COUNT, 1)), "does not end it"),
        (
            sql_step(1, "", asks(COUNT, 1), args={"q": "insert into t values (1)", "db": "b"}),
            "ignore db",
        ),
        (
            sql_step(1, "create temp table s (x int)", asks("select count(*) from s", 0)),
            "temporary",
        ),
    ],
)
def test_what_could_not_work_is_refused_beforehand(tmp_path, sqlite_file, step, message):
    query(sqlite_file, "create table t (x int)")
    with pytest.raises(CannotCheck, match=message):
        run_here(tmp_path, sqlite_file, step)


def test_sqlite_takes_triggers_and_settings(tmp_path, sqlite_file):
    script = """pragma foreign_keys = on;
        create table t (x int primary key); create table u (x int references t on delete cascade);
        create trigger copy after insert on t begin insert into u values (new.x); select 1; end;
        insert into t values (1), (2); delete from t where x = 1; pragma foreign_keys = off"""
    step = sql_step(1, script, [asks(COUNT, 1), asks("select sum(x) from u", 2)])
    assert run_here(tmp_path, sqlite_file, step).exit_code == 0


def test_sqlite_does_not_take_a_missing_quoted_column_for_a_string(tmp_path, sqlite_file):
    query(sqlite_file, "create table t (x int); insert into t values (1)")
    step = sql_step(1, "alter table t add y int default 3", asks(f'{COUNT} where "y" is null', 0))
    assert run_here(tmp_path, sqlite_file, step).exit_code == 0
    assert value(sqlite_file, "select y from t") == 3


def test_sqlite_waits_for_another_writer(tmp_path, sqlite_file):
    query(sqlite_file, "create table t (x int)")
    with closing(sqlite3.connect(sqlite_file, check_same_thread=False)) as other:
        other.execute("insert into t values (5)")
        steps = (
            sql_step(1, "insert into t values (1)", asks("select sum(x) from t", 6)),
            {"n": 2, "tool": "let_go", "effect": "read"},
        )
        assert (
            run_here(
                tmp_path, sqlite_file, *steps, tools={"let_go": lambda: other.commit()}
            ).findings
            == []
        )


def test_postgres_takes_procedures_that_commit_and_isolation_levels(tmp_path, postgres_url):
    define = """create table t (x text);
        create procedure fill() language plpgsql as $$
        begin insert into t values (E'it\\'s; so'); commit; insert into t values ('b'); end $$;
        call fill()"""
    strict = """set transaction isolation level serializable;
        insert into t values (current_setting('transaction_isolation'))"""
    steps = (
        sql_step(1, define, asks(COUNT, 2)),
        sql_step(2, strict, asks(f"{COUNT} where x = 'serializable'", 1), 1),
    )
    report = run_here(tmp_path, postgres_url, *steps)
    assert report.exit_code == 0, report


@pytest.mark.parametrize("name", ["by_x", '"By x\'s"', ""])
def test_a_failed_concurrent_index_is_dropped_before_it_is_built_again(
    tmp_path, postgres_url, name
):
    query(postgres_url, "create schema app; create table app.t as values (1), (1)")
    query(postgres_url, "alter table app.t rename column1 to x")
    valid = "select count(*) from pg_index where indrelid = 'app.t'::regclass and indisvalid"
    probe = asks(valid, 1)
    script = f"set search_path = app; create unique index concurrently {name} on t (x)"
    assert "duplicated" in failure(run_here(tmp_path, postgres_url, sql_step(1, script, probe)))
    assert value(postgres_url, INVALID) == 1
    query(postgres_url, "delete from app.t")
    assert run_here(tmp_path, postgres_url, sql_step(1, script, probe)).exit_code == 0
    assert value(postgres_url, INVALID) == 0


def test_what_an_interrupted_reindex_left_is_dropped(tmp_path, postgres_url):
    query(
        postgres_url, "create table t (x int); insert into t values (1); create index by_x on t (x)"
    )
    before = value(postgres_url, "select 'by_x'::regclass::oid")
    rebuilt = f"""select indexrelid <> {before} and indisvalid
        from pg_index where indexrelid = 'by_x'::regclass"""
    step = sql_step(1, "reindex index concurrently by_x", asks(rebuilt, True))
    with psycopg.connect(postgres_url) as blocker:
        blocker.execute("update t set x = x")
        assert "deadline" in failure(run_here(tmp_path, postgres_url, step, deadline=0.6))
    assert value(postgres_url, INVALID) == 1
    assert run_here(tmp_path, postgres_url, step).exit_code == 0
    assert value(postgres_url, INVALID) == 0


@pytest.mark.parametrize(("losses", "exit_code"), [(2, 0), (3, 1)])
def test_a_lost_deadlock_is_tried_again_but_not_for_ever(tmp_path, postgres_url, losses, exit_code):
    query(postgres_url, "create table t (x int); create sequence tries")
    script = f"""insert into t values (1); do $$ begin
        if nextval('tries') <= {losses} then raise deadlock_detected; end if; end $$"""
    report = run_here(tmp_path, postgres_url, sql_step(1, script, asks(COUNT, 1)))
    assert (report.exit_code, value(postgres_url, "select last_value from tries")) == (exit_code, 3)


def test_values_that_python_lacks_are_text(tmp_path, postgres_url):
    query(postgres_url, "create table t (x date)")
    script = """insert into t values ('infinity')
        returning x, '24:00'::time as x, array['0001-01-01 BC'::timestamp] as old"""
    report = run_here(
        tmp_path, postgres_url, sql_step(1, script, asks("select x from t", "infinity"))
    )
    assert report.exit_code == 0, report
    row = {"x": "infinity", "x:1": "24:00:00", "old": ["0001-01-01 00:00:00 BC"]}
    assert report.result.steps[0].returned["rows"] == [row]


def test_a_new_enum_value_can_be_used_in_its_own_step(tmp_path, postgres_url):
    query(postgres_url, "create type mood as enum ('low'); create table t (x mood)")
    script = "alter type mood add value 'high'; insert into t values ('high')"
    step = sql_step(1, script, asks(f"{COUNT} where x = 'high'", 1))
    assert run_here(tmp_path, postgres_url, step).exit_code == 0


def test_a_run_goes_on_after_its_connections_were_cut(tmp_path, postgres_url):
    query(postgres_url, "create table t (x int)")
    cut = """select pg_terminate_backend(pid, 5000) from pg_stat_activity
        where datname = current_database() and application_name like 'plangate%'"""
    steps = (
        {"n": 1, "tool": "cut", "effect": "read"},
        sql_step(2, "insert into t values (1)", asks(COUNT, 1), 1),
    )
    report = run_here(
        tmp_path, postgres_url, *steps, tools={"cut": lambda: query(postgres_url, cut)}
    )
    assert report.exit_code == 0
    assert report.result.steps[0].returned == [[True]]


def test_a_role_with_no_special_rights_can_run_a_plan(tmp_path, postgres_url):
    role = postgres_url.rpartition("/")[2]
    query(postgres_url, f"create role {role} login; grant create on schema public to {role}")
    step = sql_step(1, "create table t as select 1 as x", asks(COUNT, 1))
    assert (
        run_here(tmp_path, postgres_url.replace("//postgres@", f"//{role}@"), step).exit_code == 0
    )
