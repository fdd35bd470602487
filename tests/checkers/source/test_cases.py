import tomllib

import pytest
from lint_projects import CASES, found, lay_out, lint, marked, over_base, rules, snippets

LABELLED = tomllib.loads((CASES / "labelled.toml").read_text(encoding="utf-8"))["case"]
MARKED = {
    f"{path.stem}: {name}": snippet
    for path in sorted(CASES.glob("*.txt"))
    for name, snippet in snippets(path.name).items()
}


@pytest.mark.parametrize("case", LABELLED, ids=lambda case: case["name"])
def test_a_labelled_case_breaks_its_rules_and_no_others(tmp_path, case):
    fired = rules(lint(over_base(tmp_path, case["files"]))) - set(case.get("allow", ()))
    assert fired == set(case["expect"])


@pytest.mark.parametrize("name", MARKED)
def test_findings_are_on_the_marked_lines_and_no_others(tmp_path, name):
    files = lay_out(tmp_path, MARKED[name])
    report = lint(tmp_path)
    assert found(report) == marked(files), [finding.message for finding in report.findings]
