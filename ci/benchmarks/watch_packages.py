"""Watches published packages' own tests, unedited, and sets the CPU time against a plain run's."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from published import environment_with, sdist_of

PLANGATE = Path(sys.executable).with_name("plangate")
# DBOS 1.14.0 would listen on port 3001 of every interface.
NO_ADMIN_SERVER = """
from unittest.mock import Mock
import dbos._dbos
dbos._dbos.AdminServer = Mock()
"""
DBOS = """
source = ["dbos"]
[tool.plangate.machines.workflow]
states = "dbos._sys_db.WorkflowStatusString"
done = "SUCCESS"
terminal = ["SUCCESS", "ERROR", "CANCELLED"]
column = "workflow_status.status"
reopens = ["dbos._sys_db.SystemDatabase.{}"]
"""
OPTUNA = """
source = ["optuna"]
[tool.plangate.machines.trial]
states = "optuna.trial._state.TrialState"
done = "COMPLETE"
terminal = ["COMPLETE", "PRUNED", "FAIL"]
interrupts = ["FAIL"]
column = "trials.state"
"""
FOR_DBOS = ("pytest", "pytest-mock", "pytest-asyncio", "pytest-order", "pytest-timeout")


class Package(NamedTuple):
    requirements: tuple[str, ...]
    configuration: str
    tests: str
    due: set[str]  # the functions with a finding


PACKAGES = [
    Package(
        ("dbos==1.14.0", *FOR_DBOS, "flask", "opentelemetry-sdk==1.37.0"),
        DBOS.format("resume_workflow"),
        "-p no_admin_server tests/test_workflow_management.py",
        {"update_workflow_outcome", "cancel_workflow"},
    ),
    Package(
        ("dbos==3.9.0", *FOR_DBOS, "opentelemetry-sdk"),
        DBOS.format("resume_workflows"),
        "tests/test_workflow_management.py -k 'cancel or resume'",
        set(),
    ),
    Package(
        ("optuna==5.1.0", "pytest", "fakeredis[lua]"),
        OPTUNA,
        "tests/storages_tests/test_storages.py -k 'sqlite and (state or trial_values or create)'",
        set(),
    ),
]


def timed(command, folder):
    """What it printed, and the CPU seconds of it and its children."""
    environment = os.environ | {"DBOS_DATABASE": "SQLITE", "OTEL_SDK_DISABLED": "true"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def outcomes(output):
    return ", ".join(re.findall(r"\d+ (?:passed|failed|errors?)\b", output.splitlines()[-1]))


def measure(package, folder):
    shutil.copytree(sdist_of(package.requirements[0]), folder)
    (folder / "no_admin_server.py").write_text(NO_ADMIN_SERVER)
    (folder / "watch.toml").write_text(f"[tool.plangate]{package.configuration}")
    python = environment_with(*package.requirements, plangate=False) / "python"
    tests = [python, "-m", "pytest", "-q", "--color=no", *shlex.split(package.tests)]
    subprocess.run(
        [*tests, "--collect-only"], cwd=folder, capture_output=True, check=True
    )  # compiles them
    plain, plain_seconds = timed(tests, folder)
    watch = [PLANGATE, "watch", "--config=watch.toml", "--output-format=json", "--"]
    watched, seconds = timed([*watch, *tests], folder)
    report = json.loads(watched.stdout)
    sites = {(each["path"], each["line"]): each["function"] for each in report["writes"]}
    errors = [each for each in report["findings"] if each["severity"] == "error"]
    found = {sites[each["path"], each["line"]].rpartition(".")[2] for each in errors}
    is_same = outcomes(plain.stdout) == outcomes(watched.stderr)
    cells = [
        package.requirements[0].replace("==", " "),
        outcomes(plain.stdout) + ("" if is_same else f"; watched: {outcomes(watched.stderr)}"),
        len(sites),
        ", ".join(sorted(found)) or "none",
        len(report["findings"]) - len(errors),
        "yes" if found == package.due and not report["unchecked"] else "NO",
        f"{seconds / plain_seconds:.2f} ({plain_seconds:.0f} s)",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return found == package.due and is_same


if __name__ == "__main__":
    print("| Package | Tests | Write sites | Errors | Warnings | As due | CPU, watched to plain |")
    print("|---|---|--:|---|--:|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(each, Path(scratch, str(n))) for n, each in enumerate(PACKAGES)]
    sys.exit(not all(results))
