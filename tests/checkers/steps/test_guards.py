"""What `protected` and a baseline must not let through, and steps that can never run."""

import os
import sqlite3
from contextlib import closing

import psycopg
import pytest
from step_plan_builders import found, plan, sql, tool, world

from plangate.checkers.steps import World, check_plan, feedback
from plangate.db.urls import parse_url

HIDDEN = "$$ begin execute 'truncate shop.' || 'users'; return null; end $$ language plpgsql"
BODIES = f"""
create function hidden() returns int as {HIDDEN};
create function fired() returns trigger as {HIDDEN};
create trigger sly after insert on shop.log for each row execute function fired();
create function snake() returns int as 'return 1' language plpython3u;
create function built() returns int as 'lib', 'f' language c;
"""
UPDATE = "update shop.feed set total = "


def guarded(step, protected=("shop.users",), where=None):
    report = check_plan(plan(step), where or world(extra=BODIES), protected=protected)
    [result] = [rule.result for rule in report.rules if rule.rule == "protected-target"]
    return result, report


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (sql("do $$ begin execute 'x'; end $$", writes=["shop.feed"]), "its SQL was not read"),
        (sql("call tidy()", effect="read", reads=["shop.feed"]), "its SQL was not read"),
        (sql(UPDATE + "hidden()"), "the function hidden"),
        (sql(UPDATE + "snake()"), "the function snake"),
        (sql(UPDATE + "app.tidy()"), "the function app.tidy"),
        (sql("select dblink_exec('truncate shop.users')"), "SQL given to dblink_exec"),
        (sql("insert into shop.log values ('a')"), "trigger sly on shop.log"),
        (tool(), "does not declare"),
    ],
)
def test_a_step_that_was_not_read_does_not_clear_the_guard(step, why):
    result, report = guarded(step)
    assert result == "inconclusive"
    assert why in report.unchecked[0] and why in feedback(report)
    assert not check_plan(plan(step), world(extra=BODIES)).unchecked


@pytest.mark.parametrize(
    "step", [sql(UPDATE + "built() + pg_catalog.other()"), tool(writes=[]), tool(effect="read")]
)
def test_a_step_that_was_read_clears_it(step):
    names = ["shop.users", "SHOP.orders.total", "*.log", "./secrets", "s3://vault", "*.csv"]
    assert guarded(step, names)[0] == "pass"


@pytest.mark.parametrize(
    ("name", "where", "hint"),
    [
        ("feed", None, "did you mean 'shop.feed'"),
        ("shop.usres", None, "did you mean 'shop.users'"),
        ("shop.users.mail", None, "matches nothing"),
        ("vault", None, "./vault"),
        ("feed", World.unknown(), "may mean shop.feed"),
    ],
)
def test_a_protected_name_that_guards_nothing_is_no_pass(name, where, hint):
    result, report = guarded(sql(UPDATE + "0"), [name], where)
    assert result == "inconclusive"
    assert hint in report.unchecked[0]


def test_with_no_schema_any_unknown_function_may_be_the_users_own():
    assert guarded(sql(UPDATE + "wipe()"), where=World.unknown())[0] == "inconclusive"


def test_a_live_schema_hides_no_way_to_a_protected_table(postgres_url):
    ddl = """
    create table note (a int primary key); create table queue (a int); create table cache (a int);
    create table ledger (amount int references note on update cascade);
    create function atomic() returns int begin atomic delete from ledger; select 1; end;
    create function twin(int) returns int language sql as 'delete from ledger returning 1';
    create function twin() returns int return 1;
    create rule copied as on delete to queue do also delete from ledger;
    create function wipe() returns trigger language plpgsql as 'begin delete from ledger; end';
    create trigger wiped after truncate on cache execute function wipe();
    create view near as select atomic() as a; create view far as select a from near;
    create table filled (a int default atomic()); create table checked (a int check (twin(a) > 0));
    create domain tag as text; alter table ledger add column label tag;
    """
    with psycopg.connect(postgres_url) as connection:
        connection.execute(ddl)
    ways = [
        *("select atomic()", "select twin(1)", "delete from queue", "truncate cache"),
        *("update note set a = 2", "select a from far", "insert into filled default values"),
        *("insert into checked values (1)", "drop domain tag cascade"),
    ]
    for where in World.from_database(parse_url(postgres_url)), World.from_schema(ddl):
        for statement in ways:
            assert guarded(sql(statement), ["ledger"], where)[0] == "fail", statement
        assert guarded(sql("insert into queue values (1)"), ["ledger"], where)[0] == "pass"


