# ruff: noqa: E501  (one case a line)
"""Success and recovery probes, labels, and the warnings about a plan's shape."""

import json
from itertools import product

import pytest
from step_plan_builders import DIALECTS, chain, found, plan, sql, tool, world

from plangate.checkers.steps import check_plan

PROBE_RULES = {"vacuous-probe", "name-only-probe", "probe-writes", "unevaluable-probe"}
FILL = "update shop.orders set state = 'new' where state is null"
FILLED = "select count(*) from shop.orders where state is null"
ADD = "alter table shop.orders add column ccy varchar(3)"
INDEX = "create index concurrently ix on shop.orders (day)"
CHECK = "alter table shop.orders add constraint positive check (total > 0)"
COLUMNS = "select count(*) from information_schema.columns where "
VALID = "select indisvalid from pg_index where indexrelid = "
SOUND, VACUOUS, BY_NAME, WRITES = None, "vacuous-probe", "name-only-probe", "probe-writes"


def probe(query):
    return {"sql": query, "equals": 0}


@pytest.mark.parametrize(
    ("statement", "query", "rule"),
    [
        (FILL, FILLED, SOUND),
        (FILL, "select count(*) from shop.big", SOUND),
        (FILL, "select bool_and(state is not null) from shop.orders", SOUND),
        (FILL, "select not exists (select 1 from shop.orders where state is null)", SOUND),
        (FILL, "select count(state) = count(*) from shop.orders", SOUND),
        (FILL, "select 1 from shop.orders where state = 'new' limit 1", SOUND),
        (FILL, "select case when count(state) > 0 then 1 else 0 end from shop.orders", SOUND),
        (FILL, "select shop.is_filled()", SOUND),
        (FILL, "select true", VACUOUS),
        (FILL, "select now() is not null", VACUOUS),
        (FILL, "select count(*) from (values (1)) v", VACUOUS),
        (FILL, "select count(state) > -1 from shop.orders", VACUOUS),
        (FILL, "select 0 <= (select count(state) from shop.orders)", VACUOUS),
        (FILL, "select count(state) is not null from shop.orders", VACUOUS),
        (FILL, "select count(state) = count(state) from shop.orders", VACUOUS),
        (FILL, "select count(state) = 0 or true from shop.orders", VACUOUS),
        (FILL, "select count(state) * 0 from shop.orders", VACUOUS),
        (FILL, "select exists (select count(state) from shop.orders)", VACUOUS),
        (FILL, f"{FILLED} and 1 = 0", VACUOUS),
        (FILL, f"{FILLED} and state is not null", VACUOUS),
        (FILL, "select count(*) from shop.orders", VACUOUS),
        (FILL, "select count(*) from shop.orders where total is null", VACUOUS),
        (FILL, "select count(*) from shop.feed", VACUOUS),
        (FILL, "select to_regclass('shop.orders') is not null", VACUOUS),
        (FILL, COLUMNS + "table_name = 'orders' and column_name = 'state'", VACUOUS),
        (FILL, "update shop.orders set state = 'x' returning 1", WRITES),
        (FILL, f"{FILLED}; drop table shop.feed", WRITES),
        (FILL, f"commit; {FILLED}", WRITES),
        (FILL, f"{FILLED} for update", WRITES),
        (FILL, "select state into t from shop.orders", WRITES),
        (FILL, "select nextval('s')", WRITES),
        (FILL, "select pg_catalog.pg_terminate_backend(1)", WRITES),
        (FILL, "select * from pg_advisory_lock(1)", WRITES),
        (FILL, "select set_config('a', 'b', false)", WRITES),
        (FILL, "explain analyze delete from shop.feed", WRITES),
        (FILL, "select wipe()", WRITES),
        (FILL, f"{FILLED}; {FILLED}", "unevaluable-probe"),
        (FILL, "check that every order has a state", "unevaluable-probe"),
        (FILL, "select count( from shop.orders", "unevaluable-probe"),
        (ADD, COLUMNS + "table_name = 'orders'", SOUND),
        (ADD, COLUMNS + "column_name in ('ccy', 'x')", SOUND),
        (ADD, COLUMNS + "column_name like 'cc%'", SOUND),
        (ADD, "select count(ccy) from shop.orders", SOUND),
        (
            ADD,
            "select 1 from pg_attribute where attrelid = 'shop.orders'::regclass and attname = 'ccy'",
            SOUND,
        ),
        (ADD, COLUMNS + "table_name = 'orders' and column_name = 'total'", VACUOUS),
        (ADD, COLUMNS + "table_name = 'feed' and column_name = 'ccy'", VACUOUS),
        (ADD, "select to_regclass('shop.orders') is not null", VACUOUS),
        (
            ADD,
            "select count(*) from information_schema.tables where table_name = 'orders'",
            VACUOUS,
        ),
        (INDEX, VALID + "'shop.ix'::regclass", SOUND),
        (
            INDEX,
            "select count(*) from pg_index where indrelid = 'shop.orders'::regclass and not indisvalid",
            SOUND,
        ),
        (
            INDEX,
            "select indisvalid from pg_index i join pg_class c on c.oid = indexrelid where relname = 'ix'",
            SOUND,
        ),
        (INDEX, "select to_regclass('shop.ix') is not null", BY_NAME),
        (INDEX, "select count(*) from pg_class where relname = 'ix' -- indisvalid", BY_NAME),
        (INDEX, "select count(*) from pg_indexes where tablename = 'orders'", BY_NAME),
        (INDEX, VALID + "'shop.other'::regclass", VACUOUS),
        (INDEX, "select count(*) from shop.orders", VACUOUS),
        ("reindex index shop.old", "select to_regclass('shop.old') is not null", BY_NAME),
        ("drop index shop.old", "select count(*) from pg_indexes where indexname = 'old'", SOUND),
        (
            CHECK,
            "select count(*) from pg_constraint where conrelid = 'shop.orders'::regclass",
            SOUND,
        ),
        (CHECK, "select count(*) from pg_constraint where conname = 'other'", VACUOUS),
        ("create table shop.t (a int)", "select to_regclass('shop.feed') is null", VACUOUS),
        (
            "create table shop.t (a int)",
            "select count(*) from pg_tables where schemaname = 'shop'",
            SOUND,
        ),
        (
            "create table shop.t (a int constraint k unique)",
            "select 1 from pg_constraint where conname = 'k'",
            SOUND,
        ),
        ("create schema m", "select count(*) from pg_namespace where nspname = 'm'", SOUND),
        (
            "create extension citext",
            "select count(*) from pg_extension where extname = 'citext'",
            SOUND,
        ),
        ("alter type m add value 'x'", "select count(*) from pg_enum where enumlabel = 'x'", SOUND),
        ("alter type m add value 'x'", "select 'x' = any(enum_range(null::m)::text[])", SOUND),
        (
            "grant select on shop.feed to a",
            "select has_table_privilege('a', 'shop.feed', 'select')",
            SOUND,
        ),
        (
            "grant select on all tables in schema shop to a",
            "select has_table_privilege('a', 'shop.feed', 'select')",
            SOUND,
        ),
        (
            "comment on column shop.feed.id is 'x'",
            "select col_description('shop.feed'::regclass, 1)",
            SOUND,
        ),
        ("analyze shop.feed", "select count(*) from pg_stats where tablename = 'feed'", SOUND),
        (
            "alter table shop.feed enable row level security",
            "select relrowsecurity from pg_class where relname = 'feed'",
            SOUND,
        ),
        (
            "alter table shop.feed owner to a",
            "select tableowner from pg_tables where tablename = 'feed'",
            SOUND,
        ),
        ("select setval('s', 9)", "select last_value from s", SOUND),
        (
            "alter sequence s restart with 9",
            "select last_value from pg_sequences where sequencename = 's'",
            SOUND,
        ),
    ],
)
def test_a_probe_is_judged_by_what_it_can_see(statement, query, rule):
    extra = """create index old on shop.feed (id); create sequence s; create type m as enum ('a');
        create function wipe() returns void language sql as 'delete from shop.log'"""
    for key in ("success", "recovery"):
        step = sql(statement, **{key: probe(query)})
        assert found([step], world("postgres", extra), PROBE_RULES) == [f"{rule} 1"] * bool(rule)


