"""An executor that breaks the protocol gets a message that says how, and never a pass."""

import json
import shlex
from contextlib import suppress

import pytest
from driving import suite
from executors.base import Parallel

from plangate.conformance.suite import Suite
from plangate.conformance.targets import target_of
from plangate.core.options.conform import ConformOptions

HELLO = {"protocol": 1, "capabilities": ["executor"]}


def complaint(folder, *lines, then="read _"):
    """Run a shell script that answers each line that it reads with the next of these."""
    script = "".join(f"read _; echo {shlex.quote(json.dumps(line))}; " for line in lines) + then
    target = target_of(engine=None, command=script, timeout=30, folder=folder)
    report = Suite(target, ConformOptions(steps=4), folder).conform()
    assert report.exit_code == 2
    return report.unchecked[0]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([{"call": "start"}], "'start' needs the field `step`"),
        ([{"call": "begin", "step": 0}], "Invalid enum value 'begin'"),
        ([{"call": "poll", "step": "0"}], "Expected `int | null`, got `str`"),
        ([{"outcome": "succeeded"}], "needs the field `done`"),
        ([{"status": "succeeded"}], "either `call` or `outcome`"),
        ([{"outcome": "crashed"}], "no answer told the executor to crash"),
        ([{"outcome": "failed", "done": [99]}], "`done` lists step 99"),
        ([{"call": "poll", "step": 99}, {"outcome": "crashed"}], "poll with step 99, which is not"),
        ([{"call": "probe", "probe": {}}, {"outcome": "crashed"}], "with probe {}, which is not"),
        ([{"error": "no database"}], "reported an error: no database"),
    ],
)
def test_a_line_out_of_form_is_explained(lines, message, tmp_path):
    assert message in complaint(tmp_path, HELLO, {}, *lines)


def test_an_error_in_reset_is_reported(tmp_path):
    assert "reported an error: disk full" in complaint(tmp_path, HELLO, {"error": "disk full"})


def test_calls_without_end_after_a_crash_are_stopped(tmp_path):
    loop = """while read _; do echo '{"call":"sleep","seconds":1}'; done"""
    assert "goes on calling" in complaint(tmp_path, HELLO, {}, then=loop)


@pytest.mark.parametrize(
    ("capabilities", "message"),
    [(["executor", "lifecycle"], "only one of them"), (["executor", "Resume"], "mean 'resume'")],
)
def test_a_wrong_hello_is_explained(capabilities, message, tmp_path):
    assert message in complaint(tmp_path, HELLO | {"capabilities": capabilities})


class ReturnsNothing(Parallel):
    def run(self):
        pass


class Raises(Parallel):
    def run(self):
        raise OSError("no journal")


class HidesItsMistake(Parallel):
    def run(self, world):
        with suppress(BaseException):
            world.start("0")
        return {"outcome": "failed", "done": []}


class Spins(Parallel):
    def run(self):
        while True:
            pass


@pytest.mark.parametrize(
    ("adapter", "message"),
    [
        (ReturnsNothing, "run() returned None"),
        (Raises, "OSError: no journal"),
        (HidesItsMistake, "not in the protocol's form"),
        (Spins, "no reply in 1 s"),
    ],
)
def test_a_broken_python_adapter_is_explained(adapter, message, tmp_path):
    timeout = 1 if adapter is Spins else 60
    report = suite(adapter, tmp_path, timeout=timeout, steps=4).conform()
    assert (report.exit_code, message in report.unchecked[0]) == (2, True)
