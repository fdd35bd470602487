"""Every kind of states is read, and ties mentions of its done state to it."""

import pytest
from lint_projects import found, lint, marked, write

KINDS = {
    "an int enum": (
        "app.S",
        """
from enum import IntEnum
class S(IntEnum):
    NEW = 1
    DONE = 7
def run(job, db):
    job.status = S.DONE  #!
    job.status = S(7)  #!
    job.status = S(1)
    db.execute("UPDATE jobs SET status = 7 WHERE id = 1")  #!
    db.execute("UPDATE jobs SET status = 1 WHERE id = 7")
""",
    ),
    "an enum with its own auto": (
        "app.S",
        """
import enum
class Named(str, enum.Enum):
    def _generate_next_value_(name, *_):
        return name.title()
class S(Named):
    NEW = enum.auto()
    DONE = enum.auto()
def run(job):
    job.status = S("Done")  #!
""",
    ),
    "a functional enum": (
        "app.S",
        """
from enum import Enum
S = Enum("S", {"NEW": "n", "DONE": "d"})
def run(job):
    job.status = S.DONE  #!
""",
    ),
    "nested django choices": (
        "app.Job.Status",
        """
from django.db import models
from django.utils.translation import gettext_lazy as _
class Job(models.Model):
    class Status(models.TextChoices):
        NEW = "n", _("New")
        DONE = "d", _("Done")
    status = models.CharField(choices=Status.choices, default=Status.NEW)
    def close(self):
        self.status = self.Status.DONE  #!
        self.status = "d"  #!
def run(job):
    job.status = job.Status.DONE  #!
    Job.objects.filter(status=Job.Status.DONE)
""",
    ),
    "choices of constants, as in django-oscar": (
        "app.Job.CHOICES",
        """
from django.db import models
class Job(models.Model):
    NEW, DONE = ("New", "Done")
    CHOICES = ((NEW, "a"), (DONE, "b"))
    status = models.CharField(choices=CHOICES, default=NEW)
    def close(self):
        self.status = self.DONE  #!
        self.status = "Done"  #!
def run(job):
    job.status = job.DONE  #!
""",
    ),
    "a class of constants": (
        "app.S",
        """
class S:
    NEW = "new"
    DONE = "done"
    CHOICES = [(NEW, "New"), (DONE, "Done")]
def run(job):
    job.status = S.DONE  #!
""",
    ),
    "a module of constants": (
        "app",
        """
NEW = "new"
DONE = "done"
def run(job):
    job.status = DONE  #!
""",
    ),
    "a Literal": (
        "app.S",
        """
from typing import Literal, TypeAlias, TypedDict
S: TypeAlias = Literal["NEW"] | Literal["DONE"]
Advice = dict[str, S]
class Run(TypedDict):
    status: S
class Job:
    status: S
    def move(self, to: "S"):
        self.status = to
def advise() -> Advice:
    return {"x": "DONE"}
def run(job: Job, state: Run, other):
    job.status = "DONE"  #!
    job.move("DONE")  #!
    state["status"] = "DONE"  #!
    other.status = "DONE"
    for key, to in advise().items():
        other.status = to  #!
    return job.status == "DONE"
""",
    ),
    "a Literal on a field": (
        "app.Job.status",
        """
from typing import Literal
class Job:
    status: Literal["NEW", "DONE"] = "NEW"
def run(job: Job):
    job.status = "DONE"  #!
""",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_writes_are_found(tmp_path, kind):
    states, code = KINDS[kind]
    config = f"""[tool.plangate.machines.job]
        states = "{states}"
        done = "DONE"
        column = "jobs.status"
        writers = []"""
    report = lint(write(tmp_path, {"app.py": code, "pyproject.toml": config}))
    assert report.result.machines["job"].states == ["NEW", "DONE"]
    assert found(report) == marked({"app.py": code})
