"""Ledgers of generated runs: lawful engines audit clean, and faults that leave a mark do not."""

import sqlite3
from contextlib import closing
from random import Random

import pytest
from engines.faults import FAULTS
from engines.variants import FREEDOMS, variant
from ledgers import COLUMNS, HOPS, REPORTS, Tables, audited, broken
from walks import episodes, send

from plangate.core.rules import rules_of
from plangate.reference_impl.adapter import Adapter

AUDITED = {rule.name for rule in rules_of("audit")}

# These lose or hide a report, or stall on one, and leave rows that a lawful engine could write.
LEAVE_NO_MARK = {
    "regression-deletes-reports",
    "evidence-is-trimmed",
    "lost-race-rolls-back-report",
    "reports-sorted-by-judgement",
    "old-unmet-report-stalls",
}
WORK = [{"id": "w", "kind": "work", "artifacts": ["out"]}]


def stored_by(engine, *, seed, count):
    tables = Tables()
    for number, _ in enumerate(episodes(engine, seed=seed, count=count)):
        tables.take(f"{number}-", engine)
    return tables


def test_the_reference_engines_own_database_audits_clean(tmp_path):
    completed = 0
    with closing(Adapter()) as adapter:
        for _ in episodes(adapter, seed=0, count=4):
            with closing(sqlite3.connect(tmp_path / "engine.db")) as copy:
                copy.execute("pragma synchronous = off")
                adapter.scratch.connection.backup(copy)
            report = audited(tmp_path / "engine.db")
            assert (report.findings, report.exit_code) == ([], 0)
            completed += report.result.reached["COMPLETED"]
    assert completed > 0


@pytest.mark.parametrize("side", range(3))
def test_either_side_of_every_freedom_audits_clean_with_any_optional_columns(side, tmp_path):
    choices = {name: values[side % len(values)] for name, values in FREEDOMS.items()}
    tables = stored_by(variant(**choices)(), seed=0, count=8)
    Random(side).shuffle(tables[HOPS])
    Random(side).shuffle(tables[REPORTS])
    for seconds in (1, (4, 10**6)[side % 2]):
        coarse = tables.retimed(lambda time, step=seconds: int(time.timestamp()) // step * step)
        for lacking in [
            (),
            ("seq",),
            ("round", f"{REPORTS}.seq"),
            ("seq", "round", *list(COLUMNS)[3:]),
        ]:
            report = audited(coarse.without(*lacking).sqlite(tmp_path))
            assert report.findings == []
            assert report.exit_code == 0 or "round" in lacking
    assert report.result.reached["COMPLETED"] > 5


def judged(judgement, outcome, **more):
    verdicts = [{"criterion": "c", "outcome": outcome, "evidence": "seen"}]
    return {"op": "verdict", "judgement": judgement, "verdicts": verdicts, **more}


def next_round(assembly):
    tasks = [{"op": "task", "item": "w", "status": each} for each in ("IN_PROGRESS", "COMPLETED")]
    return [*tasks, {"op": "assembly", "assembly": assembly, "status": "COMPLETED"}]


# Walks this short seldom come upon these.
LOST_PASS = judged(0, "met", fault="completion_write")
LATE_PASS = [*next_round(0), *next_round(1), judged(0, "met")]
SCRIPTS = {
    "restart-completes-from-old-pass": [
        *next_round(0),
        LOST_PASS,
        *next_round(1),
        {"op": "restart"},
    ],
    "late-report-hides-unmet": [
        *LATE_PASS[:-1],
        judged(1, "unmet"),
        LATE_PASS[-1],
        judged(2, "met"),
    ],
    "stored-late-pass-completes": LATE_PASS,
    "late-rejection-fails-completed": [
        {"op": "task", "item": "w", "status": "FAILED"},
        *next_round(0),
        judged(0, "met"),
        {"op": "answer", "decision": 0, "approve": False},
    ],
    "rejected-plan-can-be-approved": [{"op": "review", "approve": each} for each in (False, True)],
    "force-completes-on-stored-pass": [
        *next_round(0),
        LOST_PASS,
        {"op": "force", "status": "COMPLETED"},
    ],
    "late-verdict-counts-for-new-round": [*LATE_PASS[:-1], judged(0, "unmet"), judged(1, "met")],
}


def played(engine, script):
    engine.settings["auto_replan"] = False  # so that a stall opens a decision
    send(engine, {"op": "submit", "initiative": "a", "criteria": ["c"], "items": WORK})
    approval = [] if script[0]["op"] == "review" else [{"op": "review", "approve": True}]
    for command in [*approval, *script]:
        send(engine, command | {"initiative": "a", "plan": 0})
    yield


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, fault in FAULTS.items()
        if fault.rules[0] in AUDITED and name not in LEAVE_NO_MARK
    ],
)
def test_a_seeded_fault_that_leaves_a_mark_is_found(name, tmp_path):
    engine, tables = FAULTS[name](), Tables()
    runs = played(engine, SCRIPTS[name]) if name in SCRIPTS else episodes(engine, seed=0, count=40)
    # The engine labels a late verdict as this round's, so its rows show a second judgement.
    fitting = {"verdict-shopping"} if name.startswith("late-verdict") else set(engine.rules)
    for number, _ in enumerate(runs):
        tables.take(f"{number}-", engine)
        if name in SCRIPTS or number % 5 == 4:
            if broken(audited(tables.sqlite(tmp_path))) & fitting:
                return
            tables = Tables()
    pytest.fail("every ledger audited clean")
