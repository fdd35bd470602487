"""Each verdict agrees with what happens when the race is really run."""

import json
import re
import sys

import pytest
from watching import CASES, case, watch


@pytest.mark.parametrize(("database", "count"), [("sqlite", 14), ("postgres", 27)])
def test_a_write_is_unguarded_just_if_it_overwrites_the_cancel(database, count, tmp_path, request):
    url = request.getfixturevalue("postgres_url") if database == "postgres" else ""
    tables = re.findall(r'(?m)^    "(\w+)": ', (CASES / "races/stage.py").read_text())
    folder = case("races", tmp_path, **dict.fromkeys(tables, ""))
    _, report = watch(folder, sys.executable, "stage.py", url)
    outcomes = json.loads((folder / "outcomes.json").read_text())
    sites = [site for site in report["writes"] if site["function"] == "app.jobs.work"]
    verdicts = {site["machine"]: site["result"] for site in sites}
    assert verdicts == {name: "unguarded" if lost else "guarded" for name, lost in outcomes.items()}
    assert len(outcomes) == count and set(outcomes.values()) == {True, False}
