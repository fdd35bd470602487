"""Plans, databases and processes for the tests and the benchmark of `plangate run`."""

import json
import sqlite3
import subprocess
import time
from contextlib import closing

from programs import ENV, PLANGATE

from plangate.reference_impl.executor import Limits
from plangate.reference_impl.executor.live import Settings, run_plan


def asks(query, equals):
    return {"sql": query, "equals": equals}


def sql_step(n, q, probe, *after, **fields):
    given = {"effect": "write", "success": probe, "recovery": probe, "depends_on": list(after)}
    return {"n": n, "tool": "run_sql", "args": {"q": q}, **given, **fields}


def tool_step(n, tool, probe, *after, **fields):
    return sql_step(n, "", probe, *after, **{"tool": tool, "args": {}, **fields})


def query(db, sql):
    """Run a script, or give the rows of a query."""
    is_query = sql.lstrip().lower().startswith("select")
    if "://" in str(db):
        import psycopg

        with psycopg.connect(db, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if is_query else None
    with closing(sqlite3.connect(db, timeout=30)) as connection:
        return connection.execute(sql).fetchall() if is_query else connection.executescript(sql)


def value(db, sql):
    return query(db, sql)[0][0]


def run_here(folder, db, *steps, deadline=20, **settings):
    """Run in this process, with the journal in `folder`."""
    limits = Limits(deadline=deadline, grace=min(5, deadline * 3), poll=0.02)
    chosen = Settings(**{"limits": limits, "allow_folders": [folder], **settings})
    return run_plan({"steps": steps}, str(db), chosen, path=str(folder / "plan.json"))


def failure(report):
    (finding,) = (each for each in report.findings if each.severity == "error")
    assert finding.rule == "step-failed", finding
    return finding.message


def states(report):
    return {row.step: (row.state, row.left) for row in report.result.steps}


def write_plan(folder, *steps):
    (folder / "plan.json").write_text(json.dumps({"steps": steps}, indent=1))


def start(folder, db, *options):
    argv = [PLANGATE, "run", "plan.json", "--db", str(db), *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(argv, cwd=folder, env=ENV, text=True, **pipes)


def kill(process):
    process.kill()
    return process.communicate()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def journal_of(folder):
    (path,) = folder.glob(".plangate/runs/*.jsonl")
    return path
