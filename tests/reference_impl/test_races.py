"""The reference engine under `explore`: two verdicts, a replan, a cancel, and a crash in each."""

import shutil

from programs import ROOT

from plangate.cli.commands.explore import run_explore
from plangate.cli.config import load_config
from plangate.cli.render.text import full


def test_no_race_or_fault_breaks_the_plans_machine(tmp_path, monkeypatch):
    shutil.copy(ROOT / "tests/support/harnesses/reference.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    config = load_config(ROOT / "pyproject.toml")
    report = run_explore(config, ["reference:Plans"], seconds=300, timeout=60, quick=True)
    assert (report.exit_code, report.findings) == (0, []), full(report)
    left = {edge["to"] for edge in report.result.edges if edge["from"] == "EVALUATING"}
    assert left == {"COMPLETED", "SUPERSEDED", "FAILED"}
