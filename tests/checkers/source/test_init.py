"""What `init` finds in a project, and what it writes."""

import tomllib

import pytest
from lint_projects import CASES, lint, over_base, snippets, write

from plangate.checkers.source.survey import proposal

GUILTY = {
    "src/app/names.py": "from app.enums import PlanStatus\n\nEND = PlanStatus.COMPLETED\n",
    "src/app/admin.py": (
        "from app import names, store\n\ndef run(p):\n    store.sync_status(p, names.END)\n"
    ),
}
BASE = (CASES / "base/pyproject.toml").read_text(encoding="utf-8")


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
STATUS += "def finish(job):\n    job.status = Status.DONE\n"


def proposed(plangate):
    return tomllib.loads(plangate("init", "--dry-run").stdout)["tool"]["plangate"]["machines"]


def test_init_takes_no_other_map_of_states_for_the_table(tmp_path, plangate):
    cascade = "{Status.FAILED: Status.SKIPPED, Status.SKIPPED: Status.SKIPPED}"
    write(tmp_path, {"app.py": f"{STATUS}CASCADE: dict[Status, Status] = {cascade}\n"})
    assert proposed(plangate)["status"] == {
        "states": "app.Status",
        "done": "DONE",
        "terminal": ["FAILED", "DONE"],
        "writers": ["app.finish"],
    }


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
    assert list(proposed(plangate)) == ["status", "old-status", "web-status"]


def enum(name, states="RUNNING FAILED DONE", writers=1):
    members = "".join(f"    {state} = {state.lower()!r}\n" for state in states.split())
    writes = (f"def end_{n}(x):\n    x.status = {name}.DONE\n" for n in range(writers))
    return f"import enum\nclass {name}(enum.Enum):\n{members}{''.join(writes)}"


def test_the_most_used_machine_comes_first_and_copies_and_idle_ones_stay_off(tmp_path, plangate):
    files = {
        "api.py": "# Generated by a tool. Do not edit.\n" + enum("ApiStatus", writers=9),
        "idle.py": enum("IdleStatus", writers=0),
        "mail.py": enum("MailStatus"),
        "run.py": enum("RunStatus", writers=4),
    }
    write(tmp_path, files)
    assert list(proposed(plangate)) == ["run", "mail"]
    said = plangate("init").stdout
    assert "api.ApiStatus: it is generated" in said
    assert "idle.IdleStatus: nothing was seen to write its done state" in said


def test_a_lesser_machine_that_costs_too_much_is_named_and_left_off(
    tmp_path, plangate, monkeypatch
):
    monkeypatch.setattr(proposal, "_LEAST_SHARE", 2)
    monkeypatch.setattr(proposal, "_MAIN_SHARES", 1_000)
    write(
        tmp_path, {"mail.py": enum("MailStatus", writers=3), "run.py": enum("RunStatus", writers=4)}
    )
    assert list(proposed(plangate)) == ["run"]
    assert "mail.MailStatus: its done state takes too long" in plangate("init").stdout


def test_each_candidate_that_cannot_be_read_is_named(tmp_path, plangate):
    dynamic = "import enum, os\nJobStatus = enum.Enum('JobStatus', os.listdir())\n"
    write(tmp_path, {"a.py": dynamic, "b.py": enum("OldStatus") + "print 'x'", "c.py": STATUS})
    unread = plangate("init").stdout.partition("Could not be read:")[2]
    assert "a.JobStatus: os.listdir is only known at run time" in unread
    assert "b.py:8: syntax error" in unread


def test_a_likely_bug_is_reported_and_not_licensed(tmp_path, plangate):
    fallback = """
def settle(job, word):
    try:
        job.status = Status(word)
    except ValueError:
        job.status = Status.DONE
"""
    write(tmp_path, {"app.py": STATUS + fallback})
    assert "app.py:10 [fallback-done]" in plangate("init").stdout
    assert [finding.rule for finding in lint(tmp_path).findings] == ["fallback-done"]


