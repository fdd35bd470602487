"""Tools that users register."""

import subprocess
import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from run_plans import asks, failure, query, run_here, states, tool_step, value

from plangate.spec.errors import CannotCheck

STEP = tool_step(1, "work", {"file": "made"}, success=[{"job": "SUCCEEDED"}, {"file": "made"}])


class Service:
    """A job takes three polls."""

    def __init__(self, folder, ending="COMPLETED"):
        self.folder, self.ending, self.jobs = folder, ending, {}

    def start(self, call):
        self.jobs[call.key] = ["QUEUED", ConnectionError("a blip"), self.ending]
        return call.key

    def poll(self, key):
        statuses = self.jobs[key]
        status = statuses.pop(0) if len(statuses) > 1 else statuses[0]
        if isinstance(status, Exception):
            raise status
        if status == "COMPLETED":
            (self.folder / "made").touch()
        return {"status": status}

    def cancel(self, key):
        self.jobs[key] = ["CANCELLED"]


@pytest.fixture
def run(tmp_path, sqlite_file):
    def run(tool, step=STEP, **settings):
        return run_here(tmp_path, sqlite_file, step, tools={"work": tool}, **settings)

    return run


def test_a_job_is_polled_to_its_end(tmp_path, run):
    service = Service(tmp_path)
    assert run(service).exit_code == 0
    assert len(service.jobs) == 1


def test_a_failed_job_is_started_again_on_resume(tmp_path, run):
    service = Service(tmp_path, "FAILED")
    assert "its job ended FAILED" in failure(run(service))
    service.ending = "COMPLETED"
    assert run(service).exit_code == 0
    assert len(service.jobs) == 2


def test_a_job_past_its_deadline_is_cancelled(tmp_path, run):
    service = Service(tmp_path, "RUNNING")
    assert "past the deadline" in failure(run(service, deadline=0.3))
    assert list(service.jobs.values()) == [["CANCELLED"]]


def test_a_job_that_outlived_its_run_is_followed_and_not_started_again(tmp_path, run):
    service = Service(tmp_path, "RUNNING")
    service.cancel = lambda key: None
    assert states(run(service, deadline=0.2))[1] == ("failed", "running")
    (statuses,) = service.jobs.values()
    statuses[:] = ["RUNNING", "COMPLETED"]
    assert run(service).exit_code == 0
    assert len(service.jobs) == 1


def test_a_job_whose_name_was_lost_is_found_by_its_key_or_else_left_alone(tmp_path, run):
    class Forgetful(Service):
        def start(self, call):
            super().start(call)
            raise TimeoutError

    service = Forgetful(tmp_path)
    assert "TimeoutError" in failure(run(service))
    assert "may still be running" in failure(run(service))
    service.find = lambda key: key if key in service.jobs else None
    assert run(service).exit_code == 0
    assert len(service.jobs) == 1


def test_a_receipt_for_a_running_job_is_neither_success_nor_leave_to_run_again(run):
    calls = []

    def dispatch():
        calls.append(1)
        return {"job_id": "wh-1", "status": "RUNNING"}

    assert "while its job was RUNNING" in failure(run(dispatch))
    assert "may still be running" in failure(run(dispatch))
    assert len(calls) == 1
    run(dispatch, rerun=[1])
    assert len(calls) == 2


def test_a_tool_that_says_done_and_did_nothing_fails(run):
    assert "there is no made" in failure(run(lambda: {"status": "SUCCEEDED"}))


def test_an_async_tool_and_a_probe_of_what_it_returned(tmp_path, run):
    async def work(rows):
        (tmp_path / "made").touch()
        return {"rows": rows, "path": tmp_path}

    step = STEP | {"args": {"rows": 3}, "success": [{"returned": {"rows": 4}}, {"file": "made"}]}
    assert "it returned {'rows': 3" in failure(run(work, step))


def test_independent_tools_run_side_by_side(tmp_path, sqlite_file):
    barrier = threading.Barrier(3, timeout=10)
    steps = [{"n": n, "tool": "meet", "effect": "read"} for n in range(3)]
    assert run_here(tmp_path, sqlite_file, *steps, tools={"meet": barrier.wait}).exit_code == 0


def test_what_a_tool_wrote_before_it_raised_is_undone(tmp_path, db):
    def work(call):
        with call.connect() as connection:
            connection.execute("insert into t values (1)")
            raise SystemExit(3)

    query(db, "create table t (x int)")
    step = tool_step(1, "work", asks("select count(*) from t", 1), writes=["t"])
    assert "SystemExit: 3" in failure(run_here(tmp_path, db, step, tools={"work": work}))
    assert value(db, "select count(*) from t") == 0


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        (lambda path: 0, "missing a required argument: 'path'"),
        (Service, "instance"),
        (3, "neither"),
    ],
)
def test_a_tool_that_does_not_fit_is_refused_beforehand(run, tool, message):
    with pytest.raises(CannotCheck, match=message):
        run(tool)


def failed_future():
    future = Future()
    future.set_exception(OSError("no room"))
    return future


@pytest.mark.parametrize(
    ("tool", "why"),
    [
        (lambda: subprocess.run(["false"], check=False), "exited with 1"),
        (lambda: subprocess.Popen(["false"]), "exited with 1"),
        (lambda: {"ok": False}, "ok: false"),
        (lambda: {"error": "quota"}, "an error: quota"),
        (lambda: {"job": 1, "state": "DONE", "error": "quota"}, "ended DONE: quota"),
        (lambda: "FAILED", "ended FAILED"),
        (lambda: SimpleNamespace(status="FAILED"), "ended FAILED"),
        (lambda: {"id": 1, "status": "RUNNING"}, "RUNNING"),
        (lambda: ValueError("no rows"), "ValueError: no rows"),
        (failed_future, "no room"),
    ],
)
def test_a_failure_that_is_returned_is_not_hidden_by_an_old_file(tmp_path, run, tool, why):
    (tmp_path / "made").touch()
    assert why in failure(run(tool, STEP | {"recovery": []}))


def test_a_process_that_is_returned_is_waited_for(tmp_path, run):
    assert run(lambda: subprocess.Popen(["touch", tmp_path / "made"])).exit_code == 0


def test_a_numbered_step_is_referred_to_like_a_named_one(tmp_path, sqlite_file):
    read = {"n": 1, "tool": "run_sql", "effect": "read", "args": {"q": "select 7 as x"}}
    args = {"name": "$1.rows[0].x$ at $1.50$, $$a.b$$ or $1.each$2"}
    save = tool_step(2, "save", {"file": "7 at $1.50$, $$a.b$$ or $1.each$2"}, 1, args=args)
    tools = {"save": lambda name: (tmp_path / name).touch()}
    assert run_here(tmp_path, sqlite_file, read, save, tools=tools).exit_code == 0


def test_a_reference_that_cannot_be_filled_in_is_not_passed_on_as_text(tmp_path, sqlite_file):
    read = {"n": "top", "tool": "run_sql", "effect": "read", "args": {"q": "select 7 as x"}}
    typo = tool_step("save", "save", {"file": "made"}, "top", args={"x": "$tpo.rows[0].x$"})
    report = run_here(tmp_path, sqlite_file, read, typo, tools={"save": lambda x: None})
    assert "needs the result of step tpo" in report.findings[0].message
    pasted = read | {"n": "b", "depends_on": ["top"], "args": {"q": "select '$top.rows[0].x$'"}}
    with pytest.raises(CannotCheck, match="never pasted into SQL"):
        run_here(tmp_path, sqlite_file, read, pasted)
