"""The task files that coding agents keep. Every sample here is model-written."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from plangate.checkers.steps import check_plan
from plangate.checkers.steps.discovery import task_files
from plangate.cli.main import main
from plangate.spec.errors import CannotCheck

SPEC_KIT = """# Tasks: Lending library

- [P] tasks = different files

## Phase 1: Setup

- [X] T001 Make the project
- [ ] T002 [P] Add the book model in src/book.py (depends on T001)
- [x] T003 [US1] Add loans — depends on T001, T002 and US1 tasks T004
- [x] T004 Count copies; it does not depend on T002

```sh
- [x] T001 only an example
```

## Exit criteria

- [ ] 3 readers have tried it
"""
KIRO = """# Implementation Plan

- [x] 1. Loans
- [x] 1.1 Lend a book
  - _Requirements: 2.1, 9.9_
- [-] 1.2 Take it back
  - [ ]* 1.3 Write property tests
-   [ ]   2. Fines
        - [x] 2.1 Work them out
          - _Depends: 1.1_

```json
{"waves": [[1], [2]]}
```
"""


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def issue(id_, status, *links, **keys):
    edges = [{"issue_id": id_, "depends_on_id": other, "type": kind} for kind, other in links]
    return {"id": id_, "status": status, "issue_type": "task", "dependencies": edges, **keys}


def claude(id_, status, blocked_by=(), blocks=()):
    return {"id": id_, "subject": "s", "status": status, "blockedBy": blocked_by, "blocks": blocks}


def master(id_, status, *waits, **keys):
    return {"id": id_, "title": "t", "status": status, "dependencies": waits, **keys}


def phase(id_, statuses, *waits, **keys):
    subtasks = [{"id": f"{id_}-{n}", "status": each} for n, each in enumerate(statuses.split())]
    return {"id": id_, "depends_on": waits, "subtasks": subtasks, **keys}


BEADS = lines(
    issue("lib-a", "open", ("parent-child", "lib-e")),
    issue("lib-e", "closed", ("related", "lib-a"), ("blocks", "external:other:api")),
    issue("lib-b", "hooked", ("blocks", "lib-a"), ("discovered-from", "lib-gone")),
)
CLAUDE = json.dumps({"tasks": [claude(0, "pending"), claude(1, "completed", [0])]}, indent=1)
PHASES = json.dumps({"phases": [phase("a", "completed pending"), phase("b", "completed", "a")]})
MASTER = json.dumps({"tasks": [master(1, "done", subtasks=[master(1, "review")])]}, indent=1)


def found(plan):
    report = check_plan(plan)
    assert not report.unchecked
    return [(finding.rule, finding.step) for finding in report.findings]


def early(*ids):
    return [("done-too-early", each) for each in ids]


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
@pytest.mark.parametrize(
    ("text", "counts", "fault"),
    [
        (SPEC_KIT, ("Spec Kit", 4, 3, 4), ("T003", 9)),
        (KIRO, ("Kiro", 6, 3, 1), (1, 3)),
        (BEADS, ("beads", 3, 1, 1), ("lib-e", 2)),
        (CLAUDE, ("Claude Code", 2, 1, 1), (1, 10)),
        (PHASES, ("Auto-Claude", 3, 2, 1), ("b", 1)),
        (MASTER, ("Task Master", 2, 1, 0), (1, 3)),
    ],
    ids=lambda each: each[0] if isinstance(each, tuple) else "",
)
def test_each_format_gives_its_counts_and_its_fault_on_its_own_line(text, counts, fault, saved):
    report = check_plan(saved(text))
    [plan], [finding] = report.result.plans, report.findings
    assert (plan.format, plan.steps, plan.done, plan.edges) == counts
    assert (finding.rule, finding.step, finding.line) == ("done-too-early", *fault)
    assert not report.unchecked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [ ] T1 a\n- [ ] T1 b\n- [ ] T1 c", [("duplicate-step", "T1")]),
        ("- [ ]\u00a0🔴 T1 a\r-[x] T2 (depends on T1)", early("T2")),
        ("- [ ] T1 a (depends on T9)", [("unknown-dependency", "T1")]),
        ("- [ ] T1 a. Depends on T2.\n- [ ] T2 b (after T1)", [("dependency-cycle", "T1")]),
        ("- [x] T1\n- [ ] T2\n- [x] T3\n- [x] T4 (depends on T1\u2013T3)", early("T4")),
        ("- [!] **T1** a\n- [x] T2 b\n  - **Dependencies**: T1", early("T2")),
        ("- [ ] T1 a\n- [x] T2 b (depends on\n  T1)", early("T2")),
        ("- [ ] T1 a (T2 depends on T1)\n- [x] T2 b, T1→T2", []),
        ("- [ ] ~~T1~~ a\n- [ ] T2 b (optional)\n- [x] T3 (depends on T1, T2)", []),
        ("- [x] T1 a\n  - [ ] 1. a note\n<!--\n- [ ] T1 -->", []),
        ("- [x] [P] [US1] a\n- [ ] [US1] b", []),
        ("- [x] 1. a\n  - [ ]\\* 1.1 b\n  - [ ] 1.2* c\n  - [ ] no id", []),
        ("- [ ] 1. a\n  - [x] 1.1 b\n    - Dependencies: react 18.2", []),
        ("* [x] **1.** a\n\t* [ ] **1.1** b", early(1)),
        ("- [x] 1 a\n- [x] 1.1 b\n- [ ] 1.1.1 c", early("1.1")),
        ("- [ ] 1. a\n- [x] 2. b\n  - Depends on: Task 1", early(2)),
        ("- [x] 1. a\n- [ ] 1. b\n  - [ ] 1.1 c", [("duplicate-step", 1)]),
    ],
)
def test_checklists(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (lines(issue("a", "open")), []),
        (lines(issue("a", "open"), issue("b", "closed", ("blocked-by", "a"))), early("b")),
        (lines(issue("a", None), issue("b", "closed", ("waits-for", "a"))), early("b")),
        (lines(issue("a", "deferred", ("parent", "b")), issue("b", "closed")), []),
        (
            lines(
                issue("a", "open"), issue("b", "closed", ("blocks", "a"), close_reason="Won't do")
            ),
            [],
        ),
        (lines(issue("a", "open", ("parent", "b"), ("blocks", "b")), issue("b", "open")), []),
        (lines(issue("a", "open", ("parent-child", "z"))), [("unknown-dependency", "a")]),
        (lines(issue("a", "open", dependency_count=1), {"_type": "memory"}), []),
        ([claude("1", "pending", blocks=["2"]), claude("2", "done")], early(2)),
        ([claude("1", "deleted"), claude("2", "completed", ["1"])], []),
        ([claude("1", "pending", blocks=["9"])], [("unknown-dependency", 1)]),
        ([claude(1, "pending", [2]), claude(2, "pending", [1])], [("dependency-cycle", 1)]),
        ({"tasks": [master(1, "In Progress"), master(2, "done", 1)]}, early(2)),
        ({"tasks": [master(1, "cancelled"), master(2, "deferred"), master(3, "done", 1, 2)]}, []),
        ({"phases": [phase("a", "pending"), phase("b", "completed failed", "a")]}, []),
        ({"phases": [phase("a", "pending", phase=1), phase("b", "completed", 1)]}, early("b")),
        ({"phases": [phase("a", "pending", status="completed")]}, early("a")),
        ({"phases": [phase("a", "pending", "z")]}, [("unknown-dependency", "a")]),
        ({"phases": [{"phase": 1, "chunks": [{"id": 1, "status": "pending"}]}]}, []),
        ({"status": "done", "subtasks": [{"id": "a", "status": "pending"}]}, early("plan")),
        ({"qa_signoff": {"status": "fixes_applied"}, "phases": [phase("a", "pending")]}, []),
    ],
)
def test_trackers(plan, expected):
    assert found(plan) == expected


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("- [x] milk\n- [ ] eggs", "neither Spec Kit's ids"),
        ("- [ ] T001 a\n- [ ] 2. b", "fits both the Spec Kit and Kiro formats"),
        ("- [ ] T001 a\n\n```\n- [x] T002 b\n", "plan:3:1: this fence is never closed"),
        ("- [ ] T1 a\n```yaml\nsteps:\n- {n: 1, effect: read}\n```", "both a checklist"),
        ({"tasks": [master(1, "done", subject="s")]}, "fits both the Task Master and Claude Code"),
        ({"tasks": [{"id": 1, "name": "a", "needs": [1]}]}, "fits no known format"),
        ({"spec": "a", "qa_signoff": {}}, "fits no known format"),
        (claude("1", "pending"), "give the folder"),
        (BEADS + "<<<<<<< HEAD\n", "plan:4:1: .*a merge conflict"),
        (BEADS + "{oops}\n", "plan:4:2: not valid JSON"),
        (lines(issue("a", "open", dependencies=["b"])), "an object with a 'depends_on_id'"),
    ],
)
def test_what_fits_no_format_or_two_is_refused(plan, message):
    with pytest.raises(CannotCheck, match=message):
        check_plan(plan)


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        ({"tasks": [master(1, "done"), master(2, "done", dependsOn=[9])]}, "'dependencies'?"),
        ({"tasks": [master(1, "done"), master(2, "done", meta={"after": 1})]}, "'after'"),
        ({"tasks": [master(1, "done")], "edges": [{"from": 1, "to": 1}]}, "'edges'"),
        (lines(issue("a", "open"), issue("b", "open", blocks=["a"])), "'blocks'"),
        ({"task_nodes": [{"task": "t", "dep": [0]}]}, "'dep'"),
        ({"tasks": [master(1, "pending"), master(2, "shipped", 1)]}, "status 'shipped'"),
    ],
)
def test_what_could_not_be_read_is_no_pass(plan, named):
    report = check_plan(plan)
    assert report.exit_code == 2
    assert named in report.unchecked[0]
    assert "inconclusive" in {rule.result for rule in report.rules}


def test_each_open_part_is_a_fault_of_its_own_wherever_it_moves():
    before = check_plan("- [x] 1. a\n- [ ] 1.1 b").findings
    after = check_plan("# Plan\n- [x] 1. new words\n- [ ] 1.1 b\n- [ ] 1.2 c").findings
    assert [each.identity == before[0].identity for each in after] == [True, False]


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {
        "specs/001-loans/tasks.md": SPEC_KIT,
        ".kiro/specs/loans/tasks.md": KIRO,
        ".kiro/specs/notes/tasks.md": "Nothing yet.",
        ".beads/issues.jsonl": BEADS,
        ".claude/tasks/9.json": json.dumps(claude("9", "pending")),
        ".claude/tasks/10.json": "\n" + json.dumps(claude("10", "completed", ["9"])),
        "tasks/index.json": "{}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_files_that_are_discovered_are_checked_and_a_folder_is_one_plan(project):
    plans = task_files(project)
    assert plans[:2] == ["specs/*/tasks.md", ".kiro/specs/loans/tasks.md"]
    Path("pyproject.toml").write_text(f"[tool.plangate.check]\nplans = {json.dumps(plans)}")
    report = json.loads(CliRunner().invoke(main, ["check", "--output-format", "json"]).stdout)
    assert (len(report["plans"]), report["unchecked"]) == (4, [])
    assert (".claude/tasks/10.json", 2) in {(f["path"], f["line"]) for f in report["findings"]}


def test_the_graph_marks_done_tasks_and_draws_what_is_part_of_what(project):
    drawn = CliRunner().invoke(main, ["graph", ".kiro/specs/loans/tasks.md"]).stdout
    assert (drawn.count("(done)"), drawn.count("part of"), drawn.count("-->")) == (3, 4, 1)
    assert "done-too-early" in drawn and "side by side" not in drawn
