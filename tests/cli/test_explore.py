"""`explore` as a user meets it: its report, its traces, the gate, pytest, and broken harnesses."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from programs import ROOT, require, run

from plangate.cli.main import main

SAMPLE = Path(__file__).parent / "traces" / "explore-version-1.json"
TINY = """
import os, signal, threading, time
from plangate import Harness, action, calls, effect

class Store:
    state = "queued"
    def get(self): return self.state
    def save(self, state): self.state = state

class Jobs(Harness):
    terminal, done = {"done", "cancelled"}, "done"
    points = [calls(Store, reads=["get"], writes=["save"])]
    def fresh(self): self.store = Store()
    def status(self): return self.store.get()
    @action(auto=True, single=True)
    def work(self):
        if self.store.get() == "queued":
            self.store.save("done")
"""
CANCEL = """
    @action
    def cancel(self):
        if self.store.get() == "queued":
            self.store.save("cancelled")
"""


@pytest.fixture
def plangate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, [*map(str, arguments)])


def harness(more="", config=""):
    Path("jobs.py").write_text(TINY + more)
    Path("pyproject.toml").write_text(config)


def findings(result):
    return json.loads(result.stdout)["findings"]


@pytest.fixture
def queue(plangate, tmp_path):
    shutil.copytree(ROOT / "examples/queue", tmp_path, dirs_exist_ok=True)


def test_a_finding_has_its_line_edge_and_trace_and_shows_in_a_browser(plangate, queue, tmp_path):
    result = plangate(
        "explore", "harness:Jobs", "--quick", "--output-format=json", "--report=r.html"
    )
    (finding,) = findings(result)
    assert result.exit_code == 1
    assert (finding["path"], finding["from"], finding["to"]) == ("jobs.py", "cancelled", "done")
    assert "SET status = 'done'" in Path("jobs.py").read_text().splitlines()[finding["line"] - 1]
    assert finding["trace"] == json.loads(SAMPLE.read_text())["schedule"]
    assert [line.count("|") for line in finding["story"][2:]] == [1] * 7
    assert "note" not in finding["notes"]
    assert plangate(*finding["notes"]["replay"].split()[1:]).exit_code == 1

    require("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    options = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/c"]
    page = (tmp_path / "r.html").as_uri()
    dom = run("chromium", *options, *quiet, *sandbox, "--dump-dom", page, cwd=tmp_path).stdout
    assert '<g class="step faulty"><title>cancelled -&gt; done</title><path' in dom
    assert dom.count('class="lifeline"') == 3 and "queued to running: seen" in dom


def test_a_stored_trace_outlives_moved_lines_and_passes_once_fixed(plangate, queue):
    jobs = Path("jobs.py")
    jobs.write_text("\n\n" + jobs.read_text())
    assert plangate("replay", SAMPLE).exit_code == 1
    jobs.write_text(
        jobs.read_text().replace(
            "'done' WHERE id = ?\"", "'done' WHERE id = ? AND status = 'running'\""
        )
    )
    assert plangate("replay", SAMPLE).exit_code == 0
    jobs.write_text(jobs.read_text().replace("finish", "complete"))
    result = plangate("replay", SAMPLE)
    assert result.exit_code == 2 and "no longer reaches" in result.output


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"version": 2}, "has version 2; this reads 1"),
        ({"schedule": [{"action": "work", "resume": True}]}, "resumes work, which is not paused"),
        ({"schedule": [{"action": "work", "then": "crash"}]}, "needs both `then` and `at`"),
        ({"schedule": [{"action": 1}]}, "$.schedule[0].action"),
        ({"schedule": [{"action": "wrok"}]}, "no action 'wrok'; did you mean 'work'?"),
    ],
)
def test_a_bad_trace_is_refused(plangate, queue, change, said):
    Path("t.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    result = plangate("replay", "t.json")
    assert result.exit_code == 2 and said in result.output


def test_an_edge_at_fault_is_not_offered_though_only_a_long_schedule_takes_it(plangate):
    harness("""
    def fresh(self): self.store, self.nudges = Store(), 0
    @action(single=True, faults=False)
    def nudge(self):
        self.nudges += 1
        if self.store.state == "done":
            self.store.save("cancelled" if self.nudges < 3 else "queued")
    """)
    result = plangate("explore", "jobs:Jobs")
    table = tomllib.loads(result.output.split("\n\n")[0].partition("\n")[2])
    assert table["tool"]["plangate"]["machines"]["job"]["transitions"] == {"queued": ["done"]}


def test_the_printed_edges_paste_and_the_machine_then_holds(plangate):
    harness()
    result = plangate("explore", "jobs:Jobs")
    assert result.exit_code == 0 and "on Store (the search ended" in result.output
    table = result.output.split("\n\n")[0].partition("\n")[2]
    job = {"done": "done", "terminal": ["done"], "transitions": {"queued": ["done"]}}
    assert tomllib.loads(table)["tool"]["plangate"]["machines"] == {"job": job}
    more = """
    machine = "job"
    @action(single=True)
    def hold(self):
        if self.store.get() == "queued":
            self.store.state = "cancelled"
    @action(reopens={"cancelled"}, single=True)
    def requeue(self):
        if self.store.state == "cancelled":
            self.store.state = "queued"
    """
    machine = (
        '[tool.plangate.machines.job]\nstates = ["queued", "done", "cancelled"]\ndone = "done"\n'
    )
    harness(more, table)
    found = findings(plangate("explore", "jobs:Jobs", "--quick", "--output-format=json"))
    edges = {(each["rule"], each["from"], each["to"]) for each in found}
    assert ("forbidden-edge", "queued", "cancelled") in edges
    assert not any(edge[1:] == ("cancelled", "queued") for edge in edges)
    harness('    machine = "job"', machine + 'done-from = "cancelled"')
    (found,) = findings(plangate("explore", "jobs:Jobs", "--quick", "--output-format=json"))
    assert found["rule"] == "single-predecessor"


def test_the_baseline_takes_one_fault_and_the_gate_finds_the_next(plangate):
    config = '[tool.plangate.explore]\nharness = "jobs:Jobs"\nquick = true'
    harness(CANCEL, config)
    result = plangate("gate")
    assert result.exit_code == 1 and "the raced read was made by the harness" in result.output
    assert plangate("baseline").exit_code == 0
    harness("\n\n" + CANCEL + CANCEL.replace("def cancel", "def abort"), config)
    (new,) = findings(plangate("explore", "--output-format=json"))
    assert new["message"].startswith("the job went from done to cancelled in abort")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("    def fresh(self): 1 / 0", "fresh() raised ZeroDivisionError"),
        ("    def status(self): return [1]", "a status is a word, a number or an enum member"),
        ("    def status(self): threading.Event().wait()", "status() hung"),
        ("    def work(self): self.nothing", "done was never reached: work raised AttributeError"),
        ("    def work(self): threading.Event().wait()", "never reached: work is still waiting"),
        ("    def work(self): os._exit(3)", "the harness exited with code 3"),
        ("    def work(self): os.fork()", "an action forks"),
        ("    def work(self): signal.signal(signal.SIGALRM, print)", "a handler for SIGALRM"),
        ("    def work(self): self.store.state = 'done'", "no action met a scheduling point"),
        ("    done = 'Done'", "the statuses seen were done, queued; did you mean 'done'?"),
        ("    done = None", 'the harness needs `terminal = {"done", "failed"}`'),
        ("    points = [calls(Store, reads=['gett'])]", "no method 'gett'; did you mean 'get'?"),
        ("del Jobs.status", "write `def status(self)`"),
        ("Jobs = 1", "not a subclass of plangate.Harness"),
        ("import nowhere", "No module named 'nowhere'"),
    ],
)
def test_a_broken_harness_gets_exit_2_and_the_cause(plangate, more, said):
    harness(more.replace("    def work", "    @action(auto=True)\n    def work"))
    result = plangate("explore", "jobs:Jobs", "--quick")
    assert result.exit_code == 2 and said in result.output, result.output


def test_a_schedule_that_hangs_is_not_passed_and_the_others_still_run(plangate):
    spins = """
    @action(auto=True)
    def work(self):
        try:
            if self.store.get() == "queued":
                self.store.save("done")
        except ConnectionError:
            while self.store.state == "done": pass
    """
    harness(spins + CANCEL)
    result = plangate("explore", "jobs:Jobs", "--quick", "--timeout=3")
    assert "not run: work, loses the reply at save: work hung" in result.output
    assert 'while self.store.state == "done"' in result.output
    assert "error[terminal-has-exit]" in result.output


def test_a_wait_replays_though_its_schedule_never_reaches_done(plangate):
    waits = """
    @action
    def wait(self):
        while self.store.get() != "done": time.sleep(0)
    """
    harness(CANCEL + waits)
    steps = [{"action": "cancel"}, {"action": "wait"}]
    Path("t.json").write_text(json.dumps({"version": 1, "harness": "jobs:Jobs", "schedule": steps}))
    result = plangate("replay", "t.json")
    assert result.exit_code == 1 and "error[never-returns]" in result.output


def test_time_that_runs_out_is_no_pass(plangate):
    harness()
    result = plangate("explore", "jobs:Jobs", "--seconds=0.000001")
    assert result.exit_code == 2 and "ran out before the likeliest" in result.output


def test_an_error_that_does_not_replay_is_neither_a_finding_nor_a_pass(plangate):
    once = """
    runs = 0
    def fresh(self):
        self.store, self.runs = Store(), self.runs + 1
        self.store.state = "lost" if self.runs == 1 else "queued"
    """
    harness(once)
    result = plangate("explore", "jobs:Jobs", "--quick")
    assert result.exit_code == 2 and "inconclusive: no-exit" in result.output


def test_calls_of_unscheduled_threads_are_counted(plangate):
    harness("""
    def fresh(self):
        self.store = Store()
        (thread := threading.Thread(target=self.store.get)).start()
        thread.join()
    """)
    report = json.loads(plangate("explore", "jobs:Jobs", "--quick", "--output-format=json").stdout)
    assert report["outside_calls"] == report["executions"] > 1


def test_init_writes_a_harness_that_says_what_to_write_next(plangate):
    machine = 'states = ["new", "ok"]\ndone = "ok"\nterminal = ["ok"]\ncolumn = "jobs.state"'
    Path("pyproject.toml").write_text(f"[tool.plangate.machines.order]\n{machine}")
    assert plangate("init", "--harness").exit_code == 0
    text = Path("harness.py").read_text()
    assert "machine = 'order'" in text and "jobs.state" in text and "EMPTIES THE STORE" in text
    result = plangate("explore", "harness:Jobs")
    assert result.exit_code == 2 and "write fresh()" in result.output
    assert plangate("init", "--harness").exit_code == 2


def test_shares_under_xdist_find_every_fault_between_them(tmp_path):
    tests = "from plangate import explore_tests\ntest = explore_tests(Jobs, quick=True, shares=2)"
    (tmp_path / "test_jobs.py").write_text(f"{TINY}{CANCEL}\n{tests}")
    output = run(sys.executable, "-m", "pytest", "-n2", cwd=tmp_path).stdout
    assert "2 workers [2 items]" in output
    assert "from cancelled to done in work" in output and "from done to cancelled" in output
