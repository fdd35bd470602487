"""The CPU time and memory of `plangate audit`, against a bare ordered scan of the same tables.

python ci/benchmarks/audit_speed.py [--rows 300000] [--only NAME,...] [--repeats 2]

Each side runs as a process of its own, start-up included. The ledger is lawful, its initiatives
take varied courses and interleave, and its ids are random. It is deleted afterwards.
"""

import argparse
import csv
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from random import Random

from plangate.spec.lifecycle import PROJECT_FOLLOWS, PlanStatus, ProjectStatus

SCHEMA = {
    "plans": "id text, project_id text, status text, objective_criteria text,"
    " replan_generation int",
    "projects": "id text, status text",
    "lifecycle_transitions": "entity_kind text, entity_id text, from_status text, to_status text,"
    " requested_by text, occurred_at text, seq int",
    "initiative_evaluation_report": "plan_id text, attempt int, verdicts text, created_at text,"
    " seq int, round int",
}
ORDER = dict(zip(SCHEMA, ("id", "id", "entity_id, seq", "plan_id, attempt"), strict=True))
CRITERIA = ["the report shows the currency", "the dashboard loads in time", "the tests pass"]
NEXT = {
    None: ["PENDING_REVIEW"],
    "PENDING_REVIEW": ["EXECUTING"] * 18 + ["REJECTED", "SUPERSEDED"],
    "EXECUTING": ["INTEGRATING"] * 18 + ["SUPERSEDED", "FAILED"],
    "INTEGRATING": ["EVALUATING"] * 16 + ["EXECUTING"] * 2 + ["SUPERSEDED", "FAILED"],
    "EVALUATING": ["COMPLETED"] * 12 + ["EXECUTING"] * 4 + ["SUPERSEDED"] * 3 + ["FAILED"],
}
SCAN = """
import sys
target, *queries = sys.argv[1:]
if "://" in target:
    import psycopg
    db = psycopg.connect(target)
    def rows(query):
        with db.cursor("scan") as cursor:
            cursor.itersize = 5000
            yield from cursor.execute(query)
elif target.endswith(".db"):
    import sqlite3
    rows = sqlite3.connect(target).execute
else:
    import csv
    def rows(query):
        with open(f"{target}/{query.split()[3]}.csv", newline="") as file:
            return sorted(csv.reader(file))
for query in queries:
    for row in rows(query):
        pass
"""


def initiative(random):
    """Yields (table, row), with None where the time goes."""
    project, followed, seq = f"{random.getrandbits(128):032x}", "PLANNING", 1
    yield "lifecycle_transitions", ["project", project, None, followed, "submit", None, seq]
    for generation in range(100):
        plan, status, attempt, rounds = f"{random.getrandbits(128):032x}", None, 0, 0
        while status in NEXT:
            to = random.choice(NEXT[status])
            if status == "EVALUATING":
                outcome = "met" if to == "COMPLETED" else "unmet"
                verdicts = [
                    {"criterion": each, "outcome": outcome, "evidence": f"run {seq} of {plan}"}
                    for each in CRITERIA
                ]
                attempt, seq = attempt + 1, seq + 1
                report = [plan, attempt, json.dumps(verdicts), None, seq, rounds]
                yield "initiative_evaluation_report", report
            actor, seq = "evaluate" if to == "COMPLETED" else "rollup", seq + 2
            yield "lifecycle_transitions", ["plan", plan, status, to, actor, None, seq - 1]
            if (due := str(PROJECT_FOLLOWS.get(to, followed))) != followed:
                yield "lifecycle_transitions", ["project", project, followed, due, actor, None, seq]
            status, followed, rounds = to, due, rounds + (to == "INTEGRATING")
        yield "plans", [plan, project, status, json.dumps(CRITERIA), generation]
        if status != "SUPERSEDED":
            break
    yield "projects", [project, followed]


