"""`plangate watch` and `pytest --plangate-watch`, as a user meets them."""

import json
import shutil
import sys

import pytest
from programs import PLANGATE, ROOT, require, run
from shop import write
from watching import PYTEST, plangate, project, watch

from plangate.core.rules import rules_of

JOBS = """
def cancel(db):
    db.execute("UPDATE jobs SET status = 'CANCELLED' WHERE status = 'RUNNING'")


def finish(db, job):
{}
"""
RUN = """
import sqlite3
from app import jobs

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE jobs (id PRIMARY KEY, status)")
jobs.cancel(db)
jobs.finish(db, 1)
"""
UNGUARDED = "db.execute(\"UPDATE jobs SET status = 'SUCCESS' WHERE id = 1\")"
GUARDED = UNGUARDED.replace("id = 1", "status = 'RUNNING'")
TWO_CONFLICTS = (
    "INSERT INTO jobs VALUES (1, 2) ON CONFLICT (id) DO UPDATE SET status = 3"
    " ON CONFLICT DO NOTHING"
)
PYTHON = [sys.executable, "run.py"]


def finishing(folder, body, keys="", run=RUN):
    indented = "".join(f"    {line}\n" for line in body.splitlines())
    return project(folder, {"app/jobs.py": JOBS.format(indented), "run.py": run}, jobs=keys)


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(ROOT / "examples/watch", tmp_path / "example")


@pytest.mark.parametrize("kind", ["bad", "good"])
@pytest.mark.parametrize("rule", rules_of("watch"), ids=lambda rule: rule.name)
def test_the_catalogues_examples(rule, kind, tmp_path):
    body = getattr(rule.examples["watch"], kind)
    keys = body.partition("\n")[0][2:] if body.startswith("#") else ""
    _, report = watch(finishing(tmp_path, body, keys), *PYTHON)
    found = [(each["rule"], each["line"]) for each in report["findings"]]
    assert found == ([(rule.name, 6 + body.count("\n"))] if kind == "bad" else [])
    assert not report["unchecked"]


