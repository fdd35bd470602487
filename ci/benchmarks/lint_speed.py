"""CPU time and memory of `plangate lint` on Prefect, beside ast.parse, ast-grep and Semgrep.

Usage: lint_speed.py PREFECT   (the folder of the `prefect` package; peers are taken from PATH)

Exits 1 if a cold run costs over 3 times ast.parse, a warm one over 0.5, memory passes 300 MB, or
ten times the files cost more than ten times as much.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 5
CONFIG = """
[tool.plangate.machines.client]
states = "prefect.client.schemas.objects.StateType"
done = "COMPLETED"
writers = []

[tool.plangate.machines.server]
states = "prefect.server.schemas.states.StateType"
done = "COMPLETED"
writers = []
"""
SEMGREP_RULE = """
rules:
  - id: sole-writer
    mode: taint
    languages: [python]
    severity: ERROR
    message: writes the done state
    pattern-sources: [{pattern: StateType.COMPLETED}]
    pattern-sinks: [{pattern: "$F(..., type=$X, ...)"}, {pattern: "$A.$B = $X"}]
"""
PARSE = """
import ast, pathlib
for path in pathlib.Path("prefect").rglob("*.py"):
    ast.parse(path.read_bytes())
"""
PLANGATE = str(Path(sys.executable).with_name("plangate"))
SEMGREP = "semgrep scan --config rule.yaml --metrics off --disable-version-check --jobs 1 prefect"
COMMANDS = {
    "ast.parse of every file": [sys.executable, "-c", PARSE],
    "plangate, cold": [PLANGATE, "lint"],
    "plangate, warm": [PLANGATE, "lint"],
    "ast-grep": ["ast-grep", "run", "-l", "py", "-p", "StateType.COMPLETED", "prefect"],
    "Semgrep": SEMGREP.split(),
}


def measure(name, folder):
    """CPU seconds and peak megabytes, children included."""
    if "cold" in name:
        shutil.rmtree(folder / ".plangate", ignore_errors=True)
    # Installed packages have their bytecode, so a checkout may write its own.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(COMMANDS[name], cwd=folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != int("plangate" in name):
        sys.exit(f"{name} ended with {os.waitstatus_to_exitcode(status)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(prefect):
    only_python = shutil.ignore_patterns("*.js", "*.map", "*.css", "*.pyc")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copytree(prefect, folder / "prefect", ignore=only_python)
        (folder / "pyproject.toml").write_text(CONFIG)
        (folder / "rule.yaml").write_text(SEMGREP_RULE)
        runs = {name: [] for name, command in COMMANDS.items() if shutil.which(command[0])}
        for turn in range(RUNS):  # in turns, so that a busy spell slows all alike
            for name in runs:
                runs[name] += [measure(name, folder)] if name != "Semgrep" or not turn else []
        for copy in range(9):  # they import the first copy's states, so mentions grow too
            shutil.copytree(folder / "prefect", folder / f"copy{copy}")
        runs["plangate, cold, 10 times the files"] = [measure("plangate, cold", folder)]
    best = {name: min(each) for name, each in runs.items()}
    parse, cold, warm = (best[name] for name in list(COMMANDS)[:3])
    print("| Tool | CPU seconds | Times ast.parse | Peak MB |\n|---|---|---|---|")
    for name, (seconds, megabytes) in best.items():
        print(f"| {name} | {seconds:.2f} | {seconds / parse[0]:.2f} | {megabytes:.0f} |")
    for name in COMMANDS.keys() - runs.keys():
        print(f"| {name} | not on PATH | | |")
    tenfold = best["plangate, cold, 10 times the files"]
    is_quick = cold[0] <= 3 * parse[0] and warm[0] <= 0.5 * parse[0]
    return int(not (is_quick and cold[1] < 300 and tenfold[0] <= 10 * cold[0]))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
