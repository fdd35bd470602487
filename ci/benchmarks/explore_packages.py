"""Real faults in published job systems: does `explore` find each, and does it replay?

The runs are `--quick`, which is the first part of a default run and has the same 60 seconds.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from published import ROOT, environment_with

HARNESSES = Path(__file__).with_name("explored")
REQUIREMENTS = {
    "rq": ("rq==3.1.0", "frontrun==0.7.0"),
    "a2a": ("a2a-sdk==1.4.1", "frontrun==0.7.0"),
    "optuna": ("optuna==5.1.0", "psycopg2-binary"),
    "procrastinate": ("procrastinate==3.10.0", "psycopg-binary"),
    "dagster": ("dagster==1.13.35",),
    "saq": ("saq[redis]==0.26.4",),
    "django": ("django-tasks-db==0.13.0", "django-tasks==0.12.0"),
}
# Each fault is a rule, and words of its finding.
SYSTEMS = [
    (
        "rq",
        "harness:Jobs",
        [("terminal-has-exit", "CANCELED -> STARTED"), ("terminal-has-exit", "FINISHED -> FAILED")],
    ),
    (
        "a2a",
        "harness:Tasks",
        [("terminal-has-exit", "COMPLETED -> CANCELED"), ("effect-repeated", "work")],
    ),
    ("dagster", "on_dagster:Runs", [("terminal-has-exit", "CANCELED -> SUCCESS")]),
    (
        "optuna",
        "harness:Trials",
        [
            ("action-raised", "Should not reach"),
            ("no-exit", "left RUNNING"),
            ("effect-repeated", "trial 0"),
        ],
    ),
    (
        "optuna",
        "optuna_on_postgres:Trials",
        [("no-exit", "left RUNNING"), ("effect-repeated", "trial 0")],
    ),
    ("procrastinate", "harness:Jobs", [("action-raised", "UniqueViolation")]),
    (
        "saq",
        "on_saq:Jobs",
        [("terminal-has-exit", "COMPLETE -> QUEUED"), ("terminal-has-exit", "COMPLETE -> ACTIVE")],
    ),
    (
        "django",
        "on_django_tasks:Tasks",
        [("no-exit", "left RUNNING")],
    ),
]


@contextmanager
def workplace(package):
    """Gives a function that runs one of the package's programs beside its harnesses, for JSON."""
    programs = environment_with(*REQUIREMENTS[package])
    with tempfile.TemporaryDirectory() as folder:
        examples = ROOT / "examples"
        for file in (
            *HARNESSES.glob("*.py"),
            *examples.glob("*/private_*.py"),
            *examples.glob(f"{package}/*.py"),
        ):
            shutil.copy(file, folder)

        def run(program, *arguments):
            environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
            done = subprocess.run(
                [programs / program, *arguments],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
            if not done.stdout:
                raise RuntimeError(done.stderr[-2_000:])
            return json.loads(done.stdout)

        yield run


@contextmanager
def every_core_busy():
    with ExitStack() as stack:
        for _ in range(os.cpu_count()):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(spinner.kill)
        yield


def rows(package, harness, faults):
    with workplace(package) as run:
        began = time.monotonic()
        report = run("plangate", "explore", harness, "--quick", "--output-format=json")
        seconds, findings = time.monotonic() - began, report["findings"]
        traces = [finding["notes"]["replay"].split()[-1] for finding in findings]
        with every_core_busy():
            replays = run("python", "measure.py", "replays", harness, *traces)
    system = f"{REQUIREMENTS[package][0]} on {report['databases'][0]}"
    effort = f"{report['executions']} in {seconds:.0f} s"
    for rule, words in faults:
        found = any(it["rule"] == rule and words in json.dumps(it) for it in findings)
        outcome = "found" if found else "not found"
        yield system, f"`{rule}`: {words}", outcome, effort, len(findings), min(replays, default="")


if __name__ == "__main__":
    print("| System | Fault | Outcome | Executions | All findings | Replays of 20, under load |")
    print("|---|---|---|--:|--:|--:|")
    for system in SYSTEMS:
        if system[0] in sys.argv[1:] or not sys.argv[1:]:
            for row in rows(*system):
                print("|", " | ".join(map(str, row)), "|", flush=True)
