"""Builds small projects over tests/checkers/source/cases/base, and lints them."""

import re
import shutil
import tomllib
from pathlib import Path

from plangate.cli.commands.lint import run_lint
from plangate.cli.config import load_config

CASES = Path(__file__).parent.parent / "checkers" / "source" / "cases"
PRELUDE = """\
from app.enums import PlanStatus, TaskStatus
from app.models import Plan, Task
from app.store import count_by_status, db, list_plans, save, sync_status
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def over_base(root, files):
    shutil.copytree(CASES / "base", root, dirs_exist_ok=True)
    return write(root, files)


def lint(root, *, use_cache=False):
    return run_lint(load_config(root / "pyproject.toml"), use_cache=use_cache)


def rules(report):
    return {finding.rule for finding in report.findings}


def snippets(name):
    """The cases of a file in which `=== name` starts each."""
    _, *parts = re.split(r"(?m)^=== (.+)\n", (CASES / name).read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def lay_out(root, snippet):
    """Code goes to app.admin, or after `--- x.py` to that module.

    After `--- plan` come keys that replace those of the plan machine, and after `--- toml`, tables.
    """
    first, *rest = re.split(r"(?m)^--- (.+)\n", snippet)
    parts = dict(zip(rest[::2], rest[1::2], strict=True))
    config = (CASES / "base" / "pyproject.toml").read_text(encoding="utf-8")
    keys = parts.pop("plan", "")
    for key in tomllib.loads(keys):
        config = re.sub(rf"(?m)^{key} = .*\n", "", config, count=1)
    config = config.replace("machines.plan]\n", f"machines.plan]\n{keys}") + parts.pop("toml", "")
    files = {
        f"src/app/{name}": text for name, text in {"admin.py": PRELUDE + first, **parts}.items()
    }
    over_base(root, {"pyproject.toml": config, **files})
    return files


def marked(files):
    """The findings that `#! rule, rule` comments ask for. A bare `#!` is sole-writer."""
    return sorted(
        (path, number, rule.strip() or "sole-writer")
        for path, text in files.items()
        for number, line in enumerate(text.splitlines(), 1)
        if "#!" in line
        for rule in line.partition("#!")[2].split(",")
    )


def found(report):
    return sorted((finding.path, finding.line, finding.rule) for finding in report.findings)
