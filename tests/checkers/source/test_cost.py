"""The search for writes takes steps in proportion to the code, and still finds them."""

import pytest
from lint_projects import found, lint, marked, write

from plangate.checkers.source.writes import visits
from plangate.checkers.source.writes.worklist import Worklist

CONFIG = """
[tool.plangate.machines.job]
states = "app.Status"
done = "success"
writers = []
"""
HEAD = """
from typing import Literal
Status = Literal["pending", "success"]
class Job:
    status: Status
"""
# It is found only after more steps than any allowance here.
FAR_WRITE = (
    "".join(f"def hand{n}(job, **fields): hand{n + 1}(job, **fields)\n" for n in range(40))
    + "def hand40(job: Job, **fields): job.status = fields['status']\n"
    + "def close(job): hand0(job, status='success')  #!\n"
    + "def shut(job): hand0(job, state='success', status='success')  #!\n"
)


def nested_in_itself(size):
    lines = (f"def keep{n}(): SESSION['part{n}'] = SESSION\n" for n in range(size))
    return "SESSION = {'success': True}\n" + "".join(lines)


def filled_and_read_by_many(size):
    return "CACHE = {}\n" + "".join(
        f"def put{n}(word): CACHE['key{n}'] = word\n"
        f"def get{n}(): put{n}('success'); return len(CACHE)\n"
        for n in range(size)
    )


def defaults_for_one_helper(size):
    helper = "def show(word):\n" + "    print(word)\n" * size
    return helper + "".join(f"def f{n}(r): show(r.get('a', 'success'))\n" for n in range(size))


@pytest.mark.parametrize(
    "shape", [nested_in_itself, filled_and_read_by_many, defaults_for_one_helper]
)
def test_twice_the_code_takes_about_twice_the_steps(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(visits, "EXACT_VISITS", 0)
    monkeypatch.setattr(visits, "EXACT_VISITS_PER_START", 5)
    steps, admit = [], Worklist.admit

    def counted(*given):
        steps[-1] += 1
        assert steps[-1] < 100_000
        return admit(*given)

    monkeypatch.setattr(Worklist, "admit", counted)
    for size in (60, 120):
        steps.append(0)
        files = {"app.py": HEAD + shape(size) + FAR_WRITE}
        assert found(lint(write(tmp_path, {"pyproject.toml": CONFIG, **files}))) == marked(files)
    assert steps[1] < 2.3 * steps[0]


def test_each_default_that_leads_to_one_write_is_reported(tmp_path):
    code = HEAD + (
        "def store(job: Job, word): job.status = word\n"
        "def idle(reply): print(reply.get('status', 'success'))\n"
        "def one(job, reply): store(job, reply.get('status', 'success'))  #!, fallback-done\n"
        "def rest(reply): print(reply.get('status', 'success'))\n"
        "def two(job, reply, other):\n"
        "    word = reply.get('status', 'success')  #! fallback-done\n"
        "    if other: word = other.get('status', 'success')  #! fallback-done\n"
        "    store(job, word)  #!\n"
    )
    report = lint(write(tmp_path, {"pyproject.toml": CONFIG, "app.py": code}))
    assert found(report) == marked({"app.py": code})