@pytest.mark.parametrize("statement", ["replace into t values (1)", "drop table t"])
def test_sqlite_cascades_without_a_delete(statement):
    ddl = "create table t (a primary key); create table ledger (a references t on delete cascade)"
    assert guarded(sql(statement), ["ledger"], World.from_schema(ddl, "sqlite"))[0] == "fail"


@pytest.mark.parametrize(
    ("written", "result"),
    [
        *((each, "fail") for each in ("{}/data/raw/a.csv", "data/", "*/raw/a.csv", ".", "data/r*")),
        *((each, "pass") for each in ("data/rawer/a.csv", "*.csv", "/data/raw", "s3://data/raw")),
    ],
)
def test_a_protected_folder_is_known_however_a_step_spells_it(written, result):
    for folder in "./data/raw", os.path.abspath("data/raw"):
        assert guarded(tool(writes=[written.format(os.getcwd())]), [folder])[0] == result


@pytest.mark.parametrize(
    ("attached", "live", "from_text"),
    [
        ("'./app.db'", "inconclusive", "inconclusive"),
        ("'app' || '.db'", "inconclusive", "inconclusive"),
        ("'archive.db'", "pass", "inconclusive"),
        ("':memory:'", "pass", "pass"),
    ],
)
def test_an_attached_database_may_be_the_same_one(tmp_path, monkeypatch, attached, live, from_text):
    monkeypatch.chdir(tmp_path)
    ddl = "create table ledger (a)"
    with closing(sqlite3.connect("app.db")) as connection:
        connection.execute(ddl)
    step = sql(f"attach database {attached} as twin; delete from twin.ledger")
    assert guarded(step, ["ledger"], World.from_database(parse_url("app.db")))[0] == live
    assert guarded(step, ["ledger"], World.from_schema(ddl, "sqlite"))[0] == from_text


@pytest.mark.parametrize(("verb", "result"), [("insert or replace", "fail"), ("insert", "pass")])
def test_replacing_a_row_resets_its_protected_column(verb, result):
    where = World.from_schema("create table t (a primary key, b)", "sqlite")
    assert guarded(sql(f"{verb} into t (a) values (1)"), ["t.b"], where)[0] == result


def test_a_fault_keeps_its_identity_until_its_step_is_rewritten():
    def identity(statement, **keys):
        [finding] = [
            f for f in guarded(sql(statement, **keys))[1].findings if "protected" in f.rule
        ]
        return finding.identity

    first = identity("update shop.users set tier = 'a' where id = 1")
    assert first == identity("update shop.users\n  set tier = 'a' where id = 1", description="x")
    assert first != identity("update shop.users set tier = 'a'")


def test_what_needs_autocommit_is_what_the_server_refuses(postgres_url):
    statements = [
        "create index concurrently a on t (id)",
        "drop index concurrently ix",
        "reindex (verbose) table concurrently t",
        "reindex schema public",
        "vacuum t",
        "create database other",
        "alter table t detach partition p concurrently",
        "discard all",
        "create index b on t (id)",
        "reindex table t",
        "analyze t",
        "refresh materialized view concurrently m",
    ]
    with psycopg.connect(postgres_url) as connection:
        connection.execute("""create table t (id int); create index ix on t (id);
            create materialized view m as table t; create unique index on m (id)""")
        for statement in statements:
            expected = []
            try:
                with connection.transaction(force_rollback=True):
                    connection.execute(statement)
            except psycopg.errors.ActiveSqlTransaction:
                expected = ["needs-autocommit 1", "needs-autocommit 2"]
            scripts = "begin; {}; commit", "do $$ begin {}; end $$", "begin; commit; {}"
            steps = [script.format(statement) for script in scripts]
            assert found(steps, World.unknown(), {"needs-autocommit"}) == expected, statement
