"""Bare `plangate`, the baseline, and the same gate in pytest."""

import json
import sys

import pytest
from programs import PLANGATE, plangate, plangate_json, run
from shop import CONFIG, ENUMS, WRITER, shop, write

from plangate.cli.baseline import past_baseline
from plangate.core.finding import Finding, Report

CHECK = '[tool.plangate.check]\nplans = ["plans/*.json"]\n'
CONFORM = '[tool.plangate.conform]\nengine = "reference"\nsteps = 4000\n'
BAD_PLAN = json.dumps(
    {"steps": [{"n": 1, "tool": "t", "effect": "read", "args": {}, "depends_on": [7]}]}
)
BASELINE = "plangate-baseline.json"


def found(report):
    return [(each["check"], each["rule"], each.get("path")) for each in report["findings"]]


def test_with_nothing_configured_it_points_to_init(tmp_path):
    done = plangate(cwd=tmp_path)
    assert (done.returncode, "plangate init" in done.stderr) == (2, True)


def test_every_configured_check_runs_under_one_summary(tmp_path):
    shop(tmp_path, CONFIG + CHECK + CONFORM.replace("reference", "engines.base:Engine"))
    write(tmp_path, {"shop/admin.py": WRITER, "plans/a.json": BAD_PLAN})
    done = plangate(cwd=tmp_path / "shop")
    closing = [line.partition(":")[0].split() for line in done.stdout.splitlines()[-4:]]
    assert closing == [["lint", "failed"], ["check", "failed"], ["conform", "passed"], ["failed"]]
    assert done.returncode == 1
    assert "shop/admin.py:5" in done.stdout and "\nplans/a.json:1" in done.stdout


def test_a_check_that_cannot_run_is_no_pass_and_stops_no_other(tmp_path):
    shop(tmp_path, CONFIG + CHECK)
    code, report = plangate_json(cwd=tmp_path)
    assert (code, list(report["checks"])) == (2, ["lint", "check"])
    assert plangate("--only", "lint", cwd=tmp_path).returncode == 0
    assert plangate("--only", "conform", cwd=tmp_path).returncode == 2


@pytest.fixture
def adopted(tmp_path):
    write(shop(tmp_path, CONFIG + CHECK), {"shop/admin.py": WRITER, "plans/a.json": BAD_PLAN})
    assert "Accepted 2 findings" in plangate("baseline", cwd=tmp_path).stdout
    return tmp_path


def test_accepted_findings_stay_accepted_when_their_lines_move(adopted):
    write(adopted, {"shop/admin.py": "# new\n\n" + WRITER, "plans/a.json": "\n\n" + BAD_PLAN})
    for command in ([], ["lint"], ["check"]):
        code, report = plangate_json(*command, cwd=adopted / "shop")
        assert (code, found(report)) == (0, [])
        assert "known-failure" in {rule["result"] for rule in report["rules"]}
    assert plangate("--no-baseline", cwd=adopted).returncode == 1


def test_a_second_finding_just_like_an_accepted_one_fails(adopted):
    write(adopted, {"shop/admin.py": WRITER + "    plan.status = PlanStatus.COMPLETED\n"})
    code, report = plangate_json(cwd=adopted)
    assert (code, found(report)) == (1, [("lint", "sole-writer", "shop/admin.py")])


def test_a_stale_entry_is_reported(adopted):
    (adopted / "shop/admin.py").unlink()
    code, report = plangate_json(cwd=adopted)
    assert (code, found(report)) == (0, [("lint", "stale-baseline", BASELINE)])
    assert found(plangate_json("lint", "--ignore", "sole-writer", cwd=adopted)[1]) == []


def test_an_entry_of_a_check_that_is_gone_is_stale(adopted):
    code, report = plangate_json(cwd=write(adopted, {"pyproject.toml": CONFIG}))
    assert (code, found(report)) == (0, [("baseline", "stale-baseline", BASELINE)])


def test_an_entry_expires_and_keeps_its_date_when_the_baseline_is_renewed(adopted):
    content = json.loads((adopted / BASELINE).read_text())
    content["entries"][0]["expires"] = "2020-01-01"
    (adopted / BASELINE).write_text(json.dumps(content), encoding="utf-8-sig")
    plangate("baseline", cwd=adopted)
    assert found(plangate_json(cwd=adopted)[1]) == [("check", "unknown-dependency", "plans/a.json")]


def test_what_could_not_be_read_is_never_accepted(adopted):
    before = (adopted / BASELINE).read_text()
    write(adopted, {"shop/enums.py": ENUMS.replace("TRANSITIONS", "RENAMED")})
    assert plangate("baseline", cwd=adopted).returncode == 2
    assert (adopted / BASELINE).read_text() == before


def test_a_baseline_of_version_1_opens(tmp_path, request):
    write(shop(tmp_path, CONFIG + CHECK), {"shop/admin.py": WRITER, "plans/a.json": BAD_PLAN})
    write(tmp_path, {BASELINE: request.path.with_name("baseline-1.json").read_text()})
    assert found(plangate_json(cwd=tmp_path)[1]) == []


def test_a_stored_entry_for_an_entity_still_covers_all_its_hops(tmp_path):
    entry = {"check": "audit", "rule": "forbidden-edge", "path": "", "what": "plan a"}
    write(tmp_path, {BASELINE: json.dumps({"version": 1, "entries": [entry]})})
    hops = [
        Finding(rule="forbidden-edge", message="", entity=entity, identity=f"{entity}, hop {n}")
        for n, entity in enumerate(["plan a", "plan a", "plan b"])
    ]
    report = Report(summary="", findings=hops, check="audit")
    assert past_baseline(report, tmp_path, is_whole=True).findings == hops[2:]


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "Invalid JSON"), ('{"version": 2, "tool": 1}', "version 2 is newer")]
)
def test_a_bad_baseline_is_named(text, cause, tmp_path):
    done = plangate("lint", cwd=write(shop(tmp_path), {BASELINE: text}))
    assert (done.returncode, f"{BASELINE}: {cause}" in done.stderr) == (2, True)


def test_a_baseline_that_cannot_be_written_leaves_the_old_one(adopted):
    before = (adopted / BASELINE).read_text()
    done = run("sh", "-c", 'ulimit -f 0; exec "$0" baseline', PLANGATE, cwd=adopted)
    assert (done.returncode, (adopted / BASELINE).read_text()) == (2, before)


@pytest.mark.parametrize(
    ("config", "files", "summary"),
    [
        (CONFIG, {}, "1 passed, 5 skipped"),
        (CONFIG, {"shop/admin.py": WRITER}, "1 failed, 5 skipped"),
        ("", {}, "6 failed"),
    ],
    ids=["clean", "faulty", "unconfigured"],
)
def test_pytest_has_the_same_gate(config, files, summary, tmp_path):
    test = "from plangate.cli.plugin import gate_tests\ntest_gate = gate_tests()\n"
    write(shop(tmp_path, config), files | {"tests/test_gate.py": test})
    assert summary in run(sys.executable, "-m", "pytest", cwd=tmp_path).stdout


@pytest.mark.parametrize("command", ["baseline", "gate", "explore"])
def test_the_users_code_inherits_no_repository(tmp_path, command):
    harness = "import os\nraise SystemExit(f'it sees {os.environ.get(\"GIT_DIR\")}')\n"
    config = CONFIG + '[tool.plangate.explore]\nharness = "harness:Jobs"\n'
    write(shop(tmp_path, config), {"harness.py": harness})
    done = run("env", f"GIT_DIR={tmp_path}/.git", PLANGATE, command, cwd=tmp_path)
    assert "it sees None" in done.stdout + done.stderr
