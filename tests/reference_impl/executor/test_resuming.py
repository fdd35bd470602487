"""A resume believes only what the journal and the recovery probes bear out."""

import json
from pathlib import Path

import pytest
from run_plans import failure, journal_of, query, run_here, states, tool_step

from plangate.reference_impl.executor.live import execution
from plangate.spec.errors import CannotCheck

OUT = {"file": "out.csv"}
EXPORT = tool_step(1, "export", OUT, writes=["./out.csv"], recovery=[])


@pytest.fixture
def run(tmp_path, sqlite_file):
    def run(*steps, export, other=None, **settings):
        tools = {"export": export, "other": other}
        return run_here(tmp_path, sqlite_file, *steps, tools=tools, **settings)

    return run


def whole():
    Path("out.csv").write_text("1\n2\n")


def raises():
    Path("out.csv").write_text("1\n")
    raise OSError("connection reset")


def says_it_failed():
    Path("out.csv").write_text("1\n")
    return {"status": "error"}


def returns_when_told(call):
    Path("out.csv").write_text("1\n")
    call.cancelled.wait(20)


class FailingJob:
    def start(self):
        Path("out.csv").write_text("1\n")

    def poll(self, job):
        return "FAILED"

    cancel = poll


def die_in_the_tool(folder):
    """Leave the journal as a kill during the first call would."""
    lines = journal_of(folder).read_text().splitlines(keepends=True)
    assert json.loads(lines[1])["kind"] == "started"
    journal_of(folder).write_text("".join(lines[:2]))


@pytest.mark.parametrize("recovery", [[], OUT])
@pytest.mark.parametrize("tool", [raises, says_it_failed, returns_when_told, FailingJob(), None])
def test_half_a_file_is_not_done_until_the_tool_is_called_again(tmp_path, run, tool, recovery):
    step = EXPORT | {"recovery": recovery}
    deadline = 0.5 if tool is returns_when_told else 20
    assert run(step, export=tool or raises, deadline=deadline).exit_code == 1
    if tool is None:
        die_in_the_tool(tmp_path)
    report = run(step, export=whole)
    assert "did not finish" in failure(report)
    assert "--rerun 1" in report.findings[-1].notes["next"]
    assert run(step, export=whole, rerun=[1]).exit_code == 0
    assert Path("out.csv").read_text() == "1\n2\n"


@pytest.mark.parametrize(("first", "detail"), [(whole, "had already happened"), (raises, "")])
def test_a_recovery_probe_that_can_tell_settles_a_killed_step(tmp_path, run, first, detail):
    step = EXPORT | {"recovery": OUT | {"min_lines": 2}}
    run(step, export=first)
    die_in_the_tool(tmp_path)
    (result,) = run(step, export=whole).result.steps
    assert (result.state, result.detail) == ("done", detail)


def test_a_tool_that_left_none_of_its_files_runs_again_also_with_other_args(run):
    assert run(EXPORT | {"args": {"by": 0}}, export=lambda by: 1 / by).exit_code == 1
    assert run(EXPORT, export=whole).exit_code == 0


def test_a_step_is_marked_as_done_only_if_its_success_probes_hold(run):
    step = EXPORT | {"success": [{"job": "SUCCEEDED"}, OUT | {"min_lines": 2}]}
    run(step, export=raises)
    assert "fewer than 2" in failure(run(step, export=raises, mark_done=[1]))
    whole()
    assert run(step, export=raises).exit_code == 1
    assert run(step, export=raises, mark_done=[1]).exit_code == 0
    assert run(step, export=raises).exit_code == 0


@pytest.mark.parametrize(
    ("later", "is_explained"),
    [
        ({}, False),
        ({"writes": ["./stamp"]}, False),
        ({"writes": ["./stamp", "./out.csv"]}, True),
        ({"writes": ["./stamp"], "reads": ["./out.csv"], "effect": "destructive"}, True),
    ],
)
def test_a_finished_file_that_has_gone_is_noticed(run, later, is_explained):
    steps = EXPORT, tool_step(2, "other", {"file": "stamp"}, 1, **later)
    settings = {"export": whole, "other": Path("stamp").touch, "allow_destructive": True}
    assert run(*steps, **settings).exit_code == 0
    Path("out.csv").unlink()
    if not is_explained:
        with pytest.raises(CannotCheck, match=r"there is no out\.csv.*--rerun 1"):
            run(*steps, **settings)
    assert run(*steps, **settings, rerun=[] if is_explained else [1]).exit_code == 0
    assert Path("out.csv").exists() != is_explained


