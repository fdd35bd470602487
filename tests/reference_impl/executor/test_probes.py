"""Probes answer truly, change nothing, and reach only what they may."""

import datetime
import threading
from contextlib import closing
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from run_plans import asks, failure, query, run_here, sql_step, tool_step, value

from plangate.db.urls import parse_url
from plangate.reference_impl.executor.live.backend import NotThereYet, SqlError
from plangate.reference_impl.executor.live.comparing import is_equal
from plangate.reference_impl.executor.live.postgres import Postgres
from plangate.reference_impl.executor.live.sqlite import Sqlite
from plangate.spec.errors import CannotCheck

POSTGRES = """
create table t (x int); insert into t values (1); create sequence s;
create function adds() returns int language sql as 'insert into t values (2) returning x';
create function resets() returns int stable language plpgsql
  as 'begin perform pg_stat_reset(); return 1; end';
create function builds() returns int language plpgsql
  as $$begin execute 'select 1'; return 1; end$$;
create function both_ways(int, int) returns int language sql return resets();
create function counts() returns bigint language sql as 'select count(*) from t';
create operator #%# (leftarg = int, rightarg = int, function = both_ways);
create aggregate gathers(int) (sfunc = both_ways, stype = int);
create view hides as select resets() as x;
"""
EVERYWHERE = [
    "insert into t values (2) returning x",
    "select 1; insert into t values (2)",
    "commit; insert into t values (2)",
    "create table u as select 1 as x",
]
ON_POSTGRES = [
    "set transaction read write; insert into t values (2)",
    "with added as (insert into t values (2) returning x) select x from added",
    "select 1 as x into u",
    "select x from t for update",
    "select nextval('s')",
    "select adds()",
    "select resets()",
    "select builds()",
    "select x from hides",
    "select 1 #%# 1",
    "select gathers(x) from t",
    "select pg_catalog.PG_STAT_RESET /* now */ ()",
    'select U&"pg_stat_rese\\0074"()',
    "select (pg_backend_pid()).pg_cancel_backend",
    "select pg_advisory_lock(1)",
    "select set_config('transaction_read_only', 'off', true)",
    "select lo_create(0)",
    "select query_to_xml('select pg_stat_reset()', true, true, '')",
    "select count(*) from ts_stat('select resets()::text::tsvector')",
]
ON_SQLITE = ["attach 'other.db' as other", "vacuum into 'other.db'", "pragma user_version = 3"]


def ask(backend, sql):
    return backend.first_value(sql, "probe", threading.Event())


def test_postgres_refuses_a_probe_that_acts_even_past_the_checker(postgres_url):
    query(postgres_url, POSTGRES)
    with closing(Postgres(parse_url(postgres_url))) as backend:
        for sql in (*EVERYWHERE, *ON_POSTGRES):
            with pytest.raises(SqlError, match=r"not sent|read-only|multiple commands"):
                ask(backend, sql)
        assert ask(backend, "select counts();") == 1
        assert ask(backend, "select pg_total_relation_size('t') > 0 and random() < 2")
        assert (
            ask(backend, "select count(*) from pg_locks, pg_sequences where 'nextval(' = ''") == 0
        )
        assert ask(backend, "select count(*) from t tablesample system (100)") == 1
        assert ask(backend, "select generate_series(1, 1e9)") == 1
        assert ask(backend, "show transaction_read_only") == "on"
        with pytest.raises(NotThereYet):
            ask(backend, "select y from t")
    state = "select counts(), to_regclass('u'), is_called from s"
    assert query(postgres_url, state) == [(1, None, False)]


def test_sqlite_refuses_a_probe_that_acts_even_past_the_checker(tmp_path, sqlite_file):
    query(sqlite_file, "create table t (x int)")
    before = (tmp_path / "app.db").read_bytes()
    with closing(Sqlite(parse_url(sqlite_file))) as backend:
        for sql in (*EVERYWHERE, *ON_SQLITE):
            with pytest.raises(SqlError) as refusal:
                ask(backend, sql)
            assert refusal.type is SqlError
        assert ask(backend, "select name from pragma_table_info('t')") == "x"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_a_plan_whose_probe_writes_is_not_run(tmp_path, db):
    query(db, "create table t (x int)")
    step = sql_step(1, "insert into t values (1)", asks("select count(*) from t; delete from t", 1))
    report = run_here(tmp_path, db, step)
    assert [finding.rule for finding in report.findings] == ["probe-writes"]
    assert value(db, "select count(*) from t") == 0


@pytest.mark.parametrize(
    ("found", "equal", "unequal"),
    [
        (0, [0, 0.0, "0", False], [None, "", 1]),
        (True, [1, "t", "true"], [0, "f", "yes?"]),
        (Decimal("12.10"), [12.1, "12.1"], [12, 12.11]),
        (10**17 + 1, [10**17 + 1], [10**17, 1e17]),
        (0.1 + 0.2, [0.3], [0.3001]),
        ("007", ["007", 7], ["7", None]),
        (float("inf"), ["Infinity"], ["-Infinity", "NaN", 0]),
        (None, [None], [0, "", False, "None"]),
        (datetime.date(2026, 3, 1), ["2026-03-01"], ["2026-03-02", 3]),
        (
            datetime.datetime(2026, 3, 1, tzinfo=datetime.UTC),
            ["2026-03-01 01:00+01"],
            ["2026-03-01 01:00Z"],
        ),
    ],
)
def test_equals(found, equal, unequal):
    assert [each for each in (*equal, *unequal) if is_equal(found, each)] == equal


