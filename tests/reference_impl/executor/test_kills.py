"""Real processes, killed and interrupted. The benchmark does the same a hundred times."""

import signal

import killed_runs
import psycopg
import pytest
from run_plans import asks, kill, query, sql_step, start, value, wait_until, write_plan

WAITING = """select count(*) from pg_stat_activity
    where datname = current_database() and wait_event_type = 'Lock'"""
RAISE = sql_step(1, "update t set x = x + 1", asks("select min(x) > 0 from t", True))
VALID = "select count(*) from pg_index where indexrelid = to_regclass('by_x') and indisvalid"


def test_a_run_killed_again_and_again_ends_as_an_undisturbed_one(tmp_path, db):
    delays = [0, 0.25, 0.1]
    code, output, hit = killed_runs.killed_and_resumed(tmp_path, db, delays)
    assert code == 0, output
    assert hit
    _, accounts, audit, notes, rates = killed_runs.state_of(db)
    assert {balance for _, balance in accounts} == {(100 + 10) * 4}
    assert (audit, notes, rates) == ([("after",), ("before",)], [("told",)], [(4,)])


@pytest.fixture
def blocker(postgres_url):
    """An open transaction that has changed the table t, and so holds up whatever comes next."""
    query(postgres_url, "create table t (x int); insert into t values (0)")
    with psycopg.connect(postgres_url) as connection:
        connection.execute("update t set x = x")
        yield connection


def blocked_run(folder, url, *steps):
    write_plan(folder, *steps)
    process = start(folder, url)
    wait_until(lambda: value(url, WAITING) or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


def test_an_update_that_outlives_its_killed_client_is_ended_first(tmp_path, postgres_url, blocker):
    kill(blocked_run(tmp_path, postgres_url, RAISE))
    assert value(postgres_url, WAITING) == 1
    with start(tmp_path, postgres_url) as resumed:
        assert "resuming" in resumed.stderr.readline()
        blocker.commit()
        assert resumed.wait() == 0
    assert value(postgres_url, "select x from t") == 1


def test_a_second_run_is_refused_and_a_signal_cancels_the_first(tmp_path, postgres_url, blocker):
    first = blocked_run(tmp_path, postgres_url, RAISE)
    second = start(tmp_path, postgres_url, "--journal", "on-another-machine")
    assert "already running" in second.communicate()[1]
    assert second.returncode == 2
    first.send_signal(signal.SIGTERM)
    assert "step 1 (run_sql) cancelled; changed nothing" in first.communicate()[0]
    assert first.returncode == 130
    assert value(postgres_url, WAITING) == 0


@pytest.mark.parametrize("server_goes_on", [False, True])
def test_an_interrupted_concurrent_index_ends_valid(
    tmp_path, postgres_url, blocker, server_goes_on
):
    build = sql_step(1, "create index concurrently if not exists by_x on t (x)", asks(VALID, 1))
    kill(blocked_run(tmp_path, postgres_url, build))
    assert query(
        postgres_url, "select indisvalid from pg_index where indrelid = 't'::regclass"
    ) == [(False,)]
    if not server_goes_on:
        query(postgres_url, WAITING.replace("count(*)", "pg_terminate_backend(pid, 5000)"))
    resumed = start(tmp_path, postgres_url)
    assert resumed.stderr.readline().startswith("waiting" if server_goes_on else "resuming")
    blocker.commit()
    progress = resumed.stderr.read()
    resumed.communicate()
    assert resumed.returncode == 0
    assert ("drops the invalid index by_x" in progress) != server_goes_on
    assert value(postgres_url, VALID) == 1
