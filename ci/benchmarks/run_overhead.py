"""What a step costs under the executor, beside a plain loop that runs it and asks its probe."""

import sqlite3
import time
from contextlib import closing, contextmanager

import psycopg
from run_kills import fresh, postgres_server

from plangate.reference_impl.executor.live import Settings, run_plan

SIZES = (50, 500)


def steps(count):
    for n in range(count):
        probe = {"sql": f"select count(*) from t where x = {n}", "equals": 1}
        yield {
            "n": n,
            "tool": "run_sql",
            "effect": "write",
            "args": {"q": f"insert into t values ({n})"},
            "depends_on": [n - 1] if n else [],
            "success": probe,
            "recovery": probe,
        }


def plain_loop(folder, db, connection, count):
    for step in steps(count):
        connection.execute(step["args"]["q"])
        assert connection.execute(step["success"]["sql"]).fetchone() == (1,)


def executor(folder, db, connection, count):
    report = run_plan({"steps": list(steps(count))}, db, Settings(journal=folder / "journal"))
    assert report.exit_code == 0, report


def milliseconds(runner, server, count):
    """Of this process's CPU time, for one step."""
    with fresh(server) as (folder, db):
        if server:
            connection = psycopg.connect(db, autocommit=True)
        else:
            connection = sqlite3.connect(db, isolation_level=None)
        with closing(connection):
            connection.execute("create table t (x integer primary key)")
            began = time.process_time()
            runner(folder, db, connection, count)
            return (time.process_time() - began) / count * 1000


def main():
    print("| Database | Steps | Executor, ms a step | Plain loop | Ratio |\n|---|--:|--:|--:|--:|")
    with contextmanager(postgres_server.__wrapped__)() as postgres:
        for label, server in (("PostgreSQL", postgres), ("SQLite", None)):
            milliseconds(executor, server, 2)  # imports
            for count in SIZES:
                ours, peer = (milliseconds(each, server, count) for each in (executor, plain_loop))
                print(f"| {label} | {count} | {ours:.1f} | {peer:.2f} | {ours / peer:.0f} |")


if __name__ == "__main__":
    main()