def generate(path, count, *, whole_minutes):
    random, hops, clock = Random(0), 0, 1_767_225_600.0
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("pragma journal_mode = off")
        for table, columns in SCHEMA.items():
            db.execute(f"create table {table} ({columns})")
        running = [initiative(random) for _ in range(min(200, count // 100 + 1))]
        while running:
            chosen = random.randrange(len(running))
            if (event := next(running[chosen], None)) is None:
                running[chosen : chosen + 1] = [initiative(random)] * (hops < count)
                continue
            table, row = event
            clock += 0.1 + random.random() / 10
            if table not in ("plans", "projects"):
                time = datetime.fromtimestamp(clock // 60 * 60 if whole_minutes else clock, UTC)
                row[5 if table == "lifecycle_transitions" else 3] = time.isoformat()
            hops += table == "lifecycle_transitions"
            db.execute(f"insert into {table} values ({', '.join('?' * len(row))})", row)
    return hops


def execute(path, *statements):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(";".join(statements))


def plain(path, _):
    """The same rows, as the log of one machine."""
    ledger = list(SCHEMA)[2]
    columns = "entity_id as id, to_status as status, occurred_at as at"
    dropped = (f"drop table {table}" for table in SCHEMA)
    execute(path, f"create table log as select {columns} from {ledger}", *dropped)
    states = sorted({*map(str, PlanStatus), *map(str, ProjectStatus)})
    machine = f'states = {states}\ndone = "COMPLETED"\ndone-from = "EVALUATING"'
    path.with_name("pyproject.toml").write_text(
        f'[tool.plangate.machines.run]\n{machine}\n[tool.plangate.audit.histories]\nrun = "log"'
    )
    return path


def bare(path, _):
    ledger, reports = list(SCHEMA)[2:]
    dropped = ((ledger, "seq"), (reports, "seq"), (reports, "round"))
    execute(path, *(f"alter table {table} drop column {column}" for table, column in dropped))
    return path


def exported(path, _):
    with closing(sqlite3.connect(path)) as db:
        for table in SCHEMA:
            rows = db.execute(f"select * from {table}")
            with path.with_name(f"{table}.csv").open("w", newline="") as file:
                csv.writer(file).writerow(column[0] for column in rows.description)
                csv.writer(file).writerows(rows)
    return path.parent


def copied(path, stack):
    import psycopg

    sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
    from postgres_server import postgres_server

    url = stack.enter_context(contextmanager(postgres_server.__wrapped__)())("postgres")
    with closing(sqlite3.connect(path)) as db, psycopg.connect(url) as server:
        for table, columns in SCHEMA.items():
            server.execute(
                f"create table {table} ({columns.replace('_at text', '_at timestamptz')})"
            )
            with server.cursor().copy(f"copy {table} from stdin") as copy:
                for row in db.execute(f"select * from {table}"):
                    copy.write_row(row)
            server.execute(f"analyze {table}")
    return url


SOURCES = {
    "sqlite": ("SQLite", lambda path, _: path),
    "log": ("SQLite, a plain log of `id`, `status` and `at`", plain),
    "bare": ("SQLite, times to the minute, no `seq` or `round`", bare),
    "csv": ("CSV (the scan sorts in memory)", exported),
    "postgres": ("PostgreSQL (the client's share)", copied),
}


def measure(argv, folder):
    """CPU seconds and peak megabytes."""
    with subprocess.Popen(argv, stdout=subprocess.PIPE, cwd=folder, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    # With no `round` and coarse times, the rows of a few plans cannot be told from faulty ones.
    if status and not (os.waitstatus_to_exitcode(status) == 2 and "cannot tell" in output):
        sys.exit(f"{argv[0]} failed:\n" + "".join(islice(output.splitlines(True), 30)))
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=300_000)
    parser.add_argument("--only", default=",".join(SOURCES))
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    print("| Source | Ledger rows | Scan, s | Audit, s | Ratio | Audit, peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in arguments.only.split(","):
        title, prepare = SOURCES[name]
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            path = Path(folder, "ledger.db")
            rows = generate(path, arguments.rows, whole_minutes=name == "bare")
            source = str(prepare(path, stack))
            queries = [f"select * from {table} order by {by}" for table, by in ORDER.items()]
            if name == "bare":
                queries = [query.replace("seq", "occurred_at") for query in queries]
            if name == "log":
                queries = ["select * from log order by id, at"]
            scanning = [sys.executable, "-c", SCAN, source, *queries]
            auditing = [str(Path(sys.executable).with_name("plangate")), "audit", source]
            runs = [
                (measure(scanning, folder), measure(auditing, folder))
                for _ in range(arguments.repeats)
            ]
        (scan, _), (audit, peak) = map(min, zip(*runs, strict=True))
        figures = f"{scan:.1f} | {audit:.1f} | {audit / scan:.1f} | {peak:.0f}"
        print(f"| {title} | {rows:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
