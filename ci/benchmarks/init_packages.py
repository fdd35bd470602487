"""What `plangate init` proposes for published packages, and its CPU time beside ast.parse.

Exits 1 if a main machine is not first, or a run takes over 6 times ast.parse plus start-up.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from published import source_of

# Model-labelled: the end of the dotted name of each package's main machine.
MAIN = {
    "a2a-sdk==1.4.1": "a2a_pb2.TaskState",
    "pulpcore==3.123.1": "TASK_STATES",
    "mlflow-skinny==3.19.0": "entities.run_status.RunStatus",
    "nautobot==3.3.0": "JobResultStatusChoices",
    "agno==3.1.10": "run.base.RunStatus",
    "prefect==3.9.9": "StateType",
    "dagster==1.13.35": "DagsterRunStatus",
    "dbos==1.14.0": "WorkflowStatusString",
    "optuna==5.1.0": "TrialState",
    "procrastinate==3.10.0": "jobs.Status",
    "django-tasks-db==0.13.0": "TaskResultStatus",
    "litellm==1.115.1": "",  # it has none, and is here for its size
}
PARSE = """
import ast, contextlib, pathlib
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError):
        ast.parse(path.read_bytes())
"""
INIT = [Path(sys.executable).with_name("plangate"), "init", "--dry-run"]


def measure(command, folder):
    """The output, CPU seconds and peak megabytes."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, env=environment, **streams)
    output = process.stdout.read().decode()
    usage = os.wait4(process.pid, 0)[2]
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as empty:
        start_up = min(measure(INIT, empty)[1] for _ in range(3))
    print("| Package | First machine on | Column | On | CPU seconds | Times ast.parse | Peak MB |")
    print("|---|---|---|--:|--:|--:|--:|")
    is_good = True
    for package, expected in MAIN.items():
        folder = source_of(package)
        (folder / "pyproject.toml").touch()  # or init would take a repository above for the root
        parse = measure([sys.executable, "-c", PARSE], folder)[1]
        output, seconds, megabytes = measure(INIT, folder)
        machines = tomllib.loads(output).get("tool", {}).get("plangate", {}).get("machines", {})
        first = next(iter(machines.values()), {})
        states, ratio = str(first.get("states", "none")), max(seconds - start_up, 0) / parse
        is_good &= bool(output) and states.endswith(expected) and ratio <= 6
        cells = [package.replace("==", " "), states, first.get("column", ""), len(machines)]
        cells += [f"{seconds:.1f}", f"{ratio:.1f}", f"{megabytes:.0f}"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print(f"\nThe ratio leaves out a start-up of {start_up:.2f} seconds.")
    return int(not is_good)


if __name__ == "__main__":
    sys.exit(main())
