"""examples/delivery, run as its README says."""

import sys

import pytest
from ledgers import audited
from msgspec import to_builtins
from programs import ROOT, run

EXAMPLE = ROOT / "examples" / "delivery"


@pytest.fixture(scope="module")
def delivery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivery")
    done = run(sys.executable, EXAMPLE / "deliver.py", "out", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "out", done.stdout


def explanation(delivery, plan):
    report = audited(delivery[0] / "engine.db", explain=plan)
    assert report.exit_code == 0
    return to_builtins(report.result.explanation)


def test_the_readme_shows_what_it_prints(delivery):
    assert f"```text\n{delivery[1]}```" in (EXAMPLE / "README.md").read_text()


def test_the_rows_show_that_the_gate_blocked_a_failing_build(delivery):
    first = explanation(delivery, "invoices/0")
    assert (first["status"], first["left"], first["delivered"]) == (
        "SUPERSEDED",
        "INTEGRATING",
        False,
    )
    assert [run["task"] for run in first["test_runs"] if not run["passed"]] == [
        "invoices/0/assembly/1"
    ]
    output = delivery[0] / "workspaces/invoices/.plangate/integration/plan-0/round-1/end-to-end.txt"
    assert "'399.00' != '3.99'" in output.read_text()


def test_the_rows_show_that_the_second_wave_delivered(delivery):
    second = explanation(delivery, "invoices/1")
    assert (second["delivered"], second["project_mirrored"], second["generation"]) == (
        True,
        True,
        1,
    )
    assert [entry["outcome"] for entry in second["criteria"]] == ["met", "met"]
    assert (second["completion"]["actor"], second["completion"]["report_first"]) == (
        "evaluate",
        True,
    )
    report = audited(delivery[0] / "engine.db")
    assert (report.exit_code, report.result.reached["INTEGRATING"]) == (0, 2)
