"""The recipes of examples/audit, on rows that ci/benchmarks/audit_systems.py saved."""

from pathlib import Path

import pytest
from programs import ROOT
from status_logs import audit_with

FAULTS = {
    "prefect": [("COMPLETED", "RUNNING"), ("FAILED", "COMPLETED")],
    "dagster": [("FAILURE", "SUCCESS"), ("SUCCESS", "CANCELED")],
    "procrastinate": [("failed", "succeeded"), ("succeeded", "doing")],
    "django-simple-history": [("new", "shipped"), ("shipped", "paid")],
}


@pytest.mark.parametrize("system", FAULTS)
def test_a_recipe_finds_the_faulty_hops_and_no_other(system):
    recipe = (ROOT / "examples" / "audit" / f"{system}.toml").read_text()
    report = audit_with(recipe, Path(__file__).with_name("rows") / system)
    assert sorted({each.edge for each in report.findings}) == FAULTS[system]
    assert (len({each.entity for each in report.findings}), report.unchecked) == (2, [])