@pytest.mark.parametrize(
    ("reference", "most", "expected"),
    [
        ("$due.rows$", 250, [{"x": x} for x in range(250)]),
        ("$due.rows[199].x$", 200, 199),
        ("$due.rowcount$", 200, 250),
        *((cut, 200, None) for cut in ("$due.rows$", "$due$", "$due.rows[-1]$", "of $due.rows$")),
    ],
)
def test_a_reference_never_passes_on_cut_rows(
    run, sqlite_file, monkeypatch, reference, most, expected
):
    monkeypatch.setattr(execution, "MOST_ROWS_PASSED_ON", most)
    values = ", ".join(f"({x})" for x in range(250))
    query(sqlite_file, f"create table t (x int); insert into t values {values}")
    due = {"n": "due", "tool": "run_sql", "effect": "read", "args": {"q": "select x from t"}}
    use = EXPORT | {"n": "use", "args": {"rows": reference}, "depends_on": ["due"]}
    given = []
    report = run(due, use, export=lambda rows: given.append(rows) or whole())
    assert given == ([expected] if expected else [])
    assert expected or "only 200 of its 250 rows" in failure(report)


@pytest.mark.parametrize("found", [{"text": "card **** 4242"}, {"token": "abc-123-def"}])
def test_stars_are_a_lost_secret_only_where_the_journal_put_them(run, found):
    draft = {"n": 0, "tool": "other", "effect": "read"}
    steps = draft, EXPORT | {"args": {"given": "<node-0>"}, "depends_on": [0]}
    seen = []
    tools = {"other": lambda: found, "export": lambda given: seen.append(given)}
    run(*steps, **tools)
    report = run(*steps, **tools)
    if "token" in found:
        assert "did not keep; --rerun 0" in failure(report)
        assert states(run(*steps, **tools, rerun=[0]))[0][0] == "done"
    assert seen == [found, found]


def passed_on(run, found, reference):
    """The report of a run, and what its second step got for a reference to the first."""
    draft = {"n": 0, "tool": "other", "effect": "read"}
    use = EXPORT | {"args": {"given": reference}, "depends_on": [0]}
    seen = []
    return run(draft, use, other=lambda: found, export=lambda given: seen.append(given)), seen


ROWS = {"rows": [{"id": 7, "name": "north"}]}


@pytest.mark.parametrize(
    ("found", "reference", "expected"),
    [
        (ROWS, "<node-0>.rows[0]", {"id": 7, "name": "north"}),
        (ROWS, "<node-0>['rows'][-1].id", 7),
        (ROWS, "Order <node-0>.rows[0].id. Ship it.", "Order 7. Ship it."),
        (ROWS, "$0.rows[0].name$.csv", "north.csv"),
        ([4, 5], "<node-0>[1]", 5),
        ([4, 5], "Count <node-0>.", "Count [4, 5]."),
        ("north", "<node-0>.csv", "north.csv"),
    ],
)
def test_a_path_after_a_reference_picks_a_part(run, found, reference, expected):
    assert passed_on(run, found, reference)[1] == [expected]


@pytest.mark.parametrize(
    ("found", "reference", "lacking"),
    [
        (ROWS, "<node-0>.rows[1]", "1"),
        (ROWS, "see <node-0>.output", "output"),
        ("north", "<node-0>.rows[0]", "rows"),
        (ROWS, "<node-0>.rows[0].name.first", "first"),
        (None, "<node-0>.id", "id"),
    ],
)
def test_a_path_that_leads_nowhere_fails_the_step(run, found, reference, lacking):
    report, seen = passed_on(run, found, reference)
    assert f"there is no {lacking!r} in it" in failure(report)
    assert not seen
