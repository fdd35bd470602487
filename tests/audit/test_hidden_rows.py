"""A database is read whole or not at all, and is left as it was."""

import sqlite3
from contextlib import closing

import pytest
from ledgers import DELIVERED, Tables, audited

from plangate.audit.reading.layout import ENGINE_FORMAT
from plangate.db.connections import read_only
from plangate.db.urls import parse_url
from plangate.reference_impl.engine.sql_store import FORMAT
from plangate.spec.errors import CannotCheck


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_rows_that_row_security_hides_are_no_pass(postgres_url):
    import psycopg

    Tables().tell("mine", DELIVERED).tell("hidden", "COMPLETED").postgres(postgres_url)
    with psycopg.connect(postgres_url) as db:
        role = f"{db.info.dbname}_auditor"
        db.execute(f"create role {role} login; grant pg_read_all_data to {role}")
        for table, key in (("plans", "id"), ("lifecycle_transitions", "entity_id")):
            db.execute(f"alter table {table} enable row level security")
            db.execute(f"create policy tenant on {table} using ({key} = 'mine')")
    url = postgres_url.replace("postgres@", f"{role}@")
    with pytest.raises(CannotCheck, match=r"row-level security.*BYPASSRLS"):
        audited(url)
    assert audited(f"{url}?options=-crow_security%3Don").result.counts["plans"] == 1


def test_a_newer_engines_database_is_refused(tmp_path):
    path = Tables().tell("p", DELIVERED).sqlite(tmp_path)
    execute(path, f"create table plangate_format as select {FORMAT} as version")
    assert (ENGINE_FORMAT, audited(path).exit_code) == (FORMAT, 0)
    execute(path, "update plangate_format set version = version + 1")
    with pytest.raises(CannotCheck, match="upgrade plangate"):
        audited(path)


@pytest.mark.parametrize("may_write", [True, False])
@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_reading_leaves_no_file(mode, may_write, tmp_path, monkeypatch):
    execute(
        path := tmp_path / "app.db", f"pragma journal_mode = {mode}; create table t as select 1"
    )
    monkeypatch.setattr("os.access", lambda *_: may_write)
    before = path.read_bytes()
    with read_only(parse_url(str(path))) as query:
        assert list(query("select * from t")) == [(1,)]
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_rows_that_are_only_in_the_write_ahead_log_are_read(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "app.db")) as writer:
        writer.executescript("pragma journal_mode = wal; create table t as select 1")
        with read_only(parse_url(str(path))) as query:
            assert list(query("select * from t")) == [(1,)]
        writer.executescript("insert into t values (2)")


def test_a_reader_that_can_take_no_lock_notices_a_write(tmp_path, monkeypatch):
    execute(path := tmp_path / "app.db", "pragma journal_mode = wal; create table t (a)")
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(CannotCheck, match="written to while"), read_only(parse_url(str(path))):
        execute(path, "insert into t values (zeroblob(100000))")
