"""The catalogue's examples, model-labelled plans, and statements measured on PostgreSQL 15."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

import psycopg
import pytest
from postgres_server import postgres_program

from plangate.checkers.steps import World, check_plan
from plangate.core.rules import rules_of
from plangate.db.urls import parse_url

CASES = Path(__file__).parent / "cases"
PLANS = [
    json.loads(line)
    for name in ("plans.jsonl", "shop_plans.jsonl")
    for line in (CASES / name).read_text().splitlines()
]
STATEMENTS = [json.loads(line) for line in (CASES / "statements.jsonl").read_text().splitlines()]
SCHEMA = (CASES / "statements_schema.sql").read_text()
ODDITIES = """
create schema odd;
create domain odd.positive as int check (value > 0);
create type odd.pair as (a int, b text);
create table odd."Mixed Case" ("a b" text collate "C", "select" odd.positive, p odd.pair,
  id int generated always as identity, twice int generated always as (id * 2) stored,
  during tsrange, words tsvector, bits bit varying(3), exclude using gist (during with &&));
create table odd.nothing ();
create table odd.parent (id int); create table odd.child (extra int) inherits (odd.parent);
create unlogged table odd.typed of odd.pair;
create table odd.parts (id int primary key) partition by hash (id);
create table odd.part partition of odd.parts for values with (modulus 1, remainder 0);
create view odd.v with (security_barrier) as
  select m."a b", count(*) filter (where "a b" ~~* 'x%' and m.id = any (array[1, 2])) as n,
    max((p).a), 'it''s; --' as s, max(e.value ->> 'k') as k
  from odd."Mixed Case" m left join odd.parent on true, jsonb_each('{}') e group by 1;
create index on odd."Mixed Case" using gin (to_tsvector('english', "a b"));
create function odd.f(a int, variadic b int[] default '{}') returns table (x int)
  language sql begin atomic select id from odd.parent; select 1; end;
create function odd.g(int) returns int language sql return $1 + 1;
create aggregate odd.total (int) (sfunc = int4pl, stype = int);
create operator odd.=== (leftarg = int, rightarg = int, function = int4eq);
create rule quiet as on delete to odd.parent do instead (select 1; select 2);
create policy own on odd.parent using (id > 0); alter table odd.parent enable row level security;
create statistics odd.s on id, extra from odd.child;
create publication everything for table odd.parent;
alter table odd.parent alter id set statistics 5, alter id set storage plain;
comment on table odd.parent is E'a\\\\b\\n\\\\connect'; grant select on odd.parent to public;
insert into odd."Mixed Case" ("a b") values ('it''s');
"""

# A DO block with EXECUTE; ALTER SCHEMA RENAME and GRANT, which touch tables that they do not lock.
UNREADABLE = {161}
OTHER_RELATIONS = {122, 172}
WEAKER_FIRST_LOCK = {154, 155, 156}  # VACUUM: only the first lock that it waited for was seen

world_of = cache(World.from_schema)


def check_example(text):
    notes = dict(re.findall(r"^# (\w+): (.*)", text, re.MULTILINE))
    world = World.from_schema(notes["schema"]) if "schema" in notes else None
    tools = notes["tools"].split() if "tools" in notes else None
    return check_plan(text, world, tools=tools, protected=notes.get("protected", "").split())


@pytest.mark.parametrize("rule", rules_of("check"), ids=lambda rule: rule.name)
def test_a_rules_bad_example_breaks_it_alone_and_its_good_one_is_clean(rule):
    example = rule.examples["check"]
    [finding] = check_example(example.bad).findings
    assert finding.rule == rule.name
    assert finding.line and finding.notes["repair"]
    assert check_example(example.good).findings == []


@pytest.mark.parametrize("case", PLANS, ids=lambda case: case["name"])
def test_a_labelled_plan_gets_its_findings_and_no_other(case):
    report = check_plan(case["plan"], world_of(case.get("schema", SCHEMA), case["dialect"]))
    found = {(finding.rule, finding.step) for finding in report.findings}
    expected = set(map(tuple, case["expect"]))
    assert expected <= found
    assert {rule for rule, _ in found - expected} <= set(case["allow"])


def assert_agrees_with_the_server(world):
    unreadable, other_relations, other_locks = set(), set(), set()
    for case in STATEMENTS:
        footprint = world.footprint(case["sql"])
        if footprint.unreadable:
            unreadable.add(case["id"])
            continue
        assert footprint.rerun.verdict == case["twice"], case["sql"]
        assert not any(missing.certain for missing in footprint.missing), case["sql"]
        entries = footprint.made | world.catalog.entries
        # The server knows a renamed table by its old name, since it is the same table.
        renames = re.search("rename to|set schema", case["sql"])
        ours = {
            str(name): lock.name.replace("_", "").lower() + "lock"
            for name, lock in footprint.locks.items()
            if name in (world.catalog.entries if renames else entries)
            and entries[name].kind in ("table", "view", "materialized view")
        }
        theirs = {
            n: lock.lower() for n, kind, lock in case["locks"] if kind not in ("index", "sequence")
        }
        if ours.keys() != theirs.keys():
            other_relations.add(case["id"])
        elif ours != theirs:
            other_locks.add(case["id"])
    assert (unreadable, other_relations, other_locks) == (
        UNREADABLE,
        OTHER_RELATIONS,
        WEAKER_FIRST_LOCK,
    )


def test_relations_locks_and_second_runs_agree_with_the_server():
    assert_agrees_with_the_server(World.from_schema(SCHEMA))


@pytest.mark.parametrize("source", ["pg_dump", "pg_dump with rows", "live"])
def test_a_dump_and_a_live_database_give_the_same_world(source, postgres_url):
    with psycopg.connect(postgres_url) as connection:
        connection.execute(SCHEMA + ODDITIES)
    if source == "live":
        world = World.from_database(parse_url(postgres_url))
    else:
        flags = ["--schema-only"] if source == "pg_dump" else ["--clean", "--if-exists", "--create"]
        command = [postgres_program("pg_dump"), *flags, postgres_url]
        world = World.from_schema(subprocess.check_output(command, text=True))
    assert_agrees_with_the_server(world)
    assert [entry.problem for entry in world.catalog.entries.values() if entry.problem] == []
    reads = world.footprint('select "a b", n, extra from odd.v, odd.child').accesses
    assert {"odd.Mixed Case", "odd.v"} <= {str(access.name) for access in reads}
    assert any(missing.certain for missing in world.footprint("select z from odd.child").missing)
