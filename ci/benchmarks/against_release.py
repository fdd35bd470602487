"""The CPU time of lint, conform and audit, as ratios to those of an earlier revision.

Both are installed alike, in temporary environments, and take turns on the same inputs.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from audit_speed import generate
from published import ROOT, source_of
from uv import find_uv_bin

PREFECT = "prefect==3.9.9"
MACHINE = """
[tool.plangate.machines.client]
states = "prefect.client.schemas.objects.StateType"
done = "COMPLETED"
writers = []
"""
JOBS = {
    "`lint` on Prefect, cold": "lint",
    "`conform` on the reference engine": "conform --engine reference --steps 12000",
    "`conform` on the reference executor": "conform --engine reference-executor",
    "`audit` of 100,000 rows in SQLite": "audit ledger.db",
}


def installed(source, folder):
    """The path of a plangate built from this source."""
    uv = [find_uv_bin(), "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    install = ["pip", "install", "--compile-bytecode", "--python", folder / "bin/python"]
    subprocess.run([*uv, *install, "--reinstall-package", "plangate", source], check=True)
    return folder / "bin/plangate"


def checked_out(revision, folder):
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", revision], cwd=folder, check=True)
    return folder


def cpu_seconds(argv, folder):
    """Of the command and its children, with no cache from an earlier run."""
    shutil.rmtree(folder / ".plangate", ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1):
        sys.exit(f"{argv} could not check:\n{done.stdout}{done.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def lay_inputs(folder):
    not_python = shutil.ignore_patterns("*.js", "*.map", "*.css", "*.pyc")
    shutil.copytree(source_of(PREFECT) / "prefect", folder / "prefect", ignore=not_python)
    (folder / "pyproject.toml").write_text(MACHINE)
    generate(folder / "ledger.db", 100_000, whole_minutes=False)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default="bdc5805")
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        then = installed(checked_out(options.revision, folder / "source"), folder / "then")
        now = installed(ROOT, folder / "now")
        inputs = lay_inputs(folder / "inputs")
        print(f"| Job | {options.revision}, CPU s | Now, CPU s | Ratio |\n|---|--:|--:|--:|")
        for job, arguments in JOBS.items():
            turns = [
                [cpu_seconds([program, *arguments.split()], inputs) for program in (then, now)]
                for _ in range(options.repeats)
            ]
            old, new = map(min, zip(*turns, strict=True))
            print(f"| {job} | {old:.1f} | {new:.1f} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    main()
