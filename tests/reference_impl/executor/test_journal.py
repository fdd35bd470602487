"""A journal opens in every release, and speaks only of its own plan and database."""

import json
import shutil
import threading
from pathlib import Path

import pytest
from run_plans import asks, journal_of, query, run_here, sql_step, states, tool_step, value

from plangate.spec.errors import CannotCheck

SAMPLE = Path(__file__).with_name("journal-1.jsonl")
COUNT = "select count(*) from t"
FIRST = sql_step(1, "insert into t values (1)", asks(f"{COUNT} where x = 1", 1))
SECOND = sql_step(2, "insert into t values (2)", asks(f"{COUNT} where x = 2", 1), 1)
TABLE = "create table t (x int)"


def test_a_version_1_journal_resumes(tmp_path, sqlite_file):
    """It was cut after the second step's commit, with a job of the third still running."""

    class Service:
        start = cancel = staticmethod(lambda **_: pytest.fail("the job is only to be polled"))

        def poll(self, job):
            (tmp_path / job).touch()
            return "SUCCEEDED"

    query(sqlite_file, f"{TABLE}; insert into t values (1), (2)")
    journal = tmp_path / "journal"
    journal.write_text(SAMPLE.read_text().replace("/srv/app.db", sqlite_file))
    steps = FIRST, SECOND, tool_step("export", "export", {"file": "job-7"})
    settings = {"journal": journal, "trust_journal": True, "tools": {"export": Service()}}
    report = run_here(tmp_path, sqlite_file, *steps, **settings)
    assert {row.step: row.detail for row in report.result.steps} == {
        1: "in an earlier run",
        2: "had already happened",
        "export": "had already happened",
    }
    assert value(sqlite_file, COUNT) == 2


def test_a_version_1_journal_does_not_vouch_for_an_edited_plan(tmp_path, sqlite_file):
    query(sqlite_file, TABLE)
    journal = tmp_path / "journal"
    journal.write_text(SAMPLE.read_text().replace("/srv/app.db", sqlite_file))
    with pytest.raises(CannotCheck, match="too old to tell whether step 1 is as it was"):
        run_here(tmp_path, sqlite_file, FIRST, SECOND, journal=journal, trust_journal=True)


@pytest.mark.parametrize(
    ("steps", "conflict"),
    [
        ([FIRST | {"args": {"q": "insert into t select 1"}}], "other args .--rerun 1"),
        ([SECOND | {"depends_on": []}], "step 1 is gone"),
        ([SECOND | {"n": 0, "depends_on": []}, FIRST | {"depends_on": [0]}], "waits on step 0"),
    ],
)
def test_a_plan_that_belies_its_journal_is_refused_until_restarted(
    tmp_path, sqlite_file, steps, conflict
):
    query(sqlite_file, TABLE)
    run_here(tmp_path, sqlite_file, FIRST)
    with pytest.raises(CannotCheck, match=f"the plan has changed .*steps done: 1.*{conflict}"):
        run_here(tmp_path, sqlite_file, *steps)
    old = journal_of(tmp_path).read_bytes()
    assert run_here(tmp_path, sqlite_file, *steps, restart=True).exit_code == 0
    assert Path(f"{journal_of(tmp_path)}.1").read_bytes() == old


def test_a_failed_step_is_corrected_and_checked_and_the_run_goes_on(tmp_path, db):
    query(db, TABLE)

    def run(q, **fields):
        first = FIRST | {"recovery": asks(f"{COUNT} where x = 9", 1)}  # only the journal knows
        return run_here(tmp_path, db, first, SECOND | {"args": {"q": q}, **fields})

    assert states(run("insert into t values (abbs(2))"))[2] == ("failed", "nothing")
    assert "effect-mismatch" in [finding.rule for finding in run("drop table t").findings]
    right = "insert into t values (abs(2))"
    assert states(run(right, success=asks(COUNT, 7)))[2] == ("failed", "applied")
    assert run(right).exit_code == 0
    assert query(db, "select x from t order by x") == [(1,), (2,)]


def test_a_corrected_script_does_not_take_up_where_the_old_one_stopped(tmp_path, sqlite_file):
    query(sqlite_file, TABLE)
    script = "begin; insert into t values (1); commit; insert into t values (abbs(2))"
    step = sql_step(1, script, asks(COUNT, 2))
    assert states(run_here(tmp_path, sqlite_file, step))[1] == ("failed", "part")
    step["args"] = {"q": "insert into t values (2)"}
    with pytest.raises(CannotCheck, match="--rerun 1"):
        run_here(tmp_path, sqlite_file, step)
    assert run_here(tmp_path, sqlite_file, step, rerun=[1]).exit_code == 0
    assert run_here(tmp_path, sqlite_file, step).exit_code == 0
    assert query(sqlite_file, "select x from t") == [(1,), (2,)]


