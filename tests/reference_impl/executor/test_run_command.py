"""`plangate run` as a user calls it."""

import json
import sys

import pytest
from click.testing import CliRunner
from run_plans import asks, query, sql_step, tool_step, value, write_plan

from plangate.cli.main import main

COUNT = "select count(*) from t"
MAKE = sql_step(1, "create table t as select 1 as x", asks(COUNT, 1))
TOOLS = """
def shout(call, **arguments):
    print("chatter")
    return {"to": call.database, "password": "made-by-the-tool", **arguments}

def fail(call, **arguments):
    raise ValueError(f"{call.database} refused {' '.join(arguments.values())}")
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "run_command_tools.py").write_text(TOOLS)
    return lambda *arguments, **more: CliRunner().invoke(main, ["run", *arguments], **more)


def test_a_dry_run_changes_nothing(tmp_path, run):
    write_plan(
        tmp_path,
        MAKE,
        sql_step(
            2,
            "drop table t",
            asks("select count(*) from sqlite_master", 0),
            1,
            effect="destructive",
        ),
    )
    before = sorted(tmp_path.iterdir())
    done = run("plan.json", "--db", "app.db", "--dry-run")
    assert done.exit_code == 0, done.output
    assert "step 2 (run_sql) would run after step 1" in done.stdout
    assert run("plan.json", "--db", "app.db").exit_code == 2
    assert sorted(tmp_path.iterdir()) == before
    assert run("plan.json", "--db", "app.db", "--allow-destructive").exit_code == 0


def test_a_failure_says_what_was_left(tmp_path, run):
    wrong = sql_step(2, "insert into t values (2)", asks(COUNT, 5), 1)
    write_plan(
        tmp_path, MAKE, wrong, sql_step(3, "update t set x = 0", asks("select max(x) from t", 0), 2)
    )
    done = run("plan.json", "--db", "sqlite:///app.db")
    assert done.exit_code == 1
    assert done.stdout.splitlines()[:4] == [
        "What was left:",
        "  step 1 (run_sql) done; applied: makes main.t",
        "  step 2 (run_sql) failed; applied: adds rows to main.t",
        "  step 3 (run_sql) not started; changed nothing",
    ]
    assert "step 2 failed: its success probe is false: it gave 2, not 5" in done.stdout


def test_the_configuration_and_standard_input(tmp_path, run):
    config = '[tool.plangate.run]\ndb = "app.db"\ntools.shout = "run_command_tools:shout"\n'
    (tmp_path / "pyproject.toml").write_text(config)
    plan = json.dumps({"steps": [MAKE, {"n": 2, "tool": "shout", "effect": "read"}]})
    done = run("-", "--output-format", "json", input=plan)
    assert [step["state"] for step in json.loads(done.stdout)["steps"]] == ["done", "done"]
    assert value(tmp_path / "app.db", COUNT) == 1


def test_a_target_protected_since_the_first_run_stops_the_second(tmp_path, run):
    query(tmp_path / "app.db", "create table t (x int)")
    write_plan(tmp_path, sql_step(1, "insert into t values (1)", asks(COUNT, 2)))
    run("plan.json", "--db", "app.db")
    (tmp_path / "pyproject.toml").write_text('[tool.plangate.check]\nprotected = ["t"]\n')
    assert "protected-target" in run("plan.json", "--db", "app.db", "--rerun", "1").stdout
    assert value(tmp_path / "app.db", COUNT) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name the database"),
        (["--db", "app.db"], "no tool 'load' is registered"),
        (["--db", "app.db", "--tool", "load"], "write NAME=MODULE:FUNCTION"),
        (["--db", "app.db", "--tool", "load=run_command_tools:lod"], "cannot load"),
        (["--db", "app.db", "--rerun", "9"], "no step '9'"),
        (["--db", "plan.json"], "not a database"),
        (["--db", "nowhere/app.db"], "not a SQLite file"),
        (["--db", "app.db", "--deadline", "nan"], "--deadline"),
    ],
)
def test_bad_usage_is_exit_2(tmp_path, run, arguments, message):
    write_plan(tmp_path, tool_step(1, "load", {"file": "out"}))
    done = run("plan.json", *arguments)
    assert (done.exit_code, message in done.stderr) == (2, True), done.output


@pytest.mark.parametrize("options", [[], ["--output-format", "json"], ["--dry-run"]])
def test_no_password_is_printed_or_stored(tmp_path, run, postgres_url, options):
    role = postgres_url.rpartition("/")[2]
    secrets = {"password": "in-the-args", "url": "https://me:in-a-url@example.invalid/"}
    exists = asks(f"select count(*) from pg_roles where rolname = '{role}'", 1)
    write_plan(
        tmp_path,
        sql_step(1, f"create role {role} password 'in-the-sql'", exists),
        {"n": 2, "tool": "shout", "effect": "read", "args": secrets, "depends_on": [1]},
        {"n": 3, "tool": "fail", "effect": "read", "args": secrets, "depends_on": [2]},
    )
    tools = [f"--tool={name}=run_command_tools:{name}" for name in ("shout", "fail")]
    url = postgres_url.replace("postgres@", "postgres:in-the%2F?dsn@")
    done = run("plan.json", "--db", url, *tools, *options)
    assert done.exit_code == (options != ["--dry-run"]), done.output
    unreachable = run("plan.json", "--db", f"{url}_absent", *tools, *options)
    assert unreachable.exit_code == 2
    stored = "".join(path.read_text() for path in tmp_path.glob(".plangate/runs/*"))
    everything = done.output + unreachable.output + stored
    for secret in ("in-the", "in-a-url", "made-by-the-tool"):
        assert secret not in everything
