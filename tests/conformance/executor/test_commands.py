"""`conform`, `replay` and the pytest plugin on executors, run as a user runs them."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from driving import suite
from executors.base import Parallel
from executors.faults.jobs import IndexFoundByName, NoDeadline
from programs import PLANGATE, ROOT, plangate, plangate_json, require, run

from plangate.reference_impl.adapter import Adapter as LifecycleEngine
from plangate.spec.errors import CannotCheck

SAVED = Path(__file__).parent / "traces" / "version-1.json"
RESET, CRASH, RESUME = json.loads(SAVED.read_text())["commands"]
BY_NAME = "executors.faults.jobs:IndexFoundByName"


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--engine", "reference-executor"),
        ("--engine", "adapter:Adapter"),
        ("--command", "node executor.mjs"),
    ],
)
def test_hello_picks_the_contract_and_sound_executors_pass(flag, value, tmp_path):
    if flag == "--command":
        require("node")
    shutil.copy(ROOT / "examples/executor/executor.mjs", tmp_path)
    page = (ROOT / "docs/executors.md").read_text()
    (tmp_path / "adapter.py").write_text(re.search("```python\n(.*?)```", page, re.DOTALL)[1])
    code, report = plangate_json("conform", flag, value, "--steps", 150, cwd=tmp_path)
    assert (code, report["contract"], report["commands"] >= 150) == (0, "executor", True)
    assert len(report["rules"]) == 16


def test_a_failure_tells_its_calls_and_its_replay_command_works(tmp_path):
    done = plangate("conform", "--engine", BY_NAME, "--fail-fast", cwd=tmp_path)
    assert done.returncode == 1
    assert "probe 1/begun -> true" in done.stdout
    notes = dict(line.strip().partition(": ")[::2] for line in done.stdout.splitlines())
    again = run(PLANGATE, *shlex.split(notes["replay"])[1:], cwd=tmp_path)
    assert (again.returncode, again.stdout[:17]) == (1, "error[blind-skip]")


def test_a_saved_trace_of_version_1_opens(tmp_path):
    (finding,) = suite(IndexFoundByName, tmp_path).replay(SAVED).findings
    assert finding.rule == "blind-skip"
    assert "     => crash; the job of step 1 died" in finding.story
    assert suite(Parallel, tmp_path).replay(SAVED).exit_code == 0


def test_a_replay_whose_crash_never_comes_is_no_pass(tmp_path):
    late = {"op": "run", "crash": {"step": 2, "call": 9}}
    (tmp_path / "t.json").write_text(json.dumps([RESET, late, RESUME]))
    report = suite(Parallel, tmp_path).replay(tmp_path / "t.json")
    assert report.exit_code == 2
    assert report.unchecked == ["the crash was not tried: there was no call 9 about step 2"]


def test_a_trace_is_not_replayed_under_the_other_contract(tmp_path):
    with pytest.raises(CannotCheck, match="of the executor contract, and the engine declares"):
        suite(LifecycleEngine, tmp_path).replay(SAVED)
    with pytest.raises(CannotCheck, match="of the lifecycle contract"):
        suite(Parallel, tmp_path).replay(ROOT / "tests/conformance/traces/version-1.json")


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ([RESUME], "begins with a reset"),
        ([RESET | {"steps": [{"n": 1, "depends_on": [2]}]}], "step 1 waits on a step that is not"),
        ([RESET | {"steps": [{"n": 1}, {"n": 1}]}], "step 1 is out of order"),
        ([RESET | {"steps": [{"n": 1, "success": ["exists"]}]}], "includes 'valid'"),
        ([RESET | {"steps": [{"n": 1, "success": []}]}], "comes with success"),
        ([RESET, {"op": "run", "crsh": {}}], "command 2: run.crsh"),
        ([RESET, {"op": "run", "crash": {"step": 9, "call": 1}}], "no step 9 to crash at"),
    ],
)
def test_a_bad_trace_is_refused_with_its_place(commands, message, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(commands))
    with pytest.raises(CannotCheck, match=message):
        suite(Parallel, tmp_path).replay(tmp_path / "t.json")


def test_a_known_failure_must_still_fail(tmp_path):
    known = {"known-failures": [{"rule": "blind-skip", "trace": str(SAVED), "reason": "later"}]}
    assert suite(IndexFoundByName, tmp_path, steps=100, **known).conform().exit_code == 0
    assert suite(Parallel, tmp_path, steps=100, **known).conform().exit_code == 1


def test_the_other_rules_are_judged_behind_a_waived_endless_run(tmp_path):
    waive = dict.fromkeys(("unbounded-run", "orphaned-job"), "it never gives up on a job")
    report = suite(NoDeadline, tmp_path, steps=100, waive=waive).conform()
    assert {rule.result for rule in report.rules} == {"pass", "waived"}


@pytest.mark.parametrize(
    ("arguments", "flags", "expected"),
    [
        (", contract='executor'", ["-n2"], "1 failed, 15 passed"),
        ("", ["-x"], "pass contract='executor' to conformance_tests"),
    ],
)
def test_the_plugin_has_one_test_for_each_rule(arguments, flags, expected, tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "from plangate.cli.plugin import conformance_tests\n"
        f"test_rules = conformance_tests(engine='{BY_NAME}', steps=100{arguments})\n"
    )
    assert expected in run(sys.executable, "-m", "pytest", *flags, cwd=tmp_path).stdout
