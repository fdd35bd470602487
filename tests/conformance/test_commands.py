"""`plangate conform` and `plangate replay`, run as a user runs them."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from runpy import run_path

import pytest
from driving import suite
from programs import PLANGATE, ROOT, plangate, plangate_json, require, run

from plangate.spec.errors import CannotCheck

Broken = run_path(ROOT / "examples/broken/engine.py")["Engine"]
SAVED = Path(__file__).parent / "traces" / "version-1.json"
COMMANDS = json.loads(SAVED.read_text())["commands"]
BROKEN = ("--engine", "engine:Engine")


@pytest.fixture
def broken(tmp_path):
    return shutil.copytree(ROOT / "examples" / "broken", tmp_path / "my engine")


@pytest.mark.parametrize(
    ("folder", "flag", "value"),
    [
        (".", "--command", f"{shlex.quote(sys.executable)} -m plangate.reference_impl"),
        ("javascript", "--command", "node engine.mjs"),
        ("service", "--engine", "adapter:Adapter"),
    ],
    ids=["reference-on-stdio", "javascript", "asyncio"],
)
def test_the_sound_engines_pass(folder, flag, value):
    if folder == "javascript":
        require("node")
    cwd = ROOT / "examples" / folder
    code, report = plangate_json("conform", flag, value, "--steps", 3_000, cwd=cwd)
    assert (code, report["commands"] >= 3_000) == (0, True)
    assert all(rule["result"] == "pass" and rule["witnesses"] for rule in report["rules"])


def test_the_service_adapter_is_short():
    assert len((ROOT / "examples/service/adapter.py").read_text().splitlines()) < 150


def test_a_failure_tells_its_story_and_its_replay_command_works(broken):
    done = plangate("conform", *BROKEN, "--fail-fast", cwd=broken)
    assert done.returncode == 1
    assert "6. judge_error a/0 #0 -> plan 0 COMPLETED" in done.stdout
    notes = dict(line.strip().partition(": ")[::2] for line in done.stdout.splitlines())
    assert {"due", "happened", "why"} <= notes.keys()
    again = run(PLANGATE, *shlex.split(notes["replay"])[1:], cwd=broken)
    assert (again.returncode, again.stdout[:22]) == (1, "error[missing-verdict]")


def test_one_seed_gives_one_result_and_another_gives_other_walks(broken):
    _, first = plangate_json("conform", *BROKEN, "--steps", 3_000, "--seed", 1, cwd=broken)
    again, other = (suite(Broken, broken, steps=3_000, seed=seed).conform() for seed in (1, 2))
    witnesses = [rule["witnesses"] for rule in first["rules"]]
    assert [rule.witnesses for rule in again.rules] == witnesses
    assert [rule.witnesses for rule in other.rules] != witnesses


def test_progress_is_shown_only_on_a_terminal(broken):
    (broken / "slow.py").write_text("import time\nfrom engine import Engine\ntime.sleep(1.1)\n")
    assert plangate("conform", "--engine", "slow:Engine", "--steps", 9, cwd=broken).stderr == ""


def test_a_configured_engine_runs_beside_its_configuration(broken):
    (broken / "pyproject.toml").write_text(
        '[tool.plangate.conform]\nengine = "engine:Engine"\nsteps = 12\n'
    )
    (broken / "sub").mkdir()
    code, report = plangate_json("conform", cwd=broken / "sub")
    assert (code, report["commands"]) == (1, 12)
    assert report["findings"][0]["notes"]["replay"].startswith("cd .. && plangate replay")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--engine", "reference", "--command", "x"), "name one engine"),
        (("--engine", "adapter"), "write MODULE:FACTORY"),
        (("--engine", "nowhere:Adapter"), "cannot import nowhere:Adapter"),
        (("--engine", "reference", "--steps", "0"), "steps: Input should be greater"),
    ],
)
def test_bad_usage_is_exit_2(arguments, message, tmp_path):
    done = plangate("conform", *arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stdout + done.stderr) == (2, True)
    assert "Traceback" not in done.stdout + done.stderr


def test_a_saved_trace_of_version_1_opens(broken):
    assert suite(Broken, broken).replay(SAVED).exit_code == 1
    assert plangate("replay", SAVED, "--engine", "reference", cwd=broken).returncode == 0


def test_a_plain_list_is_a_trace_however_it_was_saved(broken):
    commands = [{"op": "hello"}, *(command | {"note": "mine"} for command in COMMANDS)]
    text = json.dumps(commands, indent=1)
    (broken / "t.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert suite(Broken, broken).replay(broken / "t.json").findings[0].trace == COMMANDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[\n{", "t.json:2:2: not JSON"),
        ("[" * 100_000, "not a trace"),
        ([], "begins with a reset"),
        ({"version": 2, "commands": COMMANDS}, "has version 2"),
        ([COMMANDS[0], {"op": "review", "initiative": "a"}], "command 2: review.plan: Field"),
        ([*COMMANDS[:2], COMMANDS[-1]], "command 3 (judge_error) cannot be sent: there is no"),
        ([COMMANDS[0], {"op": "restart"}], "lacks the capability restart"),
    ],
    ids=["cut-off", "deep", "empty", "later", "field", "position", "capability"],
)
def test_a_bad_trace_is_refused_with_its_place(content, message, broken):
    (broken / "t.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(CannotCheck, match=re.escape(message)):
        suite(Broken, broken).replay(broken / "t.json")
