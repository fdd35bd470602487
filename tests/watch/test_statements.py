"""What counts as a guard, statement by statement. One run sends them all, each to its own table."""

# ruff: noqa: E501

import re
import sys

import pytest
from watching import project, told, watch

CANCEL = "UPDATE T SET status = 'CANCELLED' WHERE id = 1 AND status = 'RUNNING'"
FINISH = "UPDATE T SET status = 'SUCCESS' WHERE id = 1"
UPSERT = "INSERT INTO T (id, status) VALUES (1, 'SUCCESS') ON CONFLICT (id) DO"
READ = "SELECT status FROM T WHERE id = 1"
JOINED = (
    "WITH old AS (SELECT *, status AS was FROM T) UPDATE T SET status = 'SUCCESS' FROM old WHERE"
)
LISTED = (
    "WITH v(id, was, new, n) AS (VALUES (1, 'RUNNING', 'SUCCESS', 0), (2, 'PENDING', 'ERROR', 0))"
    " UPDATE T SET status = v.new FROM v WHERE T.id = v.id AND"
)
STEP = CANCEL.replace(" WHERE", ", version = version + 1 WHERE")
SWAP = "UPDATE T_leases SET holder = 'b' WHERE job = 1 AND holder = 'a'"
NUMBERS = "values = { PENDING = 0, RUNNING = 1, SUCCESS = 7, ERROR = 8, CANCELLED = 9 }"


def cancel_and(assignment):
    return CANCEL.replace(" WHERE", f", {assignment} WHERE")


def due(verdict, write, rival=CANCEL, keys=""):
    return verdict, write, rival, keys


