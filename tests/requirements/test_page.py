"""docs/requirements.md names only rules and tests that exist, and one at least in each row."""

import re

import pytest
from programs import ROOT

from plangate.spec.rules import catalogue

PAGE = (ROOT / "docs" / "requirements.md").read_text(encoding="utf-8")


def holders(page):
    """What each requirement is said to be held by."""
    tables = re.findall(r"^\| Requirement \| Held by \|\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    rows = [row.split(" | ") for table in tables for row in table.splitlines()]
    return {requirement: re.findall(r"`([^`]+)`", held_by) for requirement, held_by in rows}


def exists(name):
    file, _, test = name.partition("::")
    if not test:
        return name in catalogue()
    path = ROOT / "tests" / file
    return path.is_file() and f"\ndef {test}(" in path.read_text(encoding="utf-8")


def unheld(page):
    return [row for row, names in holders(page).items() if not (names and all(map(exists, names)))]


def test_every_requirement_is_held_by_rules_and_tests_that_exist():
    assert len(holders(PAGE)) > 100
    assert unheld(PAGE) == []


@pytest.mark.parametrize("held_by", ["trust", "`no-such-rule`", "`audit/test_rules.py::test_gone`"])
def test_a_requirement_with_nothing_behind_it_is_noticed(held_by):
    assert unheld(f"| Requirement | Held by |\n|---|---|\n| It works. | {held_by} |\n") == [
        "| It works."
    ]
