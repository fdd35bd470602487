"""Engines that do not speak the protocol get a clear message, and leave no process behind."""

import asyncio
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
from click import unstyle
from driving import suite
from engines.base import Engine
from programs import PLANGATE, plangate

from plangate.cli.render.text import full

PREAMBLE = """
import os, subprocess, sys, time
child = subprocess.Popen(["sleep", "300"], stdin=-3, stdout=-3, stderr=-3)
open("pids", "a").write(f"{os.getpid()} {child.pid} ")
input()
print('{"protocol":1,"name":"unruly","capabilities":["lifecycle"]}', flush=True)
OK = '{"accepted":true,"state":{}}'
input()
print(OK, flush=True)
input()
"""
UNRULY = {
    "junk": ("print('loading \\x1b[31m...')", "not one JSON object"),
    "bytes": ("os.write(1, b'\\xff\\xfe\\n')", "not one JSON object"),
    "two-lines": ("os.write(1, (OK + '\\n').encode() * 2)", "more than one line"),
    "shape": ("""print('{"accepted":true,"state":{"a":{"project":7}}}')""", ".project"),
    "error": ("""print('{"error":"no database"}')""", "no database"),
    "dies": ("sys.exit('out of cheese')", "out of cheese"),
    "killed": ("os.kill(os.getpid(), 9)", "ended by a signal"),
    "hangs": ("time.sleep(300)", "no reply in 2 s"),
    "drips": ("while True: os.write(1, b' '); time.sleep(0.1)", "no reply in 2 s"),
    "floods-stderr": ("while True: os.write(2, b'x' * 9999)", "no reply in 2 s"),
    "floods-stdout": ("while True: os.write(1, b'x' * 99999)", "no line end"),
}


def command_for(folder, body):
    (folder / "engine.py").write_text(PREAMBLE + body)
    return f"exec {shlex.quote(sys.executable)} -S engine.py"


def survivors(folder):
    pids = ",".join((folder / "pids").read_text().split())
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, check=False)
    return [state for state in states.stdout.split() if not state.startswith(b"Z")]


@pytest.mark.parametrize("name", UNRULY)
def test_a_broken_engine_is_exit_2_with_the_last_command(name, tmp_path):
    body, message = UNRULY[name]
    command = command_for(tmp_path, body)
    report = suite(command, tmp_path, timeout=2 if "no reply" in message else 60).conform()
    shown = unstyle(full(report))
    assert (report.exit_code, message in shown) == (2, True)
    assert 'last command: {"op":"submit"' in shown
    assert "\x1b" not in shown and len(shown) < 5_000
    assert survivors(tmp_path) == []


def test_an_engine_that_accepts_all_and_does_nothing_fails(tmp_path):
    command = command_for(tmp_path, "while True: print(OK, flush=True); input()")
    findings = suite(command, tmp_path, steps=2).conform().findings
    assert "no plan was added" in [each.notes["happened"] for each in findings]
    assert survivors(tmp_path) == []


def test_ending_plangate_ends_the_engine(tmp_path):
    command = command_for(tmp_path, "open('ready', 'w'); time.sleep(300)")
    with subprocess.Popen([PLANGATE, "conform", "--command", command], cwd=tmp_path) as process:
        while not (tmp_path / "ready").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, survivors(tmp_path)) == (130, [])


@pytest.mark.parametrize(
    ("hello", "message"),
    [
        ({"protocol": 2, "capabilities": ["lifecycle"]}, "speaks protocol 2"),
        ({"protocol": 1, "capabilities": []}, "must declare the capability 'lifecycle'"),
        ({"protocol": 1, "capabilities": ["lifecycle", "auto_replan"]}, "mean 'auto-replan'"),
        ({"protocol": 1, "capabilities": ["lifecycle", "regresion"]}, "mean 'regression'"),
    ],
)
def test_a_wrong_hello_is_explained(hello, message, tmp_path):
    report = suite(f"echo '{json.dumps(hello)}'", tmp_path).conform()
    assert (report.exit_code, message in report.unchecked[0]) == (2, True)


@pytest.mark.parametrize(
    "body", ["print('x' * 175, URL, 'y' * 99)", "sys.exit(URL + ' ' + 'y' * 1975)"]
)
def test_output_is_not_cut_so_that_half_a_url_keeps_its_password(body, tmp_path):
    command = command_for(tmp_path, f"URL = 'pg://app:Hunter2pw-and-more@db/t'\n{body}")
    assert "Hunter2pw" not in full(suite(command, tmp_path).conform())


@pytest.mark.parametrize(
    ("body", "code"), [("print('x' * 99); return super().state()", 0), ("os._exit(0)", 2)]
)
def test_an_adapter_may_print_but_cannot_exit_its_way_to_a_pass(body, code, tmp_path):
    (tmp_path / "mine.py").write_text(
        f"import os, engines.base\nclass A(engines.base.Engine):\n  def state(self): {body}\n"
    )
    done = plangate("conform", "--engine", "mine:A", "--steps", 300, cwd=tmp_path)
    assert (done.returncode, "xxx" in done.stdout) == (code, False)


def test_the_template_says_what_to_implement_next(tmp_path):
    assert plangate("init", "--adapter", cwd=tmp_path).returncode == 0
    done = plangate("conform", "--engine", "adapter:Adapter", cwd=tmp_path)
    assert done.returncode == 2
    assert "implement Adapter.submit(self, initiative, criteria, items) next" in done.stdout


class Sleeps(Engine):
    def cancel(self, initiative):
        time.sleep(300)


class Awaits(Engine):
    async def cancel(self, initiative):
        await asyncio.Event().wait()


class Forgets(Engine):
    def cancel(self, initiative):
        super().cancel(initiative)


class Raises(Engine):
    def cancel(self, initiative):
        raise KeyError("oops")


@pytest.mark.parametrize(
    ("adapter", "message"),
    [
        (Sleeps, "no reply in 1 s"),
        (Awaits, "no reply in 1 s"),
        (Forgets, "cancel() returned None"),
        (Raises, "KeyError: 'oops'"),
    ],
)
def test_an_adapter_in_this_process_is_held_to_the_same(adapter, message, tmp_path):
    handler = signal.getsignal(signal.SIGALRM)
    report = suite(adapter, tmp_path, timeout=1).conform()
    assert report.exit_code == 2
    assert message in report.unchecked[0] and '"op":"cancel"' in report.unchecked[0]
    assert signal.getsignal(signal.SIGALRM) == handler


def test_the_trace_to_an_exception_is_reduced(tmp_path):
    suite(Raises, tmp_path).conform()
    (name,) = os.listdir(tmp_path / ".plangate/traces")
    commands = json.loads((tmp_path / ".plangate/traces" / name).read_text())["commands"]
    assert [command["op"] for command in commands] == ["reset", "submit", "cancel"]