def test_the_example_in_a_terminal_and_in_a_browser(example):
    done = run(PLANGATE, "watch", "--report=page.html", "--", *PYTEST, cwd=example)
    assert done.returncode == 1 and "2 passed" in done.stderr and "2 passed" not in done.stdout
    assert done.stdout.splitlines()[:3] == [
        "write           function  sets       guard",
        "app/jobs.py:17  cancel    CANCELLED  WHERE",
        "app/jobs.py:25  work      DONE       none",
    ]
    assert "test: test_jobs.py::test_a_job_gets_done" in done.stdout
    assert "repair: add AND status NOT IN ('CANCELLED') to the WHERE" in done.stdout
    require("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    options = ["--headless", "--no-sandbox", "--no-first-run", f"--user-data-dir={example}/c"]
    page = (example / "page.html").as_uri()
    dom = run("chromium", *options, *quiet, "--dump-dom", page, cwd=example).stdout
    assert '<td class="fail">none</td>' in dom and '<td class="pass">WHERE</td>' in dom


def test_the_plugin_fails_a_run_whose_workers_sent_an_unguarded_write(example):
    done = run(*PYTEST, "--plangate-watch", "-n1", cwd=example)
    assert done.returncode == 1 and "2 passed" in done.stdout
    assert done.stdout.count("app/jobs.py:25: error[unguarded-write]") == 1


def test_the_plugin_passes_a_repaired_project(example):
    text = (example / "app/jobs.py").read_text()
    write(
        example,
        {
            "app/jobs.py": text.replace(
                'id = ?", [job])\n', "id = ? AND status = 'PENDING'\", [job])\n"
            )
        },
    )
    done = run(*PYTEST, "--plangate-watch", cwd=example)
    assert done.returncode == 0 and "passed: 2 write sites" in done.stdout


@pytest.mark.parametrize(
    ("body", "keys", "script", "reason"),
    [
        (GUARDED, "", RUN + "raise SystemExit(3)", "failed with exit code 3"),
        (
            GUARDED,
            "",
            RUN.replace("jobs.cancel(db)\njobs.finish(db, 1)", UNGUARDED),
            "sent an update",
        ),
        (UNGUARDED, "interrupts = []", RUN, "neither `interrupts` nor `writers`"),
        (
            UNGUARDED.replace("'SUCCESS'", "3"),
            "",
            RUN.replace("jobs.cancel(db)", ""),
            "stands for a state",
        ),
        (UNGUARDED.replace("id = 1", "hex(status) != '43'"), "", RUN, "cannot be told"),
        (
            f'db.execute("{TWO_CONFLICTS}")',
            "",
            RUN,
            "jobs.py:7: a statement on jobs cannot be read",
        ),
    ],
)
def test_what_was_not_checked_is_no_pass(body, keys, script, reason, tmp_path):
    code, report = watch(finishing(tmp_path, body, keys, script), *PYTHON)
    assert code == 2 and reason in " ".join(report["unchecked"])
    assert "pass" not in {rule["result"] for rule in report["rules"]}


def test_a_function_may_be_listed_under_a_name_that_re_exports_it(tmp_path):
    body = f"{GUARDED}\n{UNGUARDED.replace('SUCCESS', 'PENDING')}"
    folder = finishing(tmp_path, body, 'writers = ["app.finish"]\nreopens = ["app.finish"]')
    write(folder, {"app/__init__.py": "from .jobs import finish\n"})
    assert watch(folder, *PYTHON)[0] == 0


@pytest.mark.parametrize(("beside", "code"), [("fixtures.py", 0), ("tests.py", 1)])
def test_a_package_of_fixtures_is_not_judged_but_an_app_of_its_name_is(beside, code, tmp_path):
    script = f"{RUN}\nfrom app.testing import rows\nrows.finished(db)"
    rows = f"def finished(db):\n    {UNGUARDED}"
    write(tmp_path, {"app/testing/rows.py": rows, f"app/testing/{beside}": "import pytest"})
    assert watch(finishing(tmp_path, GUARDED, "", script), *PYTHON)[0] == code


def test_a_finding_outranks_a_failed_command(tmp_path):
    code, report = watch(finishing(tmp_path, UNGUARDED, run=RUN + "raise SystemExit(1)"), *PYTHON)
    assert (code, len(report["findings"]), len(report["unchecked"])) == (1, 1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "name the command"), (["--", "no-such-program"], "cannot run no-such-program")],
)
def test_a_command_that_cannot_run(arguments, message, tmp_path):
    done = plangate(finishing(tmp_path, GUARDED), "watch", *arguments)
    assert done.exit_code == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("comment", "code"),
    [("unguarded-write -- only one process", 0), ("unguarded-write", 1), ("sole-writer -- no", 1)],
)
def test_lint_allow_covers_its_statement_and_its_rule(comment, code, tmp_path):
    body = f"{UNGUARDED[:-1]}\n)  # lint-allow: {comment}"
    folder = finishing(tmp_path, body, 'writers = ["app.jobs"]')
    assert watch(folder, *PYTHON)[0] == code
    if not code:
        assert json.loads(plangate(folder, "lint", "--output-format=json").stdout)["findings"] == []


def test_a_comment_on_a_write_that_is_now_guarded_is_unused(tmp_path):
    folder = finishing(tmp_path, f"{GUARDED}  # lint-allow: unguarded-write -- only one process")
    report = json.loads(plangate(folder, "watch", "--output-format=json", "--", *PYTHON).stdout)
    assert [each["rule"] for each in report["findings"]] == ["unused-suppression"]


def test_the_gate_and_its_baseline(tmp_path):
    command = f"[tool.plangate.watch]\ncommand = '{sys.executable} run.py'"
    folder = finishing(tmp_path, UNGUARDED, command)
    assert plangate(folder, "baseline").exit_code == 0
    finishing(folder, f"moved = True\n{UNGUARDED}", command)
    done = plangate(folder)
    assert done.exit_code == 0 and "1 in the baseline" in done.stdout
    finishing(folder, f"{UNGUARDED}\n{UNGUARDED.replace('SUCCESS', 'ERROR')}", command)
    done = plangate(folder)
    assert done.exit_code == 1 and "sets ERROR" in done.stdout and "sets SUCCESS" not in done.stdout


def test_the_gate_as_a_watched_test_does_not_watch_itself(tmp_path):
    folder = finishing(tmp_path, UNGUARDED, "[tool.plangate.watch]\ncommand = 'no-such-program'")
    done = plangate(folder, "watch", env={"PLANGATE_WATCH_ROOT": str(folder)})
    assert done.exit_code == 0 and "waived" in done.stdout
