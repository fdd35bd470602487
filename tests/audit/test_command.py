"""`plangate audit` as a user runs it."""

import json

import pytest
from click.testing import CliRunner
from ledgers import DELIVERED, TAIL, Tables

from plangate.cli.main import main


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["audit", *map(str, arguments)])


def test_exit_codes_and_json(audit, tmp_path):
    tables = Tables().tell("good", DELIVERED, start=100)
    assert audit(tables.sqlite(tmp_path)).exit_code == 0
    path = tables.tell("\x1b[2Jbad", f"PENDING_REVIEW {TAIL} COMPLETED").sqlite(tmp_path)
    done = audit(path, "--output-format", "json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.exit_code, finding["rule"], finding["entity"]) == (
        1,
        "missing-verdict",
        "\x1b[2Jbad",
    )
    assert "\\x1b[2Jbad" in audit(path).stdout
    assert audit(path, "--ignore", "missing-verdict").exit_code == 0
    assert audit(path, "--since", "2026-03-01 09:01").exit_code == 0
    assert audit(path, "--explain", "good").stdout.startswith("Plan good (COMPLETED) was delivered")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.db"], "missing.db: no such file"),
        (["sqlite:///deep/missing.db"], "no such file"),
        (["notes.txt"], "file is not a database"),
        (["plans.csv"], "plans.csv: no such file"),
        (["."], "no CSV or JSON Lines file"),
        ([""], "SOURCE is empty"),
        ([], "name the rows to audit"),
    ],
)
def test_a_wrong_source_is_named_and_creates_no_file(arguments, message, audit, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("no database\n" * 20)
    done = audit(*arguments)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    assert list(tmp_path.iterdir()) == [notes]


def test_the_configuration_names_the_source_relative_to_itself(audit, tmp_path, monkeypatch):
    Tables().tell("old", "EXECUTING").tell("p", DELIVERED, start=100).csv(tmp_path)
    config = '[tool.plangate.audit]\nsource = "csv"\nsince = 2026-03-01T09:01:00Z'
    (tmp_path / "pyproject.toml").write_text(config)
    monkeypatch.chdir(tmp_path / "csv")
    assert (audit().exit_code, audit("--since", "2026-01-01").exit_code) == (0, 1)


def test_the_gate_audits_and_a_baseline_accepts_only_what_was_shown(audit, tmp_path):
    config = '[tool.plangate.audit]\nsource = "ledger.db"\nmost-findings = 1'
    (tmp_path / "pyproject.toml").write_text(config)
    (tables := Tables().tell("old", "EXECUTING")).sqlite(tmp_path)
    codes = [CliRunner().invoke(main, each).exit_code for each in ([], ["baseline"], [])]
    assert (codes, audit().exit_code) == ([1, 0, 0], 0)
    tables.tell("past the limit", "EXECUTING").sqlite(tmp_path)
    assert (audit().exit_code, audit("--ignore=forbidden-edge", "--no-baseline").exit_code) == (
        2,
        0,
    )


def test_a_password_stays_out_of_the_file_and_the_output(
    audit, tmp_path, monkeypatch, postgres_url
):
    (tmp_path / "pyproject.toml").write_text('[tool.plangate.audit]\nsource-env = "LEDGER_URL"')
    assert "LEDGER_URL, named by source-env, is not set" in audit().stderr
    url = postgres_url.replace("postgres@", "postgres:hunter2@")
    monkeypatch.setenv("LEDGER_URL", url)
    no_tables = audit()
    Tables().tell("p", "EXECUTING").postgres(url)
    runs = [no_tables, audit("--output-format", "json"), audit(f"{url}_gone")]
    assert [each.exit_code for each in runs] == [2, 1, 2]
    assert not any("hunter2" in each.output for each in runs)
