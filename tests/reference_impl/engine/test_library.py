"""The further capabilities as a program uses them: what the protocol cannot ask."""

import os
import sqlite3
from contextlib import closing

import pytest
from programs import ROOT

from plangate.reference_impl import (
    Denied,
    Disposition,
    Engine,
    Limits,
    Refused,
    Settings,
    SqlStore,
    TaskStatus,
    Verdict,
    Work,
    open_store,
)

MET = [Verdict(criterion="it runs", outcome="met", evidence="exit 0")]


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def start(tmp_path, clock):
    def started(*items, criteria=("it runs",), **options):
        options = {"workspaces": tmp_path / "all", "clock": clock} | options
        engine = Engine(SqlStore(db), **options)
        engine.submit("a", criteria, items or [Work("w", ("a.py",))], objective="Ship it")
        engine.review("a", 0, approve=True)
        return engine

    with closing(sqlite3.connect(":memory:")) as db:
        yield started


def write_artifacts(engine, task):
    for path in engine.brief("a", 0, task).artifacts:
        file = engine.workspace("a") / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("made")


def hand_in(engine, task, *tests, reviewer="bo"):
    for command, passed in tests:
        engine.record_test_run("a", 0, task, command=command, passed=passed)
    return engine.hand_in("a", 0, task, author="ada", reviewer=reviewer, tool_calls=1).plan


def deliver(engine, *tasks):
    for task in tasks:
        write_artifacts(engine, task)
        hand_in(engine, task, ("pytest", True))
    return engine


def test_by_default_no_writer_completes_a_task_and_the_gate_says_what_it_lacked(start):
    engine = start()
    with pytest.raises(Refused, match="use hand_in"):
        engine.task("a", 0, "w", "COMPLETED")
    (item,) = hand_in(engine, "w").items
    assert (item.status, item.reason) == ("REJECTED", "a.py is missing; no test run is recorded")


def test_a_passing_command_does_not_cover_for_a_failing_one(start):
    engine = start()
    write_artifacts(engine, "w")
    assert (
        hand_in(engine, "w", ("pytest", False), ("ruff", True)).items[0].reason == "pytest failed"
    )


def test_reopened_work_needs_a_new_test_run_and_new_evidence(start):
    engine = deliver(start(), "w", 0)
    engine.task("a", 0, "w", TaskStatus.IN_PROGRESS)
    assert hand_in(engine, "w").items[0].reason == "no test run is recorded"
    engine.task("a", 0, "w", TaskStatus.IN_PROGRESS)
    deliver(engine, "w")
    assert "round-2/report.md is missing" in hand_in(engine, 1, ("e2e", True)).assemblies[1].reason


def test_an_author_under_another_spelling_is_no_reviewer_and_the_work_waits(start):
    engine = start()
    write_artifacts(engine, "w")
    assert hand_in(engine, "w", ("pytest", True), reviewer=" Ada").items[0].status == "BLOCKED"
    assert hand_in(engine, "w").status == "INTEGRATING"


def test_a_hand_in_that_is_delivered_again_cannot_undo_the_first(start):
    engine = deliver(start(), "w")
    (engine.workspace("a") / "a.py").unlink()
    with pytest.raises(Refused, match="already COMPLETED"):
        hand_in(engine, "w")


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "reference-engine.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0], {})  # noqa: S102
    with open_store("engine.db") as store:
        assert store.load("invoices").status == "COMPLETED"


def test_an_exit_code_is_not_taken_for_a_result(start):
    with pytest.raises(TypeError, match="True or False"):
        start().record_test_run("a", 0, "w", command="pytest", passed=1)


def test_a_gate_with_no_folder_says_so(start):
    with pytest.raises(Refused, match="workspaces="):
        hand_in(start(workspaces=None), "w")


def test_an_artifact_outside_the_workspace_or_an_empty_folder_is_missing(start, tmp_path):
    engine = start(Work("w", ("link.py", "../../x.py", "empty")))
    (tmp_path / "x.py").write_text("not this project's")
    (engine.workspace("a") / "link.py").symlink_to(tmp_path / "x.py")
    (engine.workspace("a") / "empty").mkdir()
    assert hand_in(engine, "w", ("pytest", True)).items[0].reason.count("is missing") == 3


def test_each_name_has_its_own_folder_under_the_workspaces(start, tmp_path):
    engine = start()
    names = ["a", "", ".", "..", "../x", "a/b", "a%2Fb"]
    folders = {engine.workspace(name).resolve() for name in names}
    assert len(folders) == len(names)
    assert {folder.parent for folder in folders} == {(tmp_path / "all").resolve()}


