"""Machines that the configuration writes out, or gives no table."""

import pytest
from lint_projects import found, lint, marked, write

from plangate.cli.config import load_config
from plangate.cli.machines import machine_named

HEAD = "[tool.plangate.machines.job]\n"
ENUM = "from enum import Enum\nS = Enum('S', {'NEW': 'n', 'BUSY': 'b', 'DONE': 'd'})\n"


def results(report):
    return {each.rule: each.result for each in report.rules}


@pytest.mark.parametrize(("values", "stored"), [("", "'done'"), ("values = {done = 'D'}", "'D'")])
def test_writes_of_a_listed_state_are_found(tmp_path, values, stored):
    config = f"""{HEAD}states = ["new", "done"]\ndone = "done"\ncolumn = "jobs.status"
        writers = []\n{values}"""
    code = f"""def run(db):
        db.execute("UPDATE jobs SET status = {stored}")  #!
        db.execute("UPDATE mails SET status = {stored}")
    """
    report = lint(write(tmp_path, {"app.py": code, "pyproject.toml": config}))
    assert found(report) == marked({"app.py": code})


@pytest.mark.parametrize("states", ["", 'states = "app.S"'])
def test_a_fault_of_an_inline_table_is_placed_on_its_row(tmp_path, states):
    config = f"""{HEAD}{states}\ndone = "DONE"\ndone-from = "BUSY"
        [tool.plangate.machines.job.transitions]
        BUSY = "DONE"
        NEW = ["BUSY", "DONE"]  #! single-predecessor"""
    report = lint(write(tmp_path, {"app.py": ENUM, "pyproject.toml": config}))
    assert found(report) == marked({"pyproject.toml": config})


def test_listed_words_may_be_the_values_of_a_table_in_the_source(tmp_path):
    config = f"""{HEAD}states = ["n", "b", "d"]\ntransitions = "app.T"\ndone = "d"\ndone-from = "b"
        writers = []"""
    code = (
        f"{ENUM}T = {{S.NEW: {{S.BUSY, S.DONE}}}}  #! single-predecessor\njob.status = S.DONE  #!"
    )
    report = lint(write(tmp_path, {"app.py": code, "pyproject.toml": config}))
    assert found(report) == marked({"app.py": code})


def test_without_a_table_the_rules_on_edges_are_neither_failed_nor_claimed(tmp_path):
    config = f"""{HEAD}states = "app.S"\ndone = "DONE"\ndone-from = "BUSY"\nterminal = "d"
        forbidden = ["NEW -> DONE"]\nwriters = []"""
    report = lint(write(tmp_path, {"app.py": ENUM, "pyproject.toml": config}))
    assert report.exit_code == 0
    assert not {"forbidden-edge", "single-predecessor", "terminal-has-exit"} & set(results(report))
    machine = machine_named(load_config(tmp_path / "pyproject.toml"), "job")
    assert (machine.terminal, machine.edges, machine.state("b")) == ({"DONE"}, None, "BUSY")


def test_an_inline_table_needs_no_python_file(tmp_path):
    config = f'{HEAD}done = "DONE"\ntransitions = {{NEW = "DONE"}}'
    report = lint(write(tmp_path, {"pyproject.toml": config}))
    assert results(report) == {"unreachable-state": "pass", "unreadable": "pass"}


@pytest.mark.parametrize(("stored", "code"), [("done", 0), ("finished", 2)])
def test_a_listed_done_state_that_no_writer_spells_is_not_a_pass(tmp_path, stored, code):
    config = f'{HEAD}states = ["new", "done"]\ndone = "done"\nwriters = ["app"]'
    files = {"app.py": f"def run(job):\n    job.status = {stored!r}\n", "pyproject.toml": config}
    assert lint(write(tmp_path, files)).exit_code == code
