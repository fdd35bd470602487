"""What `init` finds in a project, and what it writes."""

import tomllib

import pytest
from click.testing import CliRunner
from lint_projects import CASES, over_base, snippets, write

from plangate.cli.main import main

GUILTY = {
    "src/app/names.py": "from app.enums import PlanStatus\n\nEND = PlanStatus.COMPLETED\n",
    "src/app/admin.py": (
        "from app import names, store\n\ndef run(p):\n    store.sync_status(p, names.END)\n"
    ),
}
BASE = (CASES / "base/pyproject.toml").read_text(encoding="utf-8")


@pytest.fixture
def plangate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".git").mkdir()
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_init_configures_a_project_that_then_passes_until_a_new_writer_comes(tmp_path, plangate):
    before = b'\xef\xbb\xbf[project]\r\nname   =  "app"  # kept\r\n[tool.other]\r\nx = 1'
    over_base(tmp_path, {"pyproject.toml": before, "tests/test_x.py": "def test(): ..."})
    result = plangate("init")
    assert "src/app/evaluate.py:9 app.evaluate.apply_verdict" in result.stdout
    after = (tmp_path / "pyproject.toml").read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(b"\r\n")
    settings = tomllib.loads(after.decode("utf-8-sig"))["tool"]["plangate"]
    assert settings["source"] == ["src"]
    assert settings["machines"]["plan"] == {
        "states": "app.enums.PlanStatus",
        "transitions": "app.plan_transitions.VALID_TRANSITIONS",
        "done": "COMPLETED",
        "initial": "DRAFT",
        "done-from": "EVALUATING",
        "terminal": ["COMPLETED", "REJECTED", "SUPERSEDED", "FAILED"],
        "unconditional": ["REJECTED", "SUPERSEDED", "FAILED"],
        "column": "plans.status",
        "writers": ["app.evaluate.apply_verdict"],
    }
    assert plangate("lint").exit_code == 0
    write(tmp_path, GUILTY)
    assert plangate("lint").exit_code == 1


def test_init_never_overwrites(tmp_path, plangate):
    over_base(tmp_path, {})
    assert plangate("init").exit_code == 2
    assert (
        "plan"
        in tomllib.loads(plangate("init", "--dry-run").stdout)["tool"]["plangate"]["machines"]
    )
    assert (tmp_path / "pyproject.toml").read_text(encoding="utf-8") == BASE


def test_init_adds_to_the_tables_of_other_commands(tmp_path, plangate):
    over_base(tmp_path, {"pyproject.toml": "[tool.plangate.conform]\nseed = 3\n"})
    assert plangate("init").exit_code == 0
    assert plangate("lint").exit_code == 0


def test_init_writes_nothing_where_it_finds_nothing(tmp_path, plangate):
    write(tmp_path, {"app.py": "x = 1\n"})
    assert plangate("init").exit_code == 2
    assert not (tmp_path / "pyproject.toml").exists()


def test_init_leaves_out_tests_but_not_code_that_is_named_like_them(tmp_path, plangate):
    over_base(tmp_path, {"pyproject.toml": "", "src/app/connection_test.py": "x = 1"})
    write(tmp_path, {"src/app/tests/x.py": "import pytest"})
    assert 'exclude = ["tests/"]' in plangate("init", "--dry-run").stdout


@pytest.mark.parametrize(
    "name", [name for name in snippets("libraries.snippets") if "enum" not in name]
)
def test_init_finds_the_machines_of_libraries(tmp_path, plangate, name):
    code = snippets("libraries.snippets")[name].replace('"b"', '"done"').replace('"Z"', '"done"')
    write(tmp_path, {"app.py": code})
    assert 'transitions = "app.' in plangate("init", "--dry-run").stdout


def test_init_finds_an_enum_whatever_follows_status_in_its_name(tmp_path, plangate):
    code = "import enum\nclass RunStatusString(enum.Enum):\n    NEW = 1\n    SUCCESS = 2\n"
    write(tmp_path, {"app.py": code})
    assert 'states = "app.RunStatusString"' in plangate("init", "--dry-run").stdout


STATUS = "import enum\nStatus = enum.Enum('Status', 'NEW READY BUSY PAUSED SKIPPED FAILED DONE')\n"


def proposed(plangate):
    return tomllib.loads(plangate("init", "--dry-run").stdout)["tool"]["plangate"]["machines"]


def test_init_takes_no_other_map_of_states_for_the_table(tmp_path, plangate):
    cascade = "{Status.FAILED: Status.SKIPPED, Status.SKIPPED: Status.SKIPPED}"
    write(tmp_path, {"app.py": f"{STATUS}CASCADE: dict[Status, Status] = {cascade}\n"})
    assert proposed(plangate)["status"] == {"states": "app.Status", "done": "DONE", "writers": []}


@pytest.mark.parametrize(
    "table",
    ["{S.NEW: {S.BUSY}, S.BUSY: {S.DONE}}", "[\n    (S.NEW, S.BUSY),\n    (S.BUSY, S.DONE),\n]"],
)
def test_init_knows_a_table_by_its_contents(tmp_path, plangate, table):
    states = STATUS.replace("READY BUSY PAUSED SKIPPED FAILED", "BUSY")
    undo = "UNDO = {S.DONE: S.BUSY, S.BUSY: S.NEW}"
    write(tmp_path, {"app.py": f"{states}S = Status\n{undo}\nALLOWED = {table}\n"})
    assert proposed(plangate)["status"]["transitions"] == "app.ALLOWED"


def test_init_takes_no_filter_for_a_machine(tmp_path, plangate):
    write(tmp_path, {"app.py": STATUS, "search.py": STATUS.replace("Status", "StatusFilter")})
    assert list(proposed(plangate)) == ["status"]


def test_init_tells_namesakes_apart_and_leaves_out_those_of_migrations(tmp_path, plangate):
    places = ("app/run/new.py", "app/run/old.py", "app/web.py", "app/migrations/first.py")
    write(tmp_path, dict.fromkeys(places, STATUS))
    assert list(proposed(plangate)) == ["new-status", "old-status", "web-status"]
