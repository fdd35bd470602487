"""Builds small projects, and watches them."""

import json
import re
import shutil
import sys
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner
from shop import write

from plangate.cli.main import main

CASES = Path(__file__).parents[1] / "watch" / "cases"
STATES = """
states = ["PENDING", "RUNNING", "SUCCESS", "ERROR", "CANCELLED"]
done = "SUCCESS"
terminal = ["SUCCESS", "ERROR", "CANCELLED"]
"""
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def configuration(**more_keys_by_table):
    """A machine for each table."""
    return '[tool.plangate]\nsource = ["app"]\n' + "".join(
        f'[tool.plangate.machines.{table}]{STATES}column = "{table}.status"\n{more}\n'
        for table, more in more_keys_by_table.items()
    )


def project(folder, files, **tables):
    write(folder, {"pyproject.toml": configuration(**tables), "app/__init__.py": "", **files})
    return folder


def case(name, folder, **tables):
    shutil.copytree(CASES / name, folder, dirs_exist_ok=True)
    return project(folder, {}, **tables)


def plangate(folder, *arguments, env=None):
    """In this process, which saves a second."""
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **(env or {})}
    with chdir(folder):
        return CliRunner().invoke(main, [*map(str, arguments)], env=env)


def watch(folder, *command, env=None):
    """The exit code and the report."""
    done = plangate(folder, "watch", "--output-format=json", "--", *command, env=env)
    assert done.stdout, done.stderr
    return done.exit_code, json.loads(done.stdout)


def told(site):
    return ", ".join(site["guards"]) if site["result"] == "guarded" else site["result"]


def assert_as_marked(folder, report):
    """A line that sends a write is marked `# due: VERDICT`, and one with a finding `# RULE`."""
    marked = {
        (str(path.relative_to(folder)), number): found.groups()
        for path in folder.glob("app/**/*.py")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (found := re.search(r"# due: ([^;]*)(?:; (.*))?", line))
    }
    assert report["unchecked"] == [], report["unchecked"]
    sites = {(site["path"], site["line"]): told(site) for site in report["writes"]}
    verdicts = {place: verdict for place, (verdict, _) in marked.items() if verdict != "-"}
    verdicts |= {at: each for at, each in sites.items() if each in verdicts.get(at, "").split("|")}
    assert sites == verdicts, sorted(sites.items() ^ verdicts.items())
    due = {(*place, rule) for place, (_, rule) in marked.items() if rule}
    due |= {(*at, "unguarded-write") for at in sites if sites[at] in ("unguarded", "doubtful")}
    found = [(each["path"], each["line"], each["rule"]) for each in report["findings"]]
    assert sorted(found) == sorted(due), due.symmetric_difference(found)