def test_each_database_has_its_own_journal(tmp_path, sqlite_file, postgres_url):
    for each in (sqlite_file, postgres_url):
        query(each, TABLE)
        journal = run_here(tmp_path, each, FIRST).result.journal
        assert value(each, COUNT) == 1
    with pytest.raises(CannotCheck, match="journal of another database"):
        run_here(tmp_path, sqlite_file, FIRST, journal=Path(journal))


def test_a_database_made_again_under_its_old_name_is_another(
    tmp_path, postgres_server, postgres_url
):
    name, journal = postgres_url.rpartition("/")[2], tmp_path / "journal"
    query(postgres_url, TABLE)
    run_here(tmp_path, postgres_url, FIRST, journal=journal)
    query(postgres_server("postgres"), f"drop database {name} with (force)")
    query(postgres_server("postgres"), f"create database {name}")
    with pytest.raises(CannotCheck, match="journal of another database"):
        run_here(tmp_path, postgres_url, FIRST, journal=journal)


@pytest.mark.parametrize(
    ("put_back", "sign"), [(shutil.copyfile, "not in the database"), (shutil.move, "replaced")]
)
def test_a_restored_backup_is_noticed(tmp_path, sqlite_file, put_back, sign):
    query(sqlite_file, TABLE)
    shutil.copyfile(sqlite_file, "backup")
    run_here(tmp_path, sqlite_file, FIRST, SECOND)
    put_back("backup", sqlite_file)
    with pytest.raises(CannotCheck, match=sign):
        run_here(tmp_path, sqlite_file, FIRST, SECOND)
    assert run_here(tmp_path, sqlite_file, FIRST, SECOND, trust_journal=True).exit_code == 0
    assert value(sqlite_file, COUNT) == 0


def test_a_finished_swap_is_not_begun_again(tmp_path, db):
    query(db, "create table t (x int); insert into t values (1)")
    steps = (
        sql_step(
            1, "create table new as select x + 1 as y from t", asks("select count(*) from new", 1)
        ),
        sql_step(
            2,
            "drop table t; alter table new rename to t",
            asks("select max(y) from t", 2),
            1,
            effect="destructive",
        ),
    )
    with pytest.raises(CannotCheck, match="step 2 is destructive"):
        run_here(tmp_path, db, *steps)
    assert run_here(tmp_path, db, *steps, allow_destructive=True).exit_code == 0
    assert set(states(run_here(tmp_path, db, *steps)).values()) == {("done", "applied")}


def test_half_a_line_is_dropped_and_a_damaged_one_is_named(tmp_path, sqlite_file):
    query(sqlite_file, TABLE)
    run_here(tmp_path, sqlite_file, FIRST)
    journal = journal_of(tmp_path)
    journal.write_bytes(journal.read_bytes()[:-9])
    assert run_here(tmp_path, sqlite_file, FIRST).exit_code == 0
    lines = journal.read_text().splitlines()
    assert [json.loads(line) for line in lines][-1]["kind"] == "done"
    journal.write_text("\n".join([lines[0], "{", *lines[1:]]))
    with pytest.raises(CannotCheck, match=r"jsonl:2: the journal is damaged"):
        run_here(tmp_path, sqlite_file, FIRST)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes", "not a plangate journal"),
        ('{"format":"plangate-journal","version":2}\n', "upgrade"),
    ],
)
def test_another_file_is_never_written_over(tmp_path, sqlite_file, text, message):
    (path := tmp_path / "file").write_text(text)
    with pytest.raises(CannotCheck, match=message):
        run_here(tmp_path, sqlite_file, FIRST, journal=path, restart=True)
    assert path.read_text() == text


def test_two_runs_do_not_both_proceed(tmp_path, sqlite_file):
    entered, release = threading.Event(), threading.Event()
    step = {"n": 1, "tool": "wait", "effect": "read"}
    settings = {"tools": {"wait": lambda: entered.set() or release.wait(20)}}
    first = threading.Thread(target=run_here, args=(tmp_path, sqlite_file, step), kwargs=settings)
    first.start()
    try:
        assert entered.wait(20)
        with pytest.raises(CannotCheck, match="already running"):
            run_here(tmp_path, sqlite_file, step, journal=tmp_path / "another", **settings)
        with pytest.raises(CannotCheck, match="another run is using this journal"):
            run_here(tmp_path, sqlite_file, step | {"n": 2}, restart=True, **settings)
    finally:
        release.set()
        first.join()
    assert not list(tmp_path.glob("*.lock"))
