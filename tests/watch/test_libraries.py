"""Each driver and ORM, on a project whose lines say what is due."""

import json
import sys

import pytest
from watching import PYTEST, assert_as_marked, case, watch

from plangate.watch.recording import Recording


@pytest.fixture(params=["sqlite", "postgres"])
def env(request):
    return {"URL": request.getfixturevalue("postgres_url") if request.param == "postgres" else ""}


def finding_in(report, function):
    return next(each for each in report["findings"] if f".{function} " in each["message"])


def test_django(tmp_path, env):
    more = 'writers = ["app.allowed", "app.models.Job.succeed"]\nreopens = ["app.allowed.resume"]'
    folder = case("django", tmp_path, jobs=more, tasks="")
    settings = folder / "pyproject.toml"
    settings.write_text(settings.read_text().replace('source = ["app"]', 'source = ["."]'))
    code, report = watch(folder, sys.executable, "manage.py", "test", env=env)
    assert_as_marked(folder, report)
    assert code == 1
    stale = finding_in(report, "stale_save")
    assert (stale["from"], stale["to"]) == ("CANCELLED", "SUCCESS")
    assert [step["path"] for step in stale["flow"]] == ["app/models.py"]
    assert stale["notes"]["test"] == "app.tests.Jobs.test_each_function"
    assert (
        "Job.objects.filter(pk=...).exclude(status__in=['CANCELLED'])" in stale["notes"]["repair"]
    )


def test_sqlalchemy(tmp_path, env):
    folder = case("sqlalchemy", tmp_path, jobs='reopens = ["app.plain._requeue"]', runs="")
    _, report = watch(folder, *PYTEST, "suite.py", env=env)
    assert_as_marked(folder, report)
    notes = finding_in(report, "checks_and_commits")["notes"]
    assert notes["test"] == "suite.py::test_plain"
    assert "Job.status.not_in(['CANCELLED'])" in notes["repair"]


def test_drivers_and_that_no_other_value_is_kept(tmp_path, postgres_url, monkeypatch):
    kept, close = [], Recording.close

    def keeping(self):
        kept.extend(path.read_text() for path in self.folder.glob("*.jsonl"))
        close(self)

    monkeypatch.setattr(Recording, "close", keeping)
    folder = case("drivers", tmp_path, jobs="")
    _, report = watch(folder, sys.executable, "run.py", postgres_url)
    assert_as_marked(folder, report)
    assert kept and "s3cr3t" not in json.dumps([kept, report])
    statements = {site["statement"] for site in report["writes"]}
    assert (
        "update jobs set status = 'ERROR', note = ? where status in ('PENDING', 'RUNNING')"
        in statements
    )
