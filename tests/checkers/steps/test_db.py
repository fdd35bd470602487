import sqlite3
import traceback
from contextlib import closing

import psycopg
import pytest

from plangate.db.connections import read_only
from plangate.db.urls import parse_url, redact
from plangate.spec.errors import CannotCheck


@pytest.mark.parametrize(
    ("url", "dialect", "shown"),
    [
        ("a.db", "sqlite", "a.db"),
        ("sqlite:///a%20b.db", "sqlite", "a b.db"),
        ("sqlite:////srv/a.db?mode=rw", "sqlite", "/srv/a.db"),
        ("postgres://u:hunter2@h/d", "postgres", "postgresql://u:***@h/d"),
        ("postgres://u:hunter 2@h/d", "postgres", "postgresql://u:***@h/d"),
        ("PostgreSQL+psycopg://h/d?password=a b", "postgres", "postgresql://h/d?password=***"),
    ],
)
def test_a_url_is_read_and_shown_without_its_password(url, dialect, shown):
    database = parse_url(url)
    assert (database.dialect, str(database)) == (dialect, shown)
    assert "hunter" not in repr(database)


def test_passwords_are_taken_out_of_any_text():
    text = "see s3://me:a@b/c@host/x, password=abc and create role r password 'x y'"
    assert redact(text) == "see s3://me:***@host/x, password=*** and create role r password ***"


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:hunter2@/d?host={}",
        "postgresql://u:hunter2%zz@/d?host={}",
        "postgresql://u:a@hunter2@/d?host={}",
        "postgresql://u:a/hunter2@/d?host={}",
        "postgresql:///d?host={}&password=hunter2&bad=1",
        "postgresql:/u:hunter2@{}",
        "mysql://u:hunter2@{}",
        "host={} password=hunter2",
    ],
)
def test_a_failure_never_shows_the_password(url, tmp_path):
    with pytest.raises(CannotCheck) as caught, read_only(parse_url(url.format(tmp_path))):
        pass
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_wrong_path_creates_no_file(tmp_path):
    with pytest.raises(CannotCheck, match="no such file"), read_only(parse_url(f"{tmp_path}/a")):
        pass
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sql", ["insert into t values (2)", "commit; insert into t values (2)"])
@pytest.mark.parametrize("dialect", ["sqlite", "postgres"])
def test_a_read_only_connection_reads_and_cannot_write(dialect, sql, request, tmp_path):
    is_file = dialect == "sqlite"
    url = str(tmp_path / "a #1.db") if is_file else request.getfixturevalue("postgres_url")
    with closing((sqlite3 if is_file else psycopg).connect(url)) as connection:
        connection.execute("create table t as select 1 as a")
        connection.commit()
    with pytest.raises(CannotCheck), read_only(parse_url(url)) as query:
        query(sql)
    with read_only(parse_url(url)) as query:
        assert list(query("select a from t where 'a%' like 'a%'")) == [(1,)]