def probed(folder, probe, tool=lambda: None, **settings):
    step = tool_step(1, "act", probe, recovery=[])
    return run_here(folder, folder / "app.db", step, tools={"act": tool}, **settings)


@pytest.mark.parametrize("path", ["../kept", "link", "{}/kept", "../inside-not/x", "s3://b/k"])
def test_a_file_probe_stays_in_its_folder(tmp_path, monkeypatch, path):
    (tmp_path / "kept").touch()
    (inside := tmp_path / "inside").mkdir()
    (inside / "link").symlink_to(tmp_path / "kept")
    monkeypatch.chdir(inside)
    with pytest.raises(CannotCheck, match="may not be asked"):
        probed(inside, {"file": path.format(tmp_path)})


def test_a_link_made_during_the_run_leads_nowhere(tmp_path):
    (inside := tmp_path / "inside").mkdir()
    report = probed(inside, {"file": "inside/out"}, lambda: (inside / "out").symlink_to(tmp_path))
    assert "outside the folders" in failure(report)


def test_a_missing_input_file_stops_the_step(tmp_path, sqlite_file):
    step = tool_step(1, "copy", {"file": "out.csv"}, reads=["in/*.csv"], writes=["out.csv"])
    tools = {"copy": lambda: (tmp_path / "out.csv").touch()}
    assert "does not exist: in/*.csv" in failure(run_here(tmp_path, sqlite_file, step, tools=tools))
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").touch()
    assert run_here(tmp_path, sqlite_file, step, tools=tools).exit_code == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"min_bytes": 8, "min_lines": 3, "contains": "prêt\nend"}, None),
        ({"min_bytes": 99}, "bytes, fewer than 99"),
        ({"min_lines": 4}, "has 3 lines, fewer than 4"),
        ({"contains": "total"}, "does not contain 'total'"),
        ({"file": "*].csv", "min_lines": 1}, "[b].csv has 0 lines"),
        ({"file": ".", "min_bytes": 1}, "not a regular file"),
    ],
)
def test_a_file_probe_tests_size_lines_and_content(tmp_path, encoding, fields, problem):
    (tmp_path / "[a].csv").write_bytes("id\r\nprêt\r\nend".encode(encoding))
    (tmp_path / "[b].csv").touch()
    report = probed(tmp_path, {"file": "[a].csv", **fields})
    assert problem in failure(report) if problem else report.exit_code == 0


@pytest.fixture
def servers():
    """Two local servers. A path is a status to answer with, or `to/PORT` for a redirect."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.headers["Authorization"])
            first, _, port = self.path[1:].partition("/")
            self.send_response(302 if first == "to" else int(first))
            self.send_header("Location", f"http://127.0.0.1:{port}/200")
            self.end_headers()
            self.wfile.write("prêt".encode())

        def log_message(self, *_):
            pass

    pair = [HTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
    for server in pair:
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield pair
    for server in pair:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    ("path", "fields", "problem"),
    [
        ("200", {"contains": "prêt"}, None),
        ("404", {"status": 404}, None),
        ("200", {"contains": "other"}, "is false"),
        ("200", {"equals": "prêt"}, None),
        ("200", {"equals": {"ready": True}}, "is false"),
        ("404", {}, "is false"),
        ("503", {}, "could not be evaluated"),
    ],
)
def test_an_http_probe(tmp_path, servers, path, fields, problem):
    probe = {"http": f"http://{servers[0].host}/{path}", **fields}
    report = probed(tmp_path, probe, allow_hosts=["127.0.0.1"])
    assert problem in failure(report) if problem else report.exit_code == 0


def test_a_resume_asks_the_http_probes_of_finished_steps(tmp_path, servers):
    probe, settings = {"http": f"http://{servers[0].host}/200"}, {"allow_hosts": ["127.0.0.1"]}
    assert probed(tmp_path, probe, **settings).exit_code == 0
    servers[0].RequestHandlerClass.do_GET = lambda self: self.send_error(404)
    with pytest.raises(CannotCheck, match=r"step 1 is done by this journal.*404"):
        probed(tmp_path, probe, **settings)


def test_an_http_probe_reaches_only_allowed_hosts(tmp_path, servers, monkeypatch):
    allowed, other = servers
    monkeypatch.setenv("http_proxy", f"http://{other.host}")
    for url in (f"http://{other.host}/200", f"http://{allowed.host}@{other.host}/200", "file:///x"):
        with pytest.raises(CannotCheck, match="may not be asked"):
            probed(tmp_path, {"http": url}, allow_hosts=[allowed.host])
    redirected = {"http": f"http://me:secret@{allowed.host}/to/{other.server_port}"}
    assert "--allow-host" in failure(probed(tmp_path, redirected, allow_hosts=[allowed.host]))
    assert (allowed.asked[0], other.asked) == ("Basic bWU6c2VjcmV0", [])
    assert probed(tmp_path, redirected, allow_hosts=[allowed.host, other.host]).exit_code == 0
    assert other.asked == [None]
