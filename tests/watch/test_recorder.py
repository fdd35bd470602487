"""The recorder goes wherever the tests go, and changes nothing for them."""

import ast
import sys
import venv
from pathlib import Path

from coverage import CoverageData
from programs import ROOT
from watching import PYTEST, assert_as_marked, project, watch

JOBS = """
import sqlite3


def connect():
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE jobs (id INTEGER PRIMARY KEY, status)")
    return db


def run(callback):
    callback(connect())
"""


def writer(name, due="unguarded"):
    statement = "UPDATE jobs SET status = 'ERROR' WHERE id = 1"
    return f'\n\ndef {name}(db=None):\n    (db or connect()).execute("{statement}")  # due: {due}\n'


def test_children_are_watched_in_an_interpreter_without_plangate(tmp_path):
    script = """
import multiprocessing, os, subprocess, sys

def child(name, **options):
    code = f"import os; from app import jobs; jobs.{name}(); print(os.environ.get('PYTHONPATH'))"
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()

if __name__ == "__main__":
    assert sys.own_sitecustomize and sys.modules["sitecustomize"].sys is sys
    assert not {"sqlite3", "asyncio", "unittest", "plangate"} & sys.modules.keys()
    from app import jobs
    child("inherits")
    assert child("has_no_environment", env={}) == "None"
    assert child("has_its_own_path", env={"PYTHONPATH": "."}) == "."
    process = multiprocessing.get_context("spawn").Process(target=jobs.spawned)
    process.start()
    process.join()
    if not os.fork():
        jobs.forked_and_killed()
        os.kill(os.getpid(), 9)
    os.wait()
"""
    names = ["inherits", "has_no_environment", "has_its_own_path", "spawned", "forked_and_killed"]
    files = {"app/jobs.py": JOBS + "".join(map(writer, names)), "run.py": script}
    files["own/sitecustomize.py"] = "import sys\nsys.own_sitecustomize = True\n"
    folder = project(tmp_path, files, jobs="")
    venv.create(folder / "bare", symlinks=True)
    _, report = watch(folder, "bare/bin/python", "run.py", env={"PYTHONPATH": str(folder / "own")})
    assert_as_marked(folder, report)


def test_a_tests_own_writes_are_no_findings_and_coverage_still_works(tmp_path):
    tests = """
import pytest
from app import jobs

@pytest.fixture
def db():
    db = jobs.connect()
    db.isolation_level = None
    db.execute("BEGIN IMMEDIATE")
    return db

def test_a_callback():
    jobs.run(lambda db: db.execute("UPDATE jobs SET status = 'SUCCESS'"))

def test_a_spy():
    class Spy:
        def execute(self, sql):
            db = jobs.connect()
            db.execute("UPDATE jobs SET status = 'CANCELLED'")
            db.execute(sql)
    jobs.through_a_spy(Spy())

def test_a_wrapping_transaction(db):
    db.execute("SELECT status FROM jobs")
    jobs.in_the_tests_transaction(db)
"""
    done = """
def finish(db, is_done):
    if is_done:
        db.execute("UPDATE jobs SET status = 'SUCCESS'")  # due: -; unexecuted-write
"""
    jobs = JOBS + writer("through_a_spy") + writer("in_the_tests_transaction") + done
    folder = project(tmp_path, {"app/jobs.py": jobs, "app/test_jobs.py": tests}, jobs="")
    coverage = [sys.executable, "-m", "coverage", "run", "--rcfile=pyproject.toml"]
    _, report = watch(folder, *coverage, *PYTEST[1:])
    assert_as_marked(folder, report)
    data = CoverageData(folder / ".coverage")
    data.read()
    assert all(Path(name).is_relative_to(folder) for name in data.measured_files())
    lines = jobs.count("\n")
    assert {lines - 2, lines - 1, lines} & set(data.lines(str(folder / "app/jobs.py"))) == {
        lines - 2
    }


def test_what_is_kept_does_not_grow_with_the_number_of_statements(tmp_path):
    jobs = """
START = "UPDATE jobs SET status = ? WHERE id = ?"

def churn(db, numbers):
    for n in numbers:  # all in one transaction
        db.execute(f"INSERT INTO jobs VALUES ({n}, 'PENDING')")
        db.execute(START, ["RUNNING", n])  # due: inserted in this transaction
"""
    script = """
import sys
from app import jobs

db = jobs.connect()
jobs.churn(db, range(1000))
before = sys.getallocatedblocks()
jobs.churn(db, range(1000, 5000))
assert sys.getallocatedblocks() - before < 1000, sys.getallocatedblocks() - before
"""
    folder = project(tmp_path, {"app/jobs.py": JOBS + jobs, "run.py": script}, jobs="")
    assert_as_marked(folder, watch(folder, sys.executable, "run.py")[1])


def test_the_recorder_needs_only_the_standard_library_of_python_3_9():
    for path in [*ROOT.glob("watch/recorder/**/*.py"), ROOT / "core/import_hooks.py"]:
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            if isinstance(node, ast.Import):
                assert {each.name for each in node.names} <= sys.stdlib_module_names
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                name = node.module
                assert name == "core.import_hooks" or name.split(".")[0] in sys.stdlib_module_names
