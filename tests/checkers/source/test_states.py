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
    "a namespace": (
        "app.S",
        """
from types import SimpleNamespace
S = SimpleNamespace(NEW="new", DONE="done")
def run(job):
    job.status = S.DONE  #!
    return job.status == S.DONE
""",
    ),
    "constants with a dependency's values": (
        "app.S",
        """
from broker import states
class S:
    NEW = "new"
    DONE = states.SUCCESS
    READY_STATES = states.READY_STATES
def run(job):
    job.status = S.DONE  #!
    job.status = states.SUCCESS  #!
    job.status = states.FAILURE
""",
    ),
    "a dependency's enum": (
        "broker.base.S",
        """
import broker, other
from broker.base import S as Result
def run(job):
    job.status = Result.NEW
    job.status = Result.DONE  #!
    job.status = broker.S.DONE  #!
    job.status = other.S.DONE
    return job.status in (Result.DONE, *Result.values)
""",
    ),
    "a dependency's module": (
        "broker.states",
        """
from broker.states import NEW, DONE
def run(job):
    job.status = NEW
    job.status = DONE  #!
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


def field(number, data):
    return bytes([number << 3 | 2, len(data)]) + data


ENUM = field(1, b"S") + field(2, field(1, b"NEW")) + field(2, field(1, b"DONE") + b"\x10\x07")
STUB = """
class S(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    NEW: _ClassVar[S]
    DONE: _ClassVar[S]
NEW: S
DONE: S
"""
PROTOBUF_USER = """
import job_pb2
from job_pb2 import {0}
def run(job):
    job.status = job_pb2.{1}S.DONE  #!
    job.status = {1}DONE  #!
    job.status = job_pb2.{1}NEW
"""


@pytest.mark.parametrize(
    ("owner", "descriptor", "stub"),
    [
        ("", field(5, ENUM), ""),
        ("Job.", field(4, field(1, b"Job") + field(4, ENUM)), ""),
        ("", b"...", STUB),
    ],
)
def test_a_protobuf_enum_is_read_from_its_descriptor_or_stub(tmp_path, owner, descriptor, stub):
    config = f"""[tool.plangate.machines.job]
        states = "job_pb2.{owner}S"
        done = "DONE"
        writers = []"""
    files = {
        "job_pb2.py": f"DESCRIPTOR = _pool.Default().AddSerializedFile({descriptor!r})",
        "job_pb2.pyi": stub,
        "app.py": PROTOBUF_USER.format(owner[:-1] or "DONE", owner),
    }
    assert found(lint(write(tmp_path, {**files, "pyproject.toml": config}))) == marked(files)


@pytest.mark.parametrize(("states", "done"), [("broker.S", "DONNE"), ("broker.T", "DONE")])
def test_a_dependency_s_state_that_the_project_never_names_is_no_pass(tmp_path, states, done):
    config = f"""[tool.plangate.machines.job]
        states = "{states}"
        done = "{done}"
        terminal = ["{done}"]
        writers = []"""
    code = "from broker import S\ndef run(job):\n    job.status = S.DONE\n"
    report = lint(write(tmp_path, {"app.py": code, "pyproject.toml": config}))
    assert [finding.rule for finding in report.findings] == ["unreadable"]
