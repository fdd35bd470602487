import json

import pytest
from lint_projects import CASES, lint, over_base, write

from plangate.checkers.source.job import LintJob, open_project
from plangate.checkers.source.suppressions import unsuppressed
from plangate.cli.config import load_config
from plangate.core.finding import Finding

GUILTY = {
    "src/app/names.py": "from app.enums import PlanStatus\n\nEND = PlanStatus.COMPLETED\n",
    "src/app/admin.py": (
        "from app import names, store\n\ndef run(p):\n    store.sync_status(p, names.END)\n"
    ),
}
SHORTCUT = """from app.plan_transitions import *
VALID_TRANSITIONS[PlanStatus.EXECUTING] = {PlanStatus.COMPLETED, PlanStatus.INTEGRATING}
"""
BASE = (CASES / "base/pyproject.toml").read_text(encoding="utf-8")


def test_a_finding_shows_its_line_and_the_path_from_mention_to_write(tmp_path, plangate):
    over_base(tmp_path, GUILTY)
    result = plangate("lint")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:5] == [
        (
            "src/app/admin.py:4:11: error[sole-writer] "
            "plan: app.admin.run writes COMPLETED, but only app.evaluate may"
        ),
        "  4 |     store.sync_status(p, names.END)",
        "  via src/app/names.py:3 named here",
        "  via src/app/admin.py:4 passed to sync_status() as status",
        "  via src/app/store.py:20 is stored in .status",
    ]


def test_json_lists_licensed_writes_and_reachable_edges(tmp_path, plangate):
    over_base(tmp_path / "elsewhere", {})
    result = plangate("lint", "--config", "elsewhere/pyproject.toml", "--output-format", "json")
    machine = json.loads(result.stdout)["machines"]["plan"]
    assert machine["writes"] == [
        {
            "path": "src/app/evaluate.py",
            "line": 9,
            "end_line": 9,
            "writer": "app.evaluate.apply_verdict",
            "licensed": True,
            "certain": True,
            "stored_at": {"path": "src/app/store.py", "line": 20},
        }
    ]
    edge = {"from": "EVALUATING", "to": "COMPLETED", "reachable": True}
    assert edge | {"path": "src/app/plan_transitions.py", "line": 8} in machine["edges"]