@pytest.mark.parametrize(
    ("dialect", "statement", "query", "rule"),
    [
        (
            "sqlite",
            ADD,
            "select count(*) from pragma_table_info('orders') where name = 'ccy'",
            SOUND,
        ),
        (
            "sqlite",
            ADD,
            "select count(*) from pragma_table_info('orders') where name = 'id'",
            VACUOUS,
        ),
        ("sqlite", ADD, "select sql like '%ccy%' from sqlite_master where name = 'orders'", SOUND),
        (
            "sqlite",
            "create index ix on shop.feed (id)",
            "select count(*) from sqlite_master where name = 'ix'",
            SOUND,
        ),
        ("sqlite", "pragma user_version = 2", "pragma user_version", SOUND),
        ("sqlite", FILL, "pragma user_version = 2", WRITES),
        (
            "mysql",
            "alter table shop.feed add index ix (id)",
            "select count(*) from information_schema.statistics where index_name = 'ix'",
            SOUND,
        ),
        ("mysql", FILL, "select get_lock('a', 1)", WRITES),
        ("duckdb", "copy shop.feed to 'o/f.parquet'", "select count(*) from 'o/f.parquet'", SOUND),
        (
            "duckdb",
            "copy shop.feed to 'o/f.csv'",
            "select count(*) from read_csv('o/f.csv')",
            SOUND,
        ),
        ("duckdb", ADD, "select count(*) from duckdb_columns() where column_name = 'ccy'", SOUND),
        (
            "snowflake",
            "alter table shop.feed swap with shop.log",
            "select count(*) from shop.feed",
            SOUND,
        ),
        (
            "snowflake",
            "alter table shop.feed cluster by (id)",
            "select clustering_key from information_schema.tables where table_name = 'FEED'",
            SOUND,
        ),
        (
            "bigquery",
            "truncate table shop.feed",
            "select row_count from shop.__TABLES__ where table_id = 'feed'",
            SOUND,
        ),
    ],
)
def test_probes_in_other_dialects(dialect, statement, query, rule):
    step = sql(statement, success=probe(query))
    assert found([step], world(dialect), PROBE_RULES) == [f"{rule} 1"] * bool(rule)


