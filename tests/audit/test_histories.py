"""Any machine, from any status log."""

import json
import sqlite3
import tomllib
from contextlib import closing
from itertools import pairwise, permutations
from random import Random

import pytest
from click.testing import CliRunner
from ledgers import DELIVERED, Tables, at, blamed, broken
from status_logs import JOB, TABLE, Log, audit_with

from plangate.cli.main import main
from plangate.spec.errors import CannotCheck

RUN = "queued running succeeded"


def edges(report):
    return [(each.rule, each.entity, *each.edge) for each in report.findings]


@pytest.mark.parametrize(
    ("form", "optional"),
    [
        ("sqlite", ""),
        ("csv", "previous"),
        ("jsonl", "seq actor"),
        ("folder", ""),
        ("postgres", "previous actor seq"),
    ],
)
def test_each_faulty_hop_is_one_finding_and_a_repeat_is_none(form, optional, tmp_path, request):
    log = Log(optional).tell("good", "queued queued running running succeeded succeeded")
    log.tell("bad", "queued failed queued failed queued running succeeded running")
    Random(0).shuffle(log.rows)
    where = request.getfixturevalue("postgres_url") if form == "postgres" else tmp_path
    report = audit_with(JOB + TABLE, getattr(log, form)(where), histories={"job": "log"})
    assert edges(report) == [
        ("forbidden-edge", "bad", "queued", "failed"),
        ("forbidden-edge", "bad", "queued", "failed"),
        ("terminal-has-exit", "bad", "succeeded", "running"),
        ("forbidden-edge", "bad", "succeeded", "running"),
    ]
    assert len({(each.rule, each.identity) for each in report.findings}) == 4
    assert "job: 2 ids, 14 rows, 9 hops, 2 succeeded" in report.summary


@pytest.mark.parametrize(
    ("keys", "story", "rules"),
    [
        ("", "succeeded", set()),
        ("", "failed running queued", set()),
        ("", "queued succeeded", {"single-predecessor"}),
        ("", f"{RUN} failed", {"terminal-has-exit"}),
        ("", "queued paused", {"forbidden-edge"}),
        ("", "paused", {"forbidden-edge"}),
        ("", "Queued JobStatus.RUNNING 3.0", set()),
        ('initial = "queued"', "running", {"forbidden-edge"}),
        ('forbidden = ["failed -> running"]', "failed running", {"forbidden-edge"}),
        (TABLE, "running", {"forbidden-edge"}),
    ],
)
def test_each_key_of_the_machine_holds_with_no_table(keys, story, rules, tmp_path):
    source = Log().tell("good", RUN).tell("j", story).csv(tmp_path)
    assert broken(audit_with(f"{JOB}values.succeeded = 3\n{keys}", source)) == rules


def test_a_log_may_begin_after_its_entities_did(tmp_path):
    source = Log().tell("j", "running succeeded").csv(tmp_path)
    assert "creation-rows = false" in audit_with(JOB + TABLE, source).findings[0].notes["repair"]
    assert audit_with(JOB + TABLE, source, creation_rows=False).exit_code == 0
    source = Log("previous").tell("j", "!running succeeded").csv(tmp_path)
    assert audit_with(JOB + TABLE, source).exit_code == 0


@pytest.mark.parametrize(
    ("story", "found"),
    [
        ("queued !running succeeded", [("ledger-gap", "error")]),
        ("queued !running running", [("ledger-gap", "error")]),
        (f"{RUN} !queued running", [("terminal-has-exit", "error"), ("ledger-gap", "error")]),
        (f"{RUN} !running succeeded", [("ledger-gap", "warning")]),
    ],
)
def test_previous_shows_a_change_that_has_no_row(story, found, tmp_path):
    report = audit_with(JOB + TABLE, Log("previous").tell("j", story).csv(tmp_path))
    assert [(each.rule, each.severity) for each in report.findings] == found


def test_a_row_that_was_logged_twice_is_one_hop(tmp_path):
    log = Log("previous").tell("j", RUN)
    log.rows *= 2
    assert audit_with(JOB + TABLE, log.csv(tmp_path)).findings == []


