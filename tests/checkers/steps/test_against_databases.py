"""Generated plans, held against what really happens when they run."""

import json
import sqlite3
from contextlib import closing, suppress
from copy import deepcopy
from itertools import product

import networkx
import psycopg
import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

from plangate.checkers.steps import World, add_missing_edges, check_plan
from plangate.sql.footprint import LockMode
from plangate.strategies.step_plans import PLAN_FAULTS, faulty_plans, sound_plans

seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def check(case, plan=None):
    world = (
        World.from_schema(case.schema, case.dialect) if case.schema else World.unknown(case.dialect)
    )
    return check_plan(plan or case.plan, world, tools=case.tools, protected=case.protected)


def outcomes(schema, plan):
    """For every order that the graph allows: what each step returned, and the end state."""
    steps = {step["n"]: step for step in plan["steps"]}
    graph = networkx.DiGraph({n: step["depends_on"] for n, step in steps.items()}).reverse()
    found = set()
    for order in networkx.all_topological_sorts(graph):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(schema)
            try:
                results = {n: database.execute(steps[n]["args"]["q"]).fetchall() for n in order}
                names = database.execute("select name, type, sql from sqlite_master").fetchall()
                tables = [name for name, kind, _ in names if kind != "index"]
                rows = {t: database.execute(f"select * from {t}").fetchall() for t in tables}
                found.add(repr([sorted(each) for each in (results.items(), names, rows.items())]))
            except sqlite3.Error as error:
                found.add(f"failed: {error}")
    return found


@st.composite
def plans_with_edges_lost(draw):
    case = deepcopy(draw(sound_plans(max_steps=5)))
    for step in case.plan["steps"]:
        step["depends_on"] = [n for n in step["depends_on"] if draw(st.integers(0, 2))]
    return case


@settings(seeded, max_examples=120)
@given(plans_with_edges_lost())
def test_a_plan_that_passes_ends_the_same_in_every_order(case):
    if check(case).exit_code == 0:
        [outcome] = outcomes(case.schema, case.plan)
        assert not outcome.startswith("failed")


def test_the_generator_reaches_both_sides_of_that_property():
    def passes_with_a_choice_of_order(case):
        steps = case.plan["steps"]
        return len(steps) > 3 and not steps[-1]["depends_on"] and check(case).exit_code == 0

    quick = settings(seeded, phases=["generate"], max_examples=500)
    assert find(plans_with_edges_lost(), passes_with_a_choice_of_order, settings=quick)
    racing = find(
        plans_with_edges_lost(), lambda c: len(outcomes(c.schema, c.plan)) > 1, settings=quick
    )
    assert check(racing).exit_code == 1


@settings(seeded, max_examples=30)
@given(plans_with_edges_lost())
def test_after_a_fix_no_dependency_is_missing(case):
    world = World.from_schema(case.schema, case.dialect)
    fixed, _ = add_missing_edges(json.dumps(case.plan), world)
    assert {f.rule for f in check(case, fixed).findings} <= {"unordered-conflict", "flat-chain"}


@pytest.mark.parametrize("rule", PLAN_FAULTS)
@settings(seeded, max_examples=8)
@given(st.data())
def test_each_planted_fault_is_found(rule, data):
    dialects = ["postgres"] if rule == "name-only-probe" else ["sqlite", "postgres"]
    case = data.draw(faulty_plans(rule, dialect=data.draw(st.sampled_from(dialects))))
    assert case.fault in {(finding.rule, finding.step) for finding in check(case).findings}


def assert_runs_and_proves_itself(case, execute):
    assert check(case).findings == []
    for step in case.plan["steps"]:
        probe = step.get("success")
        assert not probe or execute(probe["sql"]).fetchone() != (probe["equals"],)
        execute(step["args"]["q"])
        assert not probe or execute(probe["sql"]).fetchone() == (probe["equals"],)


@settings(seeded, max_examples=50)
@given(sound_plans(max_steps=12))
def test_a_sound_plan_is_clean_and_its_probes_turn_true_on_sqlite(case):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(case.schema)
        assert_runs_and_proves_itself(case, database.execute)


@settings(seeded, max_examples=25)
@given(case=sound_plans(dialect="postgres"))
def test_a_sound_plan_is_clean_and_its_probes_turn_true_on_postgres(postgres_url, case):
    with psycopg.connect(postgres_url) as connection, connection.transaction(force_rollback=True):
        connection.execute(case.schema)
        assert_runs_and_proves_itself(case, connection.execute)


def test_the_table_of_lock_conflicts_is_the_servers(postgres_url):
    with psycopg.connect(postgres_url) as holder, psycopg.connect(postgres_url) as waiter:
        holder.execute("create table t ()")
        for held, wanted in product(LockMode, LockMode):
            holder.commit()
            holder.execute(f"lock t in {held} mode")
            waits = True
            with suppress(psycopg.errors.LockNotAvailable), waiter.transaction():
                waiter.execute(f"lock t in {wanted} mode nowait")
                waits = False
            assert held.blocks(wanted) == waits, (held, wanted)
