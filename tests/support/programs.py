"""Runs plangate, and other programs, as a user does."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLANGATE = str(Path(sys.executable).with_name("plangate"))
ENV = os.environ | {
    "PYTHONPATH": str(Path(__file__).parent),
    "PYTEST_ADDOPTS": "-p no:langsmith_plugin -p no:anyio",  # slow to load, and not ours
}


def run(*argv, cwd):
    argv = [str(each) for each in argv]
    return subprocess.run(argv, cwd=cwd, env=ENV, capture_output=True, text=True, check=False)


def plangate(*arguments, cwd):
    return run(PLANGATE, *arguments, cwd=cwd)


def plangate_json(*arguments, cwd):
    """The exit code and the report."""
    done = plangate(*arguments, "--output-format", "json", cwd=cwd)
    return done.returncode, json.loads(done.stdout)


def missing(what):
    """Skip the test, but never in CI."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is missing")


def require(program):
    if not shutil.which(program):
        missing(program)


def tool_file(variable):
    """A third party's file, which .ci/run installs and names in this environment variable."""
    if not os.environ.get(variable):
        missing(f"${variable}")
    return Path(os.environ[variable])