def test_a_tree_may_be_32_levels_deep_and_no_deeper(start):
    chain = [Work(f"w{n}", ("a.py",), parent=f"w{n - 1}" if n else None) for n in range(33)]
    engine = start(*chain[:32])
    assert engine.brief("a", 0, "w30").assembles == ("w31",)
    with pytest.raises(Refused, match="32 levels"):
        engine.replan("a", 0, chain)


def test_a_judge_reads_the_work_and_its_verdict_completes_the_plan(start):
    def judge(session):
        session.summary = session.read(session.material.evidence[0], cost=0.1)
        assert "a.py" in session.list()
        return MET

    engine = deliver(start(), "w", 0)
    assert engine.judge("a", 0, 0, judge).status == "COMPLETED"
    assert engine.reports("a", 0)[0].summary == "made"


@pytest.mark.parametrize(
    "judge",
    [
        lambda session: 1 / 0,
        lambda session: None,
        lambda session: [],
        lambda session: ["met"],
        lambda session: session.read("../a.py"),
        lambda session: session.spend(-1) or MET,
        lambda session: session.spend(1.01) or MET,
        lambda session: [session.list() for _ in range(11)] and MET,
    ],
)
def test_a_judge_that_goes_wrong_costs_one_attempt_and_raises_nothing(judge, start):
    plan = deliver(start(), "w", 0).judge("a", 0, 0, judge).plan
    assert (plan.status, [each.open for each in plan.judgements]) == ("EVALUATING", [False, True])


def test_ten_turns_of_a_tenth_are_within_the_cap(start):
    def judge(session):
        return [session.list(cost=0.1) for _ in range(10)] and MET

    assert deliver(start(), "w", 0).judge("a", 0, 0, judge).status == "COMPLETED"


def test_a_late_verdict_is_not_heard_even_if_no_pass_came_between(start, clock):
    engine = deliver(start(), "w", 0)
    clock.now = 301
    with pytest.raises(Refused, match="closed"):
        engine.verdict("a", 0, 0, MET)


def test_awkward_files_neither_hang_nor_flood_the_judge(start, tmp_path):
    engine = deliver(start(), "w", 0)
    folder, session = engine.workspace("a"), engine.judge_session("a", 0, 0)
    os.mkfifo(folder / "pipe")
    (folder / "big").write_bytes(b"\xff" * 300_000)
    (folder / "loop").symlink_to("loop")
    (tmp_path / "secret").write_text("kept")
    (folder / "out").symlink_to(tmp_path / "secret")
    for path in ("pipe", "loop/../out"):
        with pytest.raises(Denied):
            session.read(path)
    assert session.read("big").endswith("[cut after 200,000 characters]")


def test_one_pass_ends_every_lease_that_has_run_out(start, clock):
    engine = start(*(Work(name, ("a.py",)) for name in "xyz"), limits=Limits(lease_seconds=60))
    for name in "xyz":
        engine.task("a", 0, name, TaskStatus.IN_PROGRESS)
    clock.now = 59
    engine.heartbeat("a", 0, "z")
    clock.now = 61
    engine.recompute()
    statuses = [item.status for item in engine.initiative("a").plan.items]
    assert statuses == ["INTERRUPTED", "INTERRUPTED", "IN_PROGRESS"]


def test_a_refused_plan_says_why_it_waits(start):
    engine = start(settings=Settings(auto_replan=False))
    engine.task("a", 0, "w", TaskStatus.FAILED)
    standing = engine.standing("a")
    assert (standing.disposition, standing.awaiting_decision) == (Disposition.DISABLED, True)
    engine.task("a", 0, "w", TaskStatus.IN_PROGRESS)
    assert engine.standing("a").disposition is None


def test_a_plan_parked_in_evaluating_says_why(start):
    engine = deliver(start(wired=["integrate"]), "w", 0)
    assert engine.standing("a").parked == "evaluate is not wired"
    engine.wire("evaluate")
    for judgement in range(3):
        engine.judge_error("a", 0, judgement)
    assert engine.standing("a").parked == "no judgement of this round gave a report"


def test_a_plan_with_no_criteria_parks_and_says_so(start):
    assert deliver(start(criteria=[]), "w", 0).standing("a").parked.endswith("no criteria")


def test_a_parked_plan_is_logged_on_each_pass(start, caplog):
    engine = deliver(start(wired=["evaluate"]), "w")
    engine.recompute()
    engine.recompute()
    assert caplog.messages == ["initiative 'a' is parked: integrate is not wired"] * 2


def test_a_memory_that_fails_costs_no_completion_and_is_tried_again(start):
    class Flaky(list):
        def capture(self, key, initiative):
            self.append(key)
            if len(self) == 1:
                raise OSError("away")

    engine = deliver(start(memory=(memory := Flaky())), "w", 0)
    assert engine.verdict("a", 0, 0, MET).status == "COMPLETED"
    engine.recompute()
    engine.recompute()
    assert memory == ["retro:a/0"] * 2