def test_rules_can_be_selected_but_what_they_need_must_be_readable(tmp_path, plangate):
    over_base(tmp_path, GUILTY)
    assert plangate("lint", "--ignore", "sole-writer").exit_code == 0
    assert plangate("lint", "--select", "sole-writer").exit_code == 1
    write(tmp_path, {"src/app/plan_transitions.py": ""})
    assert plangate("lint", "--select", "no-exit").exit_code == 2
    write(tmp_path, {"src/app/admin.py": "from app import names\nx = (names.END"})
    assert plangate("lint", "--select", "sole-writer").exit_code == 2


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("done-from", "done_from", 2, "unknown key 'done_from'; did you mean 'done-from'?"),
        ("source =", "sources =", 2, "did you mean 'source'?"),
        ("EXECUTING -> C", "EXECUTING > C", 2, "is not of the form 'FROM -> TO'"),
        ('"plans.status"', '"status"', 2, "is not of the form 'table.column'"),
        ('done = "COMPLETED"', 'done = "COMPLETE"', 1, "toml:13: error[unreadable] machines.plan"),
        ('done = "COMPLETED"', 'done = "COMPLETE"', 1, "did you mean 'COMPLETED'?"),
        ("EXECUTING ->", "EXECUTNG ->", 1, "did you mean 'EXECUTING'?"),
        ("enums.PlanStatus", "enums.PlanState", 1, "did you mean 'app.enums.PlanStatus'?"),
        ("app.enums.Plan", "app.enum.Plan", 1, "did you mean 'app.enums'?"),
        ('"app.evaluate"', '"app.evaluat"', 1, "did you mean 'app.evaluate'?"),
        ("writers =", 'reopens = "app.store.sav"\nwriters =', 1, "did you mean 'app.store.save'?"),
        ("models.PlanItem", "models.PlanItems", 1, "did you mean 'app.models.PlanItem'?"),
        ("expected_artifacts", "artifacts", 1, "'app.validation.validate_expected_artifacts'?"),
        ('transitions = "app.plan_transitions.VALID_TRANSITIONS"', "", 2, "needs 'transitions'"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(tmp_path, plangate, old, new, code, message):
    over_base(tmp_path, {"pyproject.toml": BASE.replace(old, new, 1)})
    result = plangate("lint")
    assert message in result.output
    assert result.exit_code == code


@pytest.mark.parametrize("command", ["lint", "graph"])
def test_with_nothing_configured_init_is_suggested(plangate, command):
    result = plangate(command)
    assert (result.exit_code, "plangate init" in result.stderr) == (2, True)


def test_graph_marks_faulty_edges_and_states(tmp_path, plangate):
    over_base(tmp_path, {"src/app/admin.py": SHORTCUT})
    drawn = plangate("graph", "--machine", "plan").stdout
    assert 'n2 ==>|"forbidden-edge, single-predecessor"| n5' in drawn
    assert 'n2["EXECUTING<br>(no-exit)"]' in drawn
    assert "project" not in drawn
    assert 'label="project"' in plangate("graph", "--output-format", "dot").stdout
    assert "did you mean 'plan'" in plangate("graph", "--machine", "plans").stderr


def test_the_report_draws_each_machine_whose_table_was_read(tmp_path, plangate):
    over_base(tmp_path, {"src/app/admin.py": SHORTCUT, "src/app/project_transitions.py": ""})
    diagrams = lint(tmp_path).diagrams
    assert list(diagrams) == ["plan"]
    faulty = [(e.source, e.target) for e in diagrams["plan"].edges if e.style == "faulty"]
    assert faulty == [("plan EXECUTING", "plan COMPLETED")]
    plangate("lint", "--report", "page.html")
    assert "PENDING_REVIEW" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_syntax_error_is_placed_by_its_line_and_not_by_bytes(tmp_path):
    report = lint(over_base(tmp_path, {"src/app/admin.py": "x = 1\ny = S.COMPLETED now\n"}))
    assert [(each.line, "byte" in each.message) for each in report.findings] == [(2, False)]


def test_graph_refuses_a_table_that_it_cannot_read(tmp_path, plangate):
    over_base(tmp_path, {"src/app/plan_transitions.py": ""})
    result = plangate("graph")
    assert (result.exit_code, result.stdout) == (2, "")


WRITER = "from app.enums import PlanStatus\ndef {}(plan):\n    plan.status = PlanStatus.COMPLETED\n"
REOPENING = "from app.plan_transitions import *\nVALID_TRANSITIONS[PlanStatus.FAILED] = {{{}}}\n"


@pytest.mark.parametrize(
    ("accepted", "new"),
    [
        (WRITER.format("restore"), WRITER.format("on_timeout")),
        (
            REOPENING.format("\nPlanStatus.DRAFT"),
            REOPENING.replace("FAILED", "REJECTED").format("\nPlanStatus.DRAFT"),
        ),
    ],
)
def test_a_baseline_follows_its_fault_and_hides_no_other_on_a_like_line(
    tmp_path, plangate, accepted, new
):
    over_base(tmp_path, {"src/app/admin.py": accepted})
    assert plangate("baseline").exit_code == 0
    write(tmp_path, {"src/app/admin.py": f"\n\n{accepted}"})
    assert plangate("lint").exit_code == 0
    write(tmp_path, {"src/app/admin.py": new})
    assert plangate("lint").exit_code == 1


@pytest.mark.parametrize(
    ("more", "code"), [("", 2), ('terminal = "FAILED"', 0), ("[tool.plangate.audit]", 0)]
)
def test_a_machine_that_no_command_has_a_rule_for_is_not_a_pass(tmp_path, plangate, more, code):
    idle = '[tool.plangate.machines.task]\nstates = "app.enums.TaskStatus"\ndone = "COMPLETED"\n'
    over_base(tmp_path, {"pyproject.toml": BASE + idle + more})
    result = plangate("lint")
    assert (result.exit_code, "machines.task switches no rule on" in result.output) == (
        code,
        bool(code),
    )


def test_another_command_can_have_the_suppressions(tmp_path):
    code = (
        "def run(plan):\n    plan.save(  # lint-allow: sole-writer -- why\n    )\n    plan.save()\n"
    )
    root = over_base(tmp_path, {"src/app/admin.py": code})
    job = LintJob(load_config(root / "pyproject.toml").options, root)
    seen = [
        Finding(rule="sole-writer", message="", path="src/app/admin.py", line=n) for n in (3, 4)
    ]
    assert unsuppressed(open_project(job).project, seen, []) == seen[1:]
