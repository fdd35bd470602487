"""Watches published packages' own tests, unedited, and sets the CPU time against a plain run's.

DBOS and Optuna have a configuration, and findings that are due. The others have what `init` writes.
The two runs share one core at the same time, so that a change in the machine's speed hits both.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from published import environment_with, sdist_of

PLANGATE = Path(sys.executable).with_name("plangate")
ADDED_FILES = {
    # DBOS 1.14.0 would listen on port 3001 of every interface.
    "no_admin_server.py": "from unittest.mock import Mock\nimport dbos._dbos\n"
    "dbos._dbos.AdminServer = Mock()",
    # Wagtail's migrations take longer than all the rest.
    "unmigrated.py": "from wagtail.test.settings import *\n"
    "DATABASES['default']['TEST']['MIGRATE'] = False",
}
DBOS = """
[tool.plangate]
source = ["dbos"]
[tool.plangate.machines.workflow]
states = "dbos._sys_db.WorkflowStatusString"
done = "SUCCESS"
terminal = ["SUCCESS", "ERROR", "CANCELLED"]
column = "workflow_status.status"
reopens = ["dbos._sys_db.SystemDatabase.{}"]
"""
OPTUNA = """
[tool.plangate]
source = ["optuna"]
[tool.plangate.machines.trial]
states = "optuna.trial._state.TrialState"
done = "COMPLETE"
terminal = ["COMPLETE", "PRUNED", "FAIL"]
interrupts = ["FAIL"]
column = "trials.state"
"""
PYTEST = "pytest -q --color=no"
FOR_DBOS = ("pytest", "pytest-mock", "pytest-asyncio", "pytest-order", "pytest-timeout")
FOR_DSTACK = (
    *("dstack[server]", "sentry-sdk<3", "pytest", "pytest-asyncio", "pytest-socket", "pytest-env"),
    *("pytest-unordered", "time-machine", "httpx", "testcontainers", "requests-mock"),
)


class Package(NamedTuple):
    requirements: tuple[str, ...]
    tests: str
    configuration: str | None = None
    due: set[str] | None = None  # the functions with an error


PACKAGES = [
    Package(
        ("dbos==1.14.0", *FOR_DBOS, "flask", "opentelemetry-sdk==1.37.0"),
        f"{PYTEST} -p no_admin_server tests/test_workflow_management.py -k cancel",
        DBOS.format("resume_workflow"),
        {"update_workflow_outcome", "cancel_workflow"},
    ),
    Package(
        ("dbos==3.9.0", *FOR_DBOS, "opentelemetry-sdk"),
        f"{PYTEST} tests/test_workflow_management.py -k cancel",
        DBOS.format("resume_workflows"),
        set(),
    ),
    Package(
        ("optuna==5.1.0", "pytest", "fakeredis[lua]"),
        f"{PYTEST} tests/storages_tests/test_storages.py tests/trial_tests/test_trial.py -k sqlite",
        OPTUNA,
        set(),
    ),
    Package(
        ("wagtail==8.1.1", "jinja2", "freezegun", "factory-boy"),
        "django test --settings unmigrated wagtail.tests.test_workflow"
        " wagtail.tests.test_page_model wagtail.tests.test_page_queryset",
    ),
    Package(
        ("dstack==0.22.5", *FOR_DSTACK),
        f"{PYTEST} src/tests/_internal/server/background/pipeline_tasks",
    ),
]


def timed(command, folder):
    """What it printed, and the CPU seconds of it and its children."""
    own = {"DBOS_DATABASE": "SQLITE", "PYTHONPATH": "src", "HOME": str(folder / "home")}
    own |= {"OTEL_SDK_DISABLED": "true", "PYTHONDONTWRITEBYTECODE": ""}
    environment = os.environ | own | {"TMPDIR": "/dev/shm"}  # or SQLite mostly waits for the disk
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        done = subprocess.CompletedProcess(command, child.returncode, out.read(), err.read())
    return done, used.ru_utime + used.ru_stime


def outcomes(done):
    counts = r"\d+ (?:passed|failed)\b(?=.* in [\d.]+s)|(?<=^Ran )\d+ tests|^OK\b|^FAILED \(.*"
    return ", ".join(re.findall(counts, done.stdout + done.stderr, re.MULTILINE))


def measure(package, folder):
    shutil.copytree(sdist_of(package.requirements[0]), folder)
    for name, text in ADDED_FILES.items():
        (folder / name).write_text(text)
    if package.configuration:
        with (folder / "pyproject.toml").open("a") as file:
            file.write(package.configuration)
    else:
        timed([PLANGATE, "init"], folder)
    python = environment_with(*package.requirements, plangate=False) / "python"
    tests = [python, "-m", *shlex.split(package.tests)]
    timed([*tests, "--collect-only" if "pytest" in tests else "-k=none"], folder)  # compiles them
    _, fixed = timed([PLANGATE, "watch", "--", python, "-c", "pass"], folder)
    shutil.rmtree(folder / ".plangate", ignore_errors=True)
    copy = shutil.copytree(folder, folder.with_suffix(".plain"))
    commands = (tests, [PLANGATE, "watch", "--output-format=json", "--", *tests])
    with ThreadPoolExecutor() as pool:
        (plain, plain_seconds), (watched, seconds) = pool.map(timed, commands, (copy, folder))
    report = json.loads(watched.stdout)
    errors = [each for each in report["findings"] if each["severity"] == "error"]
    found = {each["message"].split()[1].rpartition(".")[2] for each in errors}
    is_same = outcomes(plain) == outcomes(watched) != ""  # some fail for want of a program or data
    cells = [
        package.requirements[0].replace("==", " "),
        outcomes(plain) + ("" if is_same else f"; watched: {outcomes(watched)}"),
        len(report["writes"]),
        f"{len(errors)}: {', '.join(sorted(found))}" if errors else 0,
        len(report["findings"]) - len(errors),
        watched.returncode,
        f"{seconds:.1f} / {plain_seconds:.1f} = {seconds / plain_seconds:.2f}",
        f"{fixed:.1f}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return is_same and package.due in (None, found)


if __name__ == "__main__":
    head = "Package | Tests | Write sites | Errors | Warnings | Exit | CPU s, watched / plain"
    print(f"| {head} | Of it, fixed |\n|---|---|--:|---|--:|--:|--:|--:|")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        results = [measure(each, Path(scratch, str(n))) for n, each in enumerate(PACKAGES)]
    sys.exit(not all(results))