CASES = [
    due("unguarded", FINISH),
    due("unguarded", FINISH, rival=""),
    due("unguarded", f"{FINISH} AND status != 'SUCCESS'"),
    due("unguarded", f"{FINISH} AND status != 'cancelled'"),
    due("unguarded", f"{FINISH} AND status != 'CANCELED'"),
    due("unguarded", f"{FINISH} AND status = 'RUNNING' OR id = 2"),
    due("unguarded", f"{FINISH} AND status IS NOT NULL"),
    due("unguarded", f"{FINISH} -- AND status = 'RUNNING'"),
    due("unguarded", f"{FINISH} AND (1 OR status = 'RUNNING')"),
    due("unguarded", "UPDATE T SET status = owner WHERE id = 1; " + FINISH.replace("1", "0 AND 0")),
    due("WHERE", f"{FINISH} AND (0 OR status = 'RUNNING')"),
    due("WHERE", f"{FINISH} AND 'RUNNING' = T.status"),
    due("WHERE", f'{FINISH} AND "status" = "RUNNING"'),
    due("WHERE", f"{FINISH} AND NOT (status IN ('CANCELLED', 'ERROR'))"),
    due("WHERE", f"{FINISH} AND status IS NOT 'CANCELLED'"),
    due("WHERE", f"{FINISH} AND lower(status) <> 'cancelled'"),
    due("WHERE", f"{FINISH} AND status NOT LIKE 'CANCEL%'"),
    due("WHERE", f"{FINISH} AND coalesce(status, 'PENDING') = 'PENDING'"),
    due("WHERE", f"{FINISH} AND status IN (SELECT value FROM json_each('[\"RUNNING\"]'))"),
    due("WHERE", f"{FINISH} AND lower(status) NOT IN ('cancelled')"),
    due("WHERE", f"{FINISH} AND CAST(status AS text) NOT LIKE 'CANCEL%'"),
    due("WHERE", f"{FINISH} AND status COLLATE nocase <> 'CANCELLED'"),
    due("unguarded", f"{FINISH} AND CAST(status AS text) NOT IN ('ERROR')"),
    due("unreadable", f"{FINISH} AND substr(status, 1, 1) != 'C'"),
    due("unreadable", f"{FINISH} AND status = substr('RUNNING, really', 1, 7)"),
    due("WHERE", f"{FINISH} AND (status = 'RUNNING') IS TRUE"),
    due("unguarded", f"{FINISH} AND (status IN ('SUCCESS', 'ERROR')) = 0"),
    # Subqueries.
    due("WHERE", f"{FINISH} AND id IN (SELECT id FROM T WHERE status = 'RUNNING' LIMIT 1)"),
    due("WHERE", f"{FINISH} AND id = (SELECT j.id FROM T j WHERE j.status = 'RUNNING')"),
    due("WHERE", f"{FINISH} AND id NOT IN (SELECT id FROM T WHERE status = 'CANCELLED')"),
    due("WHERE", f"{FINISH} AND ({READ}) = 'RUNNING'"),
    due("WHERE", f"{FINISH} AND NOT EXISTS ({READ} AND status = 'CANCELLED')"),
    due("WHERE", f"{FINISH} AND EXISTS (SELECT 1 FROM T j WHERE j.id = T.id AND j.status = 'RUNNING')"),
    due(
        "WHERE",
        "WITH next AS (SELECT id FROM T WHERE status = 'PENDING' LIMIT 1)"
        " UPDATE T SET status = 'RUNNING' FROM next WHERE T.id = next.id",
    ),
    due("WHERE", f"{FINISH} AND id IN (SELECT u.id AS pk FROM T u WHERE u.status = 'RUNNING')"),
    due("unguarded", f"{FINISH} AND id IN (SELECT version AS id FROM T WHERE status = 'RUNNING')"),
    due("WHERE", "UPDATE T SET status = 'ERROR' FROM (SELECT id AS job FROM T WHERE status = 'RUNNING') n WHERE T.id = n.job"),
    due("WHERE", f"{JOINED} T.id = old.id AND old.status = 'RUNNING'"),
    due("WHERE", f"{JOINED} old.id = T.id AND old.was != 'CANCELLED'"),
    due("unguarded", f"{JOINED} T.id = old.id AND old.was != 'SUCCESS'"),
    due("unguarded", f"{JOINED} T.id = old.version AND old.status = 'RUNNING'"),
    due("unguarded", f"{FINISH} AND version IN (SELECT id FROM T WHERE status = 'RUNNING')"),
    due("unguarded", f"{FINISH} AND EXISTS (SELECT 1 FROM T WHERE id = 2 AND status = 'RUNNING')"),
    due("unguarded", f"{FINISH} AND EXISTS (SELECT 1 FROM T_leases WHERE job = 1)"),
    due("WHERE on T_leases", f"{FINISH} AND id IN (SELECT job FROM T_leases)", f"BEGIN; {SWAP}; {CANCEL}"),
    due("WHERE", f"{FINISH} AND NOT EXISTS ({READ} AND status = 'CANCELLED' LIMIT 1)"),
    due("WHERE", f"WITH old AS ({READ}) {FINISH} AND (SELECT status FROM old) = 'RUNNING'"),
    due("WHERE", f"WITH old AS ({READ}) UPDATE T SET status = 'ERROR' FROM old WHERE id = 1 AND old.status = 'RUNNING'"),
    due("unguarded", f"WITH old AS ({READ}) UPDATE T SET status = 'ERROR' FROM old WHERE id = 2 AND old.status = 'RUNNING'"),
    # CASE, and upserts.
    due("CASE", "UPDATE T SET status = CASE status WHEN 'RUNNING' THEN 'SUCCESS' ELSE status END"),
    due("CASE", "UPDATE T SET status = iif(status = 'CANCELLED', 'CANCELLED', 'SUCCESS') WHERE status != 'SUCCESS'"),
    due("unguarded", "UPDATE T SET status = CASE WHEN version > 3 THEN 'ERROR' ELSE status END"),
    due("unguarded", "UPDATE T SET (owner, status) = (NULL, 'ERROR')"),
    due("unguarded", f"{UPSERT} UPDATE SET status = excluded.status"),
    due("unguarded", f"{UPSERT} UPDATE SET status = 'ERROR' WHERE excluded.status != 'CANCELLED'"),
    due("WHERE", f"{UPSERT} UPDATE SET status = excluded.status WHERE T.status = 'RUNNING'"),
    due("unguarded", "REPLACE INTO T VALUES (1, 'SUCCESS', 0, NULL, 0)"),
    due("unguarded", "INSERT OR REPLACE INTO T (id, status) VALUES (1, 'SUCCESS'), (2, 'ERROR')"),
    due(None, f"{UPSERT} NOTHING"),
    due(None, f"{UPSERT} UPDATE SET owner = 'a'"),
    due(None, "UPDATE T SET owner = 'SUCCESS' WHERE status = 'RUNNING'"),
    due(None, "UPDATE T SET status = coalesce(NULL, status)"),
    # An interrupt over done, and over another interrupt.
    due("unguarded", "UPDATE T SET status = 'CANCELLED' WHERE status != 'CANCELLED'"),
    due("WHERE", "UPDATE T SET status = 'ERROR' WHERE status != 'SUCCESS'", keys='interrupts = ["ERROR", "CANCELLED"]'),
    due("unguarded", FINISH, keys='reopens = ["app.jobs"]'),
    due("reopens", "UPDATE T SET status = 'PENDING'", keys='reopens = ["app.jobs"]'),
    # What the rival leaves behind.
    due("WHERE on version", f"{FINISH} AND version = 0", STEP),
    due("WHERE on owner", f"{FINISH} AND owner = 'a'", cancel_and("owner = NULL")),
    due("WHERE on owner", f"{FINISH} AND owner = 'a'", cancel_and("owner = 'b'")),
    due("WHERE on owner", f"{FINISH} AND owner != 'b'", cancel_and("owner = 'b'")),
    due("WHERE on owner", f"{FINISH} AND owner IS NULL", cancel_and("owner = datetime()")),
    due("WHERE on owner", f"{FINISH} AND owner IS NULL", cancel_and("owner = coalesce(owner, 'b')")),
    due("WHERE on flag", f"{FINISH} AND NOT flag", cancel_and("flag = 1")),
    due("unguarded", f"{FINISH} AND flag = 1", cancel_and("flag = 1")),
    due("unguarded", f"{FINISH} AND owner IS NULL", cancel_and("owner = NULL")),
    due("unguarded", f"{FINISH} AND owner = 'a'", cancel_and("owner = owner")),
    due("unguarded", f"{FINISH} AND owner = 'a'"),
    due("unguarded", f"{FINISH} AND owner = 'a'", f"{cancel_and('owner = NULL')}; {CANCEL}"),
    due("WHERE on owner", f"{FINISH} AND owner = 'a'", f"{CANCEL} AND owner IS NULL"),
    due("doubtful", f"{FINISH} AND owner = 'a'", rival=""),
    due("doubtful", f"{FINISH} AND version > 5", cancel_and("version = 2")),
    due("doubtful", f"{FINISH} AND version < 3", STEP),
    due("doubtful", f"{FINISH} AND NOT version >= 3", STEP),
    due("unguarded", f"{FINISH} AND version >= 0", STEP),
    due("unguarded", f"{FINISH} AND 0 <= version", STEP),
    due("unguarded", f"{FINISH} AND (owner IS NULL OR owner < 'b')", cancel_and("owner = NULL")),
    due("WHERE on version", f"{FINISH} AND version = 1 - 1", STEP),
    due("WHERE on version", f"{FINISH} AND version + 1 = 1", STEP),
    due("unguarded", f"{FINISH} AND version + 1 = 1"),
    due("WHERE on owner", f"{FINISH} AND julianday() - julianday(owner) > 1", cancel_and("owner = NULL")),
    due("unguarded", f"{FINISH} AND lower(coalesce(owner, 'a')) = 'a'", cancel_and("owner = NULL")),
    # Several columns at once.
    due("WHERE on version", f"{FINISH} AND (id, version) = (1, 0)", STEP),
    due("unguarded", f"{FINISH} AND (id, flag) = (1, 0)", STEP),
    due("WHERE", f"{FINISH} AND (id, status) = (1, 'RUNNING')"),
    due("WHERE", f"{FINISH} AND (id, flag) IN (SELECT id, flag FROM T WHERE status = 'RUNNING')"),
    due("WHERE", f"{LISTED} T.status = v.was"),
    due("WHERE on version", f"{LISTED} T.version = v.n", STEP),
    due("unguarded", f"{LISTED} T.status != v.was"),
    # The transaction.
    due("unguarded", f"BEGIN; {READ}; {FINISH}"),
    due("unguarded", f"{READ}; BEGIN IMMEDIATE; {FINISH}"),
    due("unguarded", f"BEGIN IMMEDIATE; {READ}; COMMIT; BEGIN IMMEDIATE; {FINISH}"),
    due("unguarded", f"BEGIN IMMEDIATE; {READ.replace('1', '2')}; {FINISH}"),
    due("read under BEGIN EXCLUSIVE", f"BEGIN EXCLUSIVE; {READ}; {FINISH}"),
    due("read under a lock", f"BEGIN; UPDATE T SET flag = 1 WHERE id = 1; {READ}; {FINISH}"),
    due("compare-and-swap on this row", f"BEGIN; UPDATE T SET flag = 1 WHERE id = 1 AND status = 'RUNNING'; {FINISH}"),
    due("compare-and-swap on T_leases", f"BEGIN; {SWAP}; {FINISH}", f"BEGIN; {CANCEL}; {SWAP}"),
    due("unguarded", f"BEGIN; {SWAP}; {FINISH}", f"{CANCEL}; {SWAP}"),
    due("unguarded", f"BEGIN; {FINISH}; {SWAP}", f"BEGIN; {SWAP}; {CANCEL}"),
    due("unguarded", f"BEGIN; UPDATE T_leases SET holder = 'b' WHERE job = 1; {FINISH}", f"BEGIN; {SWAP}; {CANCEL}"),
    due("doubtful", f"BEGIN; {SWAP}; {FINISH}", rival=""),
    due("inserted in this transaction", f"BEGIN; INSERT INTO T VALUES (1, 'PENDING', 0, NULL, 0); {FINISH}"),
    due("unguarded", f"BEGIN; INSERT INTO T (id, version) VALUES (2, 1); {FINISH}"),
    due("unguarded", f"BEGIN; INSERT OR IGNORE INTO T (id) VALUES (1); {FINISH}"),
    # Numbers, and JSON.
    due("WHERE", "UPDATE T SET status = 7 WHERE status < 5", "", NUMBERS),
    due("WHERE", "UPDATE T SET status = 7 WHERE status BETWEEN 0 AND 2", "", NUMBERS),
    due("unguarded", "UPDATE T SET status = 7 WHERE id = 1 AND status > 0", "", NUMBERS),
    due("unguarded", "UPDATE T SET status = 7 WHERE status > 0", "UPDATE T SET status = 9 WHERE status = 1", NUMBERS),
    due("WHERE", """UPDATE T SET status = '{"state": "SUCCESS"}' WHERE status ->> 'state' NOT IN ('CANCELLED')""", ""),
    due("WHERE", "UPDATE T SET status = -1 WHERE status IN (0, 1)", "", NUMBERS.replace("9", "-1")),
    due("unguarded", """UPDATE T SET status = '{"log": ["CANCELLED"], "state": "SUCCESS"}'""", ""),
    due("unguarded", "UPDATE T SET status = json_set(status, '$.state', 'SUCCESS')", ""),
    due("WHERE", """UPDATE T SET status = '{"state": "SUCCESS"}' WHERE status ->> 'state' = 'RUNNING'""", ""),
    due("unguarded", """UPDATE T SET status = '{"state": "SUCCESS"}' WHERE status ->> 'step' = 'b'""", ""),
    due("unguarded", """UPDATE T SET status = '{"old_state": "CANCELLED", "state": "ERROR"}' WHERE status != 'SUCCESS'""", ""),
    due(None, "UPDATE T SET status = json_set(status, '$.progress', 50)"),
]  # fmt: skip