@pytest.mark.parametrize(
    ("success", "rule"),
    [
        ({"file": "./out/a.csv"}, None),
        ({"http": "https://example.test/a", "status": 200}, None),
        ({"http": {"method": "GET", "url": "https://example.test/a"}}, None),
        ([{"returned": {"ok": True}}, {"file": "out/a.csv"}], None),
        ([{"file": "out/a.csv"}, probe("select count(*) from shop.feed")], None),
        ({"file": "in/a.csv"}, VACUOUS),
        ([{"job": "SUCCEEDED"}, probe("select count(*) from shop.feed")], VACUOUS),
        ({"http": "POST https://example.test/a"}, WRITES),
        ([{"job": "SUCCEEDED"}, {"returned": 0}], "receipt-as-success"),
        ({"query": "select 1"}, "unevaluable-probe"),
        ([{"file": "out/a.csv"}, "it looks right"], "unevaluable-probe"),
        (None, "missing-success"),
    ],
)
def test_the_probes_of_another_tool(success, rule):
    step = tool(reads=["in/a.csv", "shop.feed"], writes=["out/a.csv"], success=success)
    assert found([step]) == [f"{rule} 1"] * bool(rule)


def test_a_probe_that_compares_nothing_cannot_fail():
    assert found([sql(FILL, success={"sql": FILLED})]) == ["vacuous-probe 1"]


def test_a_success_probe_needs_its_columns_too():
    assert found([sql(FILL, success=probe(f"{FILLED} and nope"))]) == ["missing-producer 1"]


