"""What exists for each step, and which steps must be ordered."""

import pytest
from step_plan_builders import DIALECTS, FLOW_RULES, chain, found, plan, sql, tool, world

from plangate.checkers.steps import World, check_plan

ADD = "alter table shop.orders add column ccy varchar(3)"
FILL = "update shop.orders set ccy = 'EUR' where ccy is null"
COPY = "create table shop.copy as select id, total as amount from shop.orders"
LOAD = "insert into shop.feed select id, total, day from shop.orders"
SUM = "select sum(total) from shop.feed"
DOUBLE = "update shop.orders set total = total * 2 where id > 0"
NEW = "create table shop.t (a int)"
DEP, CONFLICT, PRODUCER = "missing-dependency", "unordered-conflict", "missing-producer"

EVERY_DIALECT = {
    "add, fill, read": (chain(ADD, FILL, "select ccy from shop.orders"), []),
    "fill before add": ([ADD, FILL], [f"{DEP} 2"]),
    "read before fill": ([ADD, sql(FILL, 1), sql("select ccy from shop.orders", 1)], [f"{DEP} 3"]),
    "read of another column": ([ADD, sql(FILL, 1), "select day from shop.orders"], []),
    "star sees a new column": ([ADD, "select * from shop.orders"], [f"{DEP} 2"]),
    "one lost edge is one finding": (
        [ADD, FILL, sql("select ccy from shop.orders", 2)],
        [f"{DEP} 2"],
    ),
    "producer comes later": (["select id from shop.copy", COPY], [f"{DEP} 1"]),
    "producer comes later in a chain": (chain(FILL, ADD), [f"{DEP} 1"]),
    "exported before it is filled": (
        chain(ADD, "create table shop.t as select ccy from shop.orders", FILL),
        [f"{DEP} 2"],
    ),
    "counted before it is filled": (chain(ADD, "select count(ccy) from shop.orders", FILL), []),
    "output renamed": (chain(COPY, "select total from shop.copy"), [f"{PRODUCER} 2"]),
    "column of a subquery": (["select s.day from (select id from shop.feed) s"], [f"{PRODUCER} 1"]),
    "column of a CTE": (
        ["with c as (select id from shop.feed) select day from c"],
        [f"{PRODUCER} 1"],
    ),
    "set of no such column": (["update shop.feed set nope = 1 where id = 1"], [f"{PRODUCER} 1"]),
    "insert of no such column": (["insert into shop.log (nope) values ('a')"], [f"{PRODUCER} 1"]),
    "drop of no such column": (["alter table shop.feed drop column nope"], [f"{PRODUCER} 1"]),
    "drop of no such table": (["drop table shop.nope"], [f"{PRODUCER} 1"]),
    "guarded drop": (["drop table if exists shop.nope"], []),
    "two readers": ([SUM, SUM], []),
    "reader races a later load": ([SUM, LOAD], [f"{CONFLICT} 2"]),
    "reader misses an earlier load": ([LOAD, SUM], [f"{DEP} 2"]),
    "two loads": ([LOAD, LOAD], [f"{CONFLICT} 2"]),
    "reader races a later drop": ([SUM, "drop table shop.feed"], [f"{CONFLICT} 2"]),
    "reader races an earlier drop": (["drop table shop.feed", SUM], [f"{CONFLICT} 2"]),
    "reader races a rename": ([SUM, "alter table shop.feed rename to f2"], [f"{CONFLICT} 2"]),
    "column races an earlier drop": (
        ["alter table shop.feed drop column total", SUM],
        [f"{CONFLICT} 2"],
    ),
    "dropped and made again": (
        chain("drop table shop.feed", "create table shop.feed (total int)", SUM),
        [],
    ),
    "old name": (chain("alter table shop.feed rename to f2", SUM), [f"{PRODUCER} 2"]),
    "new name": (chain("alter table shop.feed rename to f2", "select total from shop.f2"), []),
    "through a view": ([DOUBLE, "select total from shop.big"], [f"{DEP} 2"]),
    "a view's other column": ([DOUBLE, "select day from shop.big"], []),
    "a view's filter": (
        ["update shop.orders set state = 'x' where id = 1", "select day from shop.big"],
        [f"{DEP} 2"],
    ),
    "a view's table is gone": (
        chain("drop table shop.orders", "select id from shop.big"),
        [f"{PRODUCER} 2"],
    ),
    "a view needs no rows": ([LOAD, "create view shop.v as select id from shop.feed"], []),
    "its reader does": (
        [LOAD, "create view shop.v as select id from shop.feed", sql("select id from shop.v", 2)],
        [f"{DEP} 3"],
    ),
    "insert before create": ([NEW, "insert into shop.t values (1)"], [f"{DEP} 2"]),
    "a conflict hides no lost edge": (
        [NEW, sql("select a from shop.t", 1), "insert into shop.t values (1)"],
        [f"{DEP} 2", f"{DEP} 3", f"{CONFLICT} 3"],
    ),
    "a tool's table has any column": (
        [tool(writes=["shop.x"]), sql("select z from shop.x", 1)],
        [],
    ),
    "a tool's table is not awaited": (
        [tool(writes=["shop.x"]), "select z from shop.x"],
        [f"{DEP} 2"],
    ),
    "a tool reads no such column": ([tool(reads=["shop.feed.nope"])], [f"{PRODUCER} 1"]),
    "a tool reads no such table": ([tool(reads=["shop.nope"])], [f"{PRODUCER} 1"]),
    "a tool adds a column": ([tool(writes=["shop.feed.z"]), sql("select z from shop.feed", 1)], []),
    "a tool reads too early": ([LOAD, tool(reads=["shop.feed"])], [f"{DEP} 2"]),
    "a tool loads a known table": ([tool(writes=["shop.feed"]), SUM], [f"{DEP} 2"]),
    "outside things exist": ([tool(reads=["s3://b/k", "in/a.csv", "a.csv"])], []),
    "two spellings of a path": (
        [tool(writes=["./o/a.csv"]), tool(reads=["o//a.csv"])],
        [f"{DEP} 2"],
    ),
    "a folder holds its files": ([tool(writes=["o/a.csv"]), tool(reads=["o/"])], [f"{DEP} 2"]),
    "a file in a folder": ([tool(writes=["s3://b/o/"]), tool(reads=["s3://b/o/a"])], [f"{DEP} 2"]),
    "a pattern": (
        [tool(writes=["o/a.csv"]), tool(reads=["o/*.csv"]), tool(reads=["o/*.md"])],
        [f"{DEP} 2"],
    ),
    "two writers of a file": ([tool(writes=["a.csv"]), tool(writes=["a.csv"])], [f"{CONFLICT} 2"]),
    "a file's only writer is later": (
        [tool(reads=["a.csv"]), tool(writes=["a.csv"])],
        [f"{DEP} 1"],
    ),
    "a file is read, then rewritten": ([tool(reads=["a.csv"]), tool(1, writes=["a.csv"])], []),
    "a result in an argument": ([tool(), tool(args={"x": ["<node-1>"]})], [f"{DEP} 2"]),
    "broken SQL blames no reader": (
        chain("create table shop.t (a int", "select a from shop.t"),
        ["unreadable-sql 1"],
    ),
    "declared SQL": ([sql("call x()", writes=["shop.t"]), sql("select a from shop.t", 1)], []),
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(("steps", "expected"), EVERY_DIALECT.values(), ids=EVERY_DIALECT)
def test_data_flow_in_every_dialect(steps, expected, dialect):
    assert found(steps, world(dialect), FLOW_RULES) == expected


EXTRA = """
create table shop.lines (order_id int references shop.orders on delete cascade, n int);
create table shop.hits (day date) partition by range (day);
create table shop.hits_1 partition of shop.hits for values from ('2026-01-01') to ('2026-02-01');
create function shop.note() returns trigger language plpgsql as $$
  begin insert into shop.log values ('x'); return new; end $$;
create trigger noted after update on shop.users for each row execute function shop.note();
"""
INDEX = "create index {} on shop.orders (total)"
CHECK = "alter table shop.feed add constraint positive check (total > 0) not valid"
VALIDATE = "alter table shop.feed validate constraint positive"
ENSURE = "create schema if not exists m; create table m.{} (a int)"
FUNCTION = "create function shop.f() returns int language sql as 'select 1'"
POSTGRES = {
    "index races a backfill": ([DOUBLE, INDEX.format("a")], [f"{DEP} 2", f"{CONFLICT} 2"]),
    "index beside a reader": ([INDEX.format("a"), "select total from shop.orders"], []),
    "index before a load": (
        chain(NEW, "create index a on shop.t (a)", "insert into shop.t values (1)"),
        [],
    ),
    "two plain indexes": ([INDEX.format("a"), INDEX.format("b")], []),
    "two concurrent ones": (
        [INDEX.format("concurrently a"), INDEX.format("concurrently b")],
        [f"{CONFLICT} 2"],
    ),
    "two alters": ([ADD, "alter table shop.orders add z int"], [f"{CONFLICT} 2"]),
    "truncate races a reader": ([SUM, "truncate shop.feed"], [f"{CONFLICT} 2"]),
    "not null before the backfill": (
        chain(ADD, "alter table shop.orders alter ccy set not null", FILL),
        [f"{DEP} 2"],
    ),
    "validate before add": ([CHECK, VALIDATE], [f"{DEP} 2"]),
    "no such constraint": ([VALIDATE], [f"{PRODUCER} 1"]),
    "no such index": (["drop index shop.nope"], [f"{PRODUCER} 1"]),
    "no such schema": (["create table nope.t (a int)"], [f"{PRODUCER} 1"]),
    "schema not awaited": (["create schema m", "create table m.t (a int)"], [f"{DEP} 2"]),
    "each makes sure of the schema": (
        [ENSURE.format("a"), ENSURE.format("b"), sql("create table m.c (a int)", 2)],
        [],
    ),
    "type not awaited": (
        ["create type mood as enum ('a')", "create table t (m mood)"],
        [f"{DEP} 2"],
    ),
    "function not awaited": ([FUNCTION, "select shop.f()"], [f"{DEP} 2"]),
    "sequence not awaited": (["create sequence s", "select nextval('s')"], [f"{DEP} 2"]),
    "a default's sequence": (
        ["create sequence s", "create table t (a int default nextval('s'))"],
        [f"{DEP} 2"],
    ),
    "grant not awaited": ([NEW, "grant select on shop.t to bob"], [f"{DEP} 2"]),
    "grants side by side": (
        ["grant select on shop.feed to a", "comment on table shop.feed is 'x'"],
        [],
    ),
    "a key's parent": (
        ["insert into shop.orders (id) values (1)", "insert into shop.lines values (1, 1)"],
        [f"{DEP} 2"],
    ),
    "a cascade": (["select n from shop.lines", "delete from shop.orders"], [f"{CONFLICT} 2"]),
    "a trigger": (["update shop.users set score = 1", "select what from shop.log"], [f"{DEP} 2"]),
    "a partition": (
        ["insert into shop.hits_1 values (now())", "select day from shop.hits"],
        [f"{DEP} 2"],
    ),
    "a view follows a rename": (
        chain("alter table shop.orders rename to o", "select * from shop.big"),
        [],
    ),
    "and a column's": (
        chain("alter table shop.orders rename total to t", "select total from shop.big"),
        [],
    ),
    "cascade takes the view": (
        chain("alter table shop.orders drop total cascade", "select id from shop.big"),
        [f"{PRODUCER} 2"],
    ),
    "private scratch tables": (["create temp table s as select 1 a; select a from s"] * 2, []),
    "a file by COPY": (
        ["copy shop.feed to '/srv/f.csv'", tool(reads=["/srv/f.csv"])],
        [f"{DEP} 2"],
    ),
}


@pytest.mark.parametrize(("steps", "expected"), POSTGRES.values(), ids=POSTGRES)
def test_data_flow_in_postgres(steps, expected):
    assert found(steps, world("postgres", EXTRA), FLOW_RULES) == expected


@pytest.mark.parametrize(
    ("dialect", "made", "used", "exists"),
    [
        ("postgres", "Tab (Col int)", "COL from TAB", True),
        ("postgres", '"Tab" (col int)', "col from Tab", False),
        ("postgres", f'"{"t" * 70}" (col int)', f"col from {'t' * 63}", True),
        ("snowflake", "tab (col int)", '"COL" from "TAB"', True),
        ("snowflake", 'tab ("col" int)', "col from tab", False),
        ("snowflake", "prod.core.tab (col int)", "col from core.tab", True),
        ("snowflake", "prod.core.tab (col int)", "col from dev.core.tab", False),
        ("sqlite", '"Tab" ([Col] int)', "COL from main.tab", True),
        ("duckdb", '"Tab" ("Col" int)', "col from TAB", True),
        ("mysql", "Tab (Col int)", "COL from Tab", True),
        ("mysql", "Tab (col int)", "col from tab", False),
        ("mysql", "tab (col int)", "col from app.tab", True),
        ("bigquery", "d.Tab (Col int64)", "COL from `my-project.d.Tab`", True),
        ("bigquery", "my-project.d.tab (col int64)", "col from d.tab", True),
        ("bigquery", "d.Tab (col int64)", "col from d.tab", False),
    ],
)
def test_each_dialect_folds_names_its_own_way(dialect, made, used, exists):
    where = World.from_schema(f"create table {made}", dialect)
    assert found([f"select {used}"], where, FLOW_RULES) == ([] if exists else [f"{PRODUCER} 1"])


def test_a_conflict_says_which_lock_waits_on_which():
    report = check_plan(plan(DOUBLE, INDEX.format("a")), world())
    [conflict] = [f for f in report.findings if f.rule == CONFLICT]
    assert "step 2's SHARE lock waits on step 1's ROW EXCLUSIVE lock" in conflict.message
    assert conflict.notes["repair"] == "add 1 to the depends_on of step 2"


def test_an_unknown_world_is_one_warning_and_what_the_plan_makes_is_still_known():
    steps = chain("create table t as select a from x, y", "select b from t", "drop table x")
    report = check_plan(plan(*steps))
    [warning] = [f for f in report.findings if f.rule == "unknown-world"]
    assert warning.message.endswith("public.x, public.y")
    assert found(steps, World.unknown(), FLOW_RULES) == [f"{PRODUCER} 2"]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("create table t (a int)", [f"{DEP} 1"]),
        ("alter table t add a int", [f"{DEP} 1"]),
        ("create table if not exists t (a int)", []),
        ("drop table t; create table t (a int)", []),
    ],
)
def test_in_an_unknown_world_only_a_plain_create_shows_that_it_was_absent(later, expected):
    assert found(chain("select a from t", later), World.unknown(), FLOW_RULES) == expected