APP = """
def write(db, script):
    for statement in script:
        db.execute(statement)


def rival(db, script):
    for statement in script:
        db.execute(statement)
"""
RUN = """
import sqlite3
from app import jobs

for table, write, rival in {cases!r}:
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute(f"CREATE TABLE {{table}} (id INTEGER PRIMARY KEY, status, version, owner, flag)")
    db.execute(f"CREATE TABLE {{table}}_leases (job, holder)")
    jobs.write(db, write)
    db.commit()
    jobs.rival(db, rival)
"""


def on_table(text, table):
    return re.sub(r"\bT(?![A-Za-z])", table, text)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    cases = [
        (f"t{n}", *(on_table(script, f"t{n}").split("; ") for script in (write, rival)))
        for n, (_, write, rival, _) in enumerate(CASES)
    ]
    files = {"app/jobs.py": APP, "run.py": RUN.format(cases=cases)}
    tables = {f"t{n}": keys for n, (*_, keys) in enumerate(CASES)}
    folder = project(tmp_path_factory.mktemp("statements"), files, **tables)
    _, report = watch(folder, sys.executable, "run.py")
    assert not [each for each in report["unchecked"] if "failed" in each]
    sites = [site for site in report["writes"] if site["function"] == "app.jobs.write"]
    return {site["machine"]: told(site) for site in sites}


@pytest.mark.parametrize("number", range(len(CASES)))
def test_verdict(number, verdicts):
    verdict, write, *_ = CASES[number]
    assert verdicts.get(f"t{number}") == (verdict and on_table(verdict, f"t{number}")), write