def test_actors_say_who_may_complete(tmp_path):
    log = Log("actor").tell("good", f"{RUN}/Rene\u0301 succeeded/admin").tell("bad", f"{RUN}/admin")
    for actors in (["rené"], {"job": "rené"}):
        report = audit_with(JOB, log.csv(tmp_path), actors=actors)
        assert blamed(report) == [("sole-writer", "bad")]
    assert audit_with(JOB, log.csv(tmp_path)).exit_code == 0
    with pytest.raises(ValueError, match="is not a name or a list of names"):
        audit_with(JOB, log.csv(tmp_path), actors=[])
    with pytest.raises(CannotCheck, match="has no column actor"):
        audit_with(JOB, Log().tell("j", RUN).csv(tmp_path), actors=["worker"])


@pytest.mark.parametrize("optional", ["", "previous"])
def test_rows_of_one_time_are_read_in_a_lawful_order_and_that_is_said(optional, tmp_path):
    log, story = Log(optional), "queued running failed queued running succeeded"
    for number, order in enumerate(list(permutations(range(6)))[::7]):
        rows = Log(optional).tell(number, story, step=0).rows
        log.rows += [rows[position] for position in order]
    log.tell("bad", "queued failed succeeded", step=0)
    report = audit_with(JOB + TABLE, log.csv(tmp_path))
    assert {entity for _, entity in blamed(report)} == {"bad"}
    assert ("more lawful order than the stored one" in report.summary) == (not optional)


def test_equal_times_do_not_turn_a_shortcut_into_a_beginning(tmp_path):
    source = Log().tell("j", "queued succeeded", step=0).csv(tmp_path)
    no_terminal = JOB.replace('terminal = ["succeeded"]', "")
    assert broken(audit_with(no_terminal, source)) == {"single-predecessor"}


def test_seq_settles_equal_times_and_may_stand_in_for_them(tmp_path):
    log = Log("seq").tell("j", "queued succeeded running", step=0)
    assert "terminal-has-exit" in broken(audit_with(JOB, log.csv(tmp_path)))
    log.columns.remove("at")
    assert "terminal-has-exit" in broken(audit_with(JOB, log.csv(tmp_path)))


def test_too_many_orders_are_no_pass(tmp_path, monkeypatch):
    monkeypatch.setattr("plangate.audit.judging.ties.MOST_ORDERS", 1)
    log = Log().tell("good", RUN).tell("j", "succeeded" + " failed queued" * 4, step=0)
    report = audit_with(JOB + TABLE, log.csv(tmp_path))
    assert (report.exit_code, "too many orders; add `seq`" in report.unchecked[0]) == (2, True)


def test_an_unreadable_status_costs_only_its_own_hops(tmp_path):
    log = Log().tell("j", f"{RUN} failed")
    log.rows[1]["status"] = ""
    assert broken(audit_with(JOB, log.csv(tmp_path))) == {"malformed-row", "terminal-has-exit"}


@pytest.mark.parametrize("seed", range(5))
def test_the_printed_edges_can_be_pasted_and_make_the_log_lawful(seed, tmp_path):
    random, log, counts = Random(seed), Log(), {}
    for number in range(6):
        words = random.sample(["new", "on-hold", 'a"b', "é", "done"], 3)
        log.tell(number, " ".join(words))
        for edge in pairwise([None, *words]):
            counts[edge] = counts.get(edge, 0) + 1
    first = audit_with("", source := log.csv(tmp_path))
    assert (first.exit_code, first.findings) == (2, [])
    assert {(each.source, each.target): each.count for each in first.result.edges} == counts
    pasted = "\n".join(first.details)
    assert tomllib.loads(pasted)["tool"]["plangate"]["machines"]["log"]["done"] == "done"
    assert audit_with(pasted, source).exit_code == 0


@pytest.mark.parametrize(
    ("config", "stories", "reason"),
    [
        ('[tool.plangate.machines.job]\nstates = ["a", "b"]\ndone = "b"', ["a b"], "no rule is on"),
        (JOB, ["queued", "running", "succeeded"], "is `id` the entity's own?"),
    ],
)
def test_a_log_that_no_rule_judged_is_no_pass(config, stories, reason, tmp_path):
    log = Log()
    for number, story in enumerate(stories):
        log.tell(number, story)
    report = audit_with(config, log.csv(tmp_path))
    assert (report.exit_code, reason in report.unchecked[0]) == (2, True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("logs", "no table logs; did you mean 'log'"),
        ("select id, status as state, at from log", "no column status.*its columns are id, state"),
        ("select *, status as id from log", "two columns named id"),
        ("select * from log where false", "the history is empty"),
    ],
)
def test_rows_that_are_not_a_history_are_refused(rows, message, tmp_path):
    with pytest.raises(CannotCheck, match=message):
        audit_with(JOB, Log().tell("j", RUN).sqlite(tmp_path), histories={"job": rows})