def test_a_built_copy_is_excluded(tmp_path, plangate):
    package = {"app/__init__.py": "", "app/jobs.py": STATUS}
    write(tmp_path, package | {f"build/lib/{path}": code for path, code in package.items()})
    assert (plangate("init").exit_code, plangate("lint").exit_code) == (0, 0)


MODELS = snippets("models.snippets")


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_what_watch_needs(tmp_path, plangate, name):
    column, _, code = MODELS[name].partition("\n")
    apps = "class ShopConfig(AppConfig):\n    label = 'store'\n"
    write(tmp_path, {"shop/__init__.py": "", "shop/apps.py": apps, "shop/models.py": code})
    (machine,) = proposed(plangate).values()
    assert machine["column"] == column.removeprefix("# ")
    assert {state.upper() for state in machine["terminal"]} == {"DONE", "CANCELLED"}
    assert [state.upper() for state in machine["interrupts"]] == ["CANCELLED"]
    assert "plangate watch -- pytest" in plangate("init").stdout
    assert plangate("lint").exit_code == 0


@pytest.mark.parametrize("files", [{}, {"app.py": STATUS}, {"pyproject.toml": BASE}])
def test_task_files_are_configured_with_or_without_python(tmp_path, plangate, files):
    tasks = "# Tasks\n\n- [x] 1. Build\n  - [ ] 1.1 Test\n"
    write(tmp_path, {".kiro/specs/shop/tasks.md": tasks, **files})
    assert plangate("init").exit_code == 0
    assert "done-too-early" in plangate("check").stdout
    assert ("machines" in (tmp_path / "pyproject.toml").read_text()) == bool(files)


def test_a_map_between_a_few_members_makes_no_machine(tmp_path, plangate):
    hooks = "import enum\nH = enum.Enum('H', 'PRE MID POST LOG')\n"
    write(tmp_path, {"app.py": hooks + "PIPELINE = {H.PRE: H.MID, H.MID: H.POST}\n"})
    assert plangate("init").exit_code == 2


@pytest.mark.parametrize(
    ("states", "done"),
    [
        ("OPEN SUBMITTED", "SUBMITTED"),
        ("SUBMITTED RUNNING FAILED", None),
        ("RUNNING NOT_DONE EXEC_DONE", "EXEC_DONE"),
        ("JOB_STATE_RUNNING JOB_STATE_NOT_DONE JOB_STATE_DONE", "JOB_STATE_DONE"),
    ],
)
def test_the_done_state_is_guessed_from_its_neighbours_too(tmp_path, plangate, states, done):
    write(tmp_path, {"app.py": enum("Status", states)})
    assert f'done = "{done or ""}"' in plangate("init", "--dry-run").stdout


@pytest.mark.parametrize(
    ("states", "head"),
    [
        ("app.RunState", "class RunState:\n    BUSY = 1\n    FAILED = 2\n    DONE = 3\n"),
        ("app.RunState", "class RunState:\n    busy = 'b'\n    failed = 'f'\n    done = 'd'\n"),
        ("app.RunState", "RunState = Namespace(BUSY=1, FAILED=2, DONE=3)\n"),
        ("engine.states.RunState", "from engine.states import (\n    Run,\n    RunState,\n)\n"),
    ],
)
def test_init_finds_states_that_are_no_enum_of_the_project(tmp_path, plangate, states, head):
    names = ["busy", "failed", "done"] if "busy" in head else ["BUSY", "FAILED", "DONE"]
    code = "".join(f"def to_{name}(run):\n    run.state = RunState.{name}\n" for name in names)
    write(tmp_path, {"app.py": f"from argparse import Namespace\n{head}{code}"})
    machine = proposed(plangate)["run"]
    assert (machine["states"], machine["writers"]) == (states, [f"app.to_{names[2]}"])


def test_the_enum_of_a_table_may_be_made_by_a_call(tmp_path, plangate):
    code = "from enum import Enum\nS = Enum('S', 'A B C')\nEDGES = [(S.A, S.B), (S.B, S.C)]\n"
    write(tmp_path, {"app.py": code})
    machine = proposed(plangate)["s"]
    assert (machine["states"], machine["transitions"]) == ("app.S", "app.EDGES")
