"""What watching costs where a program does nothing but send statements: the worst case."""

import subprocess
import sys
import tempfile
from pathlib import Path

PLANGATE = Path(sys.executable).with_name("plangate")
CONFIGURATION = """
[tool.plangate]
source = ["jobs.py"]
[tool.plangate.machines.job]
states = ["RUNNING", "DONE", "CANCELLED"]
done = "DONE"
terminal = ["DONE", "CANCELLED"]
column = "jobs.status"
"""
JOBS = """
import sqlite3, sys, time


def with_sqlite3(count):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE jobs (id INTEGER PRIMARY KEY, status)")
    yield
    for job in range(count // 2):
        db.execute("SELECT status FROM jobs WHERE id = ?", [job]).fetchone()
        db.execute("UPDATE jobs SET status = ? WHERE id = ? AND status = 'RUNNING'", ["DONE", job])
        db.commit()


def with_sqlalchemy(count):
    from sqlalchemy import Column, Integer, String, create_engine, orm

    class Job(orm.declarative_base()):
        __tablename__ = "jobs"
        id, status = Column(Integer, primary_key=True), Column(String)

    Job.metadata.create_all(engine := create_engine("sqlite://"))
    with orm.Session(engine) as session:
        session.add(Job(id=1))
        yield
        for turn in range(count // 2):
            session.get(Job, 1, with_for_update=True).status = ["RUNNING", "DONE"][turn % 2]
            session.commit()


next(steps := globals()[sys.argv[1]](int(sys.argv[2])))
start = time.process_time()
next(steps, None)
seconds = time.process_time() - start
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")][0].split()[1]
print(seconds, peak, file=sys.stderr)
"""


def run(folder, *command):
    """CPU seconds in the loop, and the peak of resident memory in MB."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    seconds, peak = done.stderr.split()
    return float(seconds), int(peak) / 1024


if __name__ == "__main__":
    print("| Library | Statements | Plain, µs each | Watched, µs each | Watched, peak MB |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text(CONFIGURATION)
        Path(folder, "jobs.py").write_text(JOBS)
        for library, count in [("sqlite3", 1000), ("sqlite3", 1_000_000), ("sqlalchemy", 10_000)]:
            program = [sys.executable, "jobs.py", f"with_{library}", str(count)]
            plain, _ = run(folder, *program)
            watched, peak = run(folder, PLANGATE, "watch", "--", *program)
            each = [f"{seconds / count * 1e6:.0f}" for seconds in (plain, watched)]
            print(f"| {library} | {count:,} | {' | '.join(each)} | {peak:.1f} |", flush=True)
