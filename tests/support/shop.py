"""A small project with one status machine, as a user of the gate has."""

from programs import run

ENUMS = """\
from enum import Enum


class PlanStatus(Enum):
    EXECUTING = "executing"
    EVALUATING = "evaluating"
    COMPLETED = "completed"


TRANSITIONS = {
    PlanStatus.EXECUTING: {PlanStatus.EVALUATING},
    PlanStatus.EVALUATING: {PlanStatus.COMPLETED},
    PlanStatus.COMPLETED: set(),
}
"""
WRITER = """\
from shop.enums import PlanStatus


def finish(plan):
    plan.status = PlanStatus.COMPLETED
"""
CONFIG = """\
[tool.plangate.machines.plan]
states = "shop.enums.PlanStatus"
transitions = "shop.enums.TRANSITIONS"
done = "COMPLETED"
done-from = "EVALUATING"
writers = ["shop.evaluate"]
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def shop(folder, config=CONFIG):
    sources = {"shop/__init__.py": "", "shop/enums.py": ENUMS, "shop/evaluate.py": WRITER}
    return write(folder, sources | {"pyproject.toml": config})


def git(folder, *arguments):
    return run("git", "-c", "user.name=test", "-c", "user.email=", *arguments, cwd=folder)


def commit(folder, files=None):
    write(folder, files or {})
    git(folder, "add", "--all")
    assert git(folder, "commit", "--allow-empty", "-m", "work").returncode == 0
