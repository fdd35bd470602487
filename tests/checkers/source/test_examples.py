"""The examples that `plangate rule` prints."""

import re

import pytest
from lint_projects import lint, write

from plangate.core.rules import rules_of

SETTING = """\
import json, os
from dataclasses import dataclass
from enum import StrEnum
Status = StrEnum("Status", "DRAFT EXECUTING EVALUATING COMPLETED FAILED")
EDGES = {
    Status.DRAFT: {Status.EXECUTING, Status.FAILED},
    Status.EXECUTING: {Status.EVALUATING, Status.FAILED},
    Status.EVALUATING: {Status.COMPLETED, Status.FAILED},
}
def require_artifacts(item): ...
"""
MACHINE = """
[tool.plangate.machines.plan]
states = "app.Status"
transitions = "app.EDGES"
done = "COMPLETED"
"""
PLACES = {
    "forbidden-edge": 'EDGES = {"DRAFT"',
    "single-predecessor": "EDGES[Status.DRAFT] |=",
    "sole-writer": "plan.status = Status.FAILED if",
    "no-exit": "EDGES = {",
    "terminal-has-exit": "EDGES[Status.FAILED] =",
    "unreachable-state": "EDGES = {",
    "fallback-done": "passed = True",
    "idle-guard": "if plan.status in",
    "must-call": "class Item",
    "unreadable": "EDGES.update(",
    "bad-suppression": "restore(backup)",
    "unused-suppression": "plan.status = Status.FAILED",
}


def fired(root, example):
    key = "".join(re.findall(r"\A# (.* = .*\n)", example))
    config = f"[tool.plangate]\n{key}{MACHINE}" if "must-call" in key else MACHINE + key
    report = lint(write(root, {"app.py": SETTING + example, "pyproject.toml": config}))
    return [(finding.rule, finding.source) for finding in report.findings]


@pytest.mark.parametrize("rule", rules_of("lint"), ids=lambda rule: rule.name)
def test_the_bad_example_fires_once_and_the_good_one_never(tmp_path, rule):
    [(name, line)] = fired(tmp_path, rule.examples["lint"].bad)
    assert name == rule.name
    assert line.strip().startswith(PLACES[name])
    assert fired(tmp_path, rule.examples["lint"].good) == []