@pytest.mark.parametrize("table", ["events", '"Job Events"', '"Job Events.csv"', "job_events"])
def test_a_select_reads_a_lone_file_by_its_own_headings(table, tmp_path):
    lines = ["Export", "Job ID;State;When;Live", f"7;succeeded;{at(0)};1", f"7;failed;{at(1)};1"]
    (path := tmp_path / "Job Events.csv").write_text("\n".join(lines))
    rows = f'select "Job ID" as id, state as status, "When" as at from {table} where live = 1'
    assert blamed(audit_with(JOB, path, histories={"job": rows})) == [("terminal-has-exit", "7")]


def test_a_further_part_of_an_export_is_not_passed_over(tmp_path):
    folder = Log().tell("j", RUN).folder(tmp_path)
    for name in ("log (2).csv", "login.csv"):
        (folder / name).write_text("id,status,at")
    [reason] = audit_with(JOB, folder, histories={"job": "log"}).unchecked
    assert "log (2).csv was not read" in reason


def test_several_machines_are_kept_apart_and_the_lifecycle_is_still_read(tmp_path):
    path = Tables().tell("7", DELIVERED).tell("p", "EXECUTING").sqlite(tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("create table log (kind, id, status, at)")
        rows = [("job", "running"), ("Order", "running"), ("Order", "queued"), ("job", "succeeded")]
        for second, (kind, status) in enumerate(rows):
            db.execute("insert into log values (?, 7, ?, ?)", [kind, status, at(second)])
    histories = {name: f"select * from log where kind = '{name}'" for name in ("job", "Order")}
    machines = {"Order": {"running": ["done"], "queued": []}}
    report = audit_with(JOB, path, histories=histories, machines=machines)
    assert [each.message for each in report.findings] == [
        "plan p began as EXECUTING",
        "Order 7 went from RUNNING to QUEUED",
    ]
    histories["Order"] += " and false"
    report = audit_with(JOB, path, histories=histories, machines=machines)
    assert "no row in the Order query" in report.unchecked[0]


def test_since_and_explain_work_on_any_history(tmp_path):
    source = Log().tell("j", "queued succeeded running failed", step=100).csv(tmp_path)
    assert broken(audit_with(JOB, source, since=at(150))) == {"terminal-has-exit"}
    told = audit_with(JOB, source, explain="j").details
    assert told[1] == "2026-03-01 09:01:40Z  queued -> succeeded  <- single-predecessor"


def test_a_baseline_entry_covers_one_hop_only(tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(main, arguments)

    monkeypatch.chdir(tmp_path)
    config = '[tool.plangate.audit]\nsource = "log.csv"\n'
    (tmp_path / "pyproject.toml").write_text(JOB + config)
    Log().tell("j", f"{RUN} queued").csv(tmp_path)
    assert [run(name).exit_code for name in ("audit", "baseline", "audit")] == [1, 0, 0]
    Log().tell("j", f"{RUN} queued running succeeded queued").csv(tmp_path)
    [finding] = json.loads(run("audit", "--output-format=json").stdout)["findings"]
    assert (finding["line"], finding["from"], finding["to"]) == (8, "succeeded", "queued")
    Log().tell("j", f"queued {RUN} queued").csv(tmp_path)  # the same edge, at another time
    assert run("audit").exit_code == 1


def test_a_history_may_be_a_files_path_with_no_source(tmp_path, monkeypatch):
    Log().tell("j", RUN).folder(tmp_path)
    config = '[tool.plangate.audit.histories]\njob = "exports/log.csv"\n'
    (tmp_path / "pyproject.toml").write_text(JOB + config)
    monkeypatch.chdir(tmp_path / "exports")
    assert "job: 1 id, 3 rows" in CliRunner().invoke(main, ["audit"]).stdout
