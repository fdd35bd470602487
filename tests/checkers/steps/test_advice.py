"""A probe that a finding offers whole is false before its step and true after it."""

import json
import sqlite3
from contextlib import closing
from functools import cache
from itertools import permutations

import psycopg
import pytest
from step_plan_builders import plan, sql, tool, world

from plangate.checkers.steps import World, check_plan

SCHEMA = """
create table t (a int, b int); create table fresh (a int); create index by_a on t (a);
create table "Odd's" ("A b" int, c int); create view v as select a from fresh;
"""
EVERYWHERE = [
    "create table n (a int)",
    "create table if not exists t (a int)",
    "create table if not exists n (a int)",
    "drop table t",
    "drop table if exists n",
    "create table t (a int)",
    "alter table t rename to old",
    "alter table fresh rename to t",
    "alter table old rename to fresh",
    "alter table t add column c int",
    "alter table t drop column b",
    "alter table t add column b text",
    "alter table t rename column b to c",
    'alter table "Odd\'s" rename column "A b" to "C d"',
    "drop index by_a",
    "create index by_a on t (b)",
    "create index if not exists by_a on t (a)",
    "drop view v",
    "create view v as select 1 as a",
    "create temp table n (a int)",
    "insert into t (a) values (1)",
]
POSTGRES = [
    "create or replace view v as select a + 1 as a from fresh",
    "create index on t (a)",
    "alter table t add check (a > 0)",
    "alter table t add constraint k unique (a)",
    "alter table t add column if not exists b int",
    "alter index by_a rename to by_b",
    "create materialized view m as select a from t",
]
SWAPS = [
    "alter table t rename to old; alter table fresh rename to t",
    "alter table t rename to x; alter table fresh rename to t; alter table x rename to fresh",
    "create table n (a int); drop table t; alter table n rename to t",
]


def offered(steps, where):
    """The probe offered for the last step, if it has nothing left to fill in."""
    findings = check_plan(plan(*steps), where).findings
    repair = [f.notes["repair"] for f in findings if f.rule == "missing-success"][-1]
    return (
        json.loads(repair.removeprefix("use "))
        if repair[:4] == "use " and "<" not in repair
        else None
    )


@cache
def worlds(dialect):
    return World.from_schema(SCHEMA, dialect), World.unknown(dialect)


def turns(script, dialect, execute):
    """How many probes were offered for a script that runs, all of which must turn true."""
    probes = list(filter(None, (offered([script], each) for each in worlds(dialect))))
    before = [execute(probe["sql"]).fetchone()[0] for probe in probes]
    try:
        for statement in script.split(";"):
            execute(statement)
    except (sqlite3.Error, psycopg.Error):
        return 0
    # With no schema, nothing can show that a guarded statement has no work to do.
    may_do_nothing = " exists " in script and ";" not in script
    for probe, was in zip(probes, before, strict=True):
        assert execute(probe["sql"]).fetchone()[0] == probe["equals"], (script, probe)
        is_blind = may_do_nothing and probe != offered([script], worlds(dialect)[0])
        assert is_blind or was != probe["equals"], (script, probe)
    return len(probes)


def scripts(statements, stride):
    return [*statements, *SWAPS, *map("; ".join, list(permutations(statements, 2))[::stride])]


def test_offered_probes_turn_true_on_sqlite():
    count = 0
    for script in scripts(EVERYWHERE, 2):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(SCHEMA)
            count += turns(script, "sqlite", database.execute)
    assert count > 150


def test_offered_probes_turn_true_on_postgres(postgres_url):
    count = 0
    with psycopg.connect(postgres_url) as connection:
        connection.execute(SCHEMA)
        for script in scripts(EVERYWHERE + POSTGRES, 4):
            with connection.transaction(force_rollback=True):
                count += turns(script, "postgres", connection.execute)
    assert count > 100


def test_a_swap_is_probed_by_the_name_that_it_gives_up():
    probe = offered(SWAPS[:1], worlds("sqlite")[0])
    assert ("'fresh'" in probe["sql"], probe["equals"]) == (True, 0)
    step = sql(SWAPS[0], effect="destructive", success=probe, recovery=probe)
    assert check_plan(plan(step), worlds("sqlite")[0]).findings == []


@pytest.mark.parametrize(
    ("steps", "probe"),
    [
        ([tool(writes=["out/a.csv"])], {"file": "out/a.csv", "min_bytes": 1}),
        ([tool(reads=["a.csv"], writes=["a.csv"])], None),
        ([tool(writes=["a.csv"]), tool(1, writes=["a.csv"])], None),
        ([tool(writes=["s3://bucket/a.csv"])], None),
        ([tool(writes=["/srv/a.csv"])], None),
        ([tool(writes=["out/"])], None),
        ([tool(writes=["out/*.csv"])], None),
        ([tool(writes=["shop.feed"])], None),
        ([tool(writes=["shop.n"])], {"sql": "select count(*) > 0 from shop.n", "equals": True}),
    ],
)
def test_a_tools_output_gets_a_whole_probe_only_if_it_is_new_and_can_be_asked(steps, probe):
    assert offered(steps, world()) == probe