@pytest.mark.parametrize(
    ("statement", "dialect"),
    [
        *product([ADD, "create table shop.t (a int)"], DIALECTS),
        *product(["create index ix on shop.feed (id)"], DIALECTS[:4]),
    ],
)
def test_the_offered_probe_repairs_the_step(statement, dialect):
    finding = check_plan(plan(statement), world(dialect)).findings[0]
    repair = finding.notes["repair"]
    offered, _ = json.JSONDecoder().raw_decode(repair, repair.index("{"))
    assert found([sql(statement, success=offered, recovery=offered)], world(dialect)) == []


@pytest.mark.parametrize(
    ("statement", "least"),
    [
        ("select 'drop table x' from shop.feed", "read"),
        ("create temp table t as select 1; drop table t", "read"),
        ("explain delete from shop.feed", "read"),
        ("select 1 into t", "write"),
        ("select setval('s', 1)", "write"),
        ("grant select on shop.feed to a", "write"),
        ("delete from shop.feed where id = 1", "write"),
        ("alter table shop.feed alter id drop default", "write"),
        ("create table t (a int); drop table t", "write"),
        ("drop view shop.big; create view shop.big as select 1", "write"),
        ("drop view shop.big", "destructive"),
        ("delete from shop.feed", "destructive"),
        ("alter table shop.feed drop id", "destructive"),
        ("drop table if exists shop.feed; create table shop.feed (a int)", "destructive"),
        ("drop schema shop cascade", "destructive"),
        ("do $$ begin truncate shop.feed; end $$", "destructive"),
    ],
)
def test_a_label_may_overstate_but_not_understate(statement, least):
    effects = ["read", "write", "destructive"]
    passing = [
        e for e in effects if not found([sql(statement, effect=e)], only={"effect-mismatch"})
    ]
    assert passing == effects[effects.index(least) :]


@pytest.mark.parametrize(
    ("statement", "fires"),
    [
        (f"{FILL}; update shop.users set score = 0", True),
        ("truncate shop.orders, shop.feed", True),
        (f"{FILL}; update shop.orders set total = 0", False),
        (f"{FILL}; create index ix on shop.orders (state); analyze shop.users", False),
        (f"{FILL}; insert into shop.log select state from shop.orders", False),
        (f"create table t (a int); {FILL}; drop table t", False),
    ],
)
def test_a_step_is_coarse_when_an_unrelated_change_goes_unprobed(statement, fires):
    assert bool(found([sql(statement, success=probe(FILLED))], only={"coarse-step"})) == fires


def test_a_probe_is_shared_whatever_its_layout_unless_the_step_adds_one():
    first, same = sql(FILL, success=probe(FILLED)), probe(FILLED.upper().replace(" ", "\n"))
    own = probe("select max(total) from shop.orders")
    assert found([first, sql(FILL, 1, success=same)], only={"shared-probe"}) == ["shared-probe 2"]
    assert found([first, sql(FILL, 1, success=[same, own])], only={"shared-probe"}) == []


@pytest.mark.parametrize(
    ("steps", "fires"),
    [
        (chain(ADD, FILL, "update shop.users set score = 0"), True),
        (chain(ADD, FILL, INDEX), False),
        (chain(ADD, "update shop.users set score = 0"), False),
        (chain("alter type m add value 'new'", FILL, INDEX), False),
        ([*chain(ADD, FILL), tool(2)], False),
        ([*chain(ADD, FILL), sql("drop table shop.feed", 2, effect="destructive")], False),
    ],
)
def test_a_chain_is_flat_only_where_neighbours_are_known_to_be_independent(steps, fires):
    assert bool(found(steps, only={"flat-chain"})) == fires


@pytest.mark.parametrize(
    ("pattern", "step", "fires"),
    [
        ("shop", FILL, True),
        ("SHOP.ord*", FILL, True),
        ("shop.orders", "update shop.big set total = 0", True),
        ("shop.orders.total", "drop table shop.orders", True),
        ("shop.orders.total", FILL, False),
        ("shop.orders", "insert into shop.log select state from shop.orders", False),
        ("s3://prod/", tool(writes=["s3://prod/a/b"]), True),
        ("s3://prod/", tool(writes=["s3://prod-copy/a"]), False),
    ],
)
def test_a_protected_name_covers_what_is_in_it(pattern, step, fires):
    assert bool(found([step], only={"protected-target"}, protected=[pattern])) == fires
