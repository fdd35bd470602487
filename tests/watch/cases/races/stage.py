"""Lands a cancel between each worker's read and its write, and notes where it was overwritten."""

import json
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

from app.jobs import FINISH, LOCK, READ, SWAP, UPSERT, cancel, work

NO_TRANSACTION = {"begin": "SELECT 1"}
KEPT = "UPDATE {} SET status = CASE status WHEN 'RUNNING' THEN 'SUCCESS' ELSE status END"
INSERT = "INSERT INTO {} (id, status) VALUES (1, 'RUNNING')"
LISTED = (
    "UPDATE {} j SET status = v.new FROM (VALUES (1, 'RUNNING', 'SUCCESS')) v(id, was, new)"
    " WHERE j.id = v.id AND j.status = v.was"
)
ANYWHERE = {
    "read_then_write": (NO_TRANSACTION, {}),
    "where_status": ({**NO_TRANSACTION, "write": FINISH + " AND status = 'RUNNING'"}, {}),
    "where_not_done": ({**NO_TRANSACTION, "write": FINISH + " AND status != 'SUCCESS'"}, {}),
    "by_case": ({**NO_TRANSACTION, "write": KEPT}, {}),
    "upsert": ({**NO_TRANSACTION, "write": UPSERT + " status = excluded.status"}, {}),
    "upsert_where": (
        {**NO_TRANSACTION, "write": UPSERT + " status = 'SUCCESS' WHERE {}.status = 'RUNNING'"},
        {},
    ),
    "version": (
        {**NO_TRANSACTION, "write": FINISH + " AND version = 0"},
        {"also": ", version = version + 1"},
    ),
    "version_left_alone": ({**NO_TRANSACTION, "write": FINISH + " AND version = 0"}, {}),
    "version_at_least": (
        {**NO_TRANSACTION, "write": FINISH + " AND version >= 0"},
        {"also": ", version = version + 1"},
    ),
    "token": ({**NO_TRANSACTION, "write": FINISH + " AND owner = 'a'"}, {"also": ", owner = NULL"}),
    "swap": ({"first": [SWAP]}, {"first": [SWAP]}),
    "inserted": ({"first": [INSERT]}, {}),
}
SQLITE = {
    "immediate": ({"begin": "BEGIN IMMEDIATE"}, {}),
    "read_before_immediate": ({**NO_TRANSACTION, "write": "BEGIN IMMEDIATE; " + FINISH}, {}),
}
POSTGRES = {
    "read_committed": ({}, {}),
    "for_update": ({"read": READ + " FOR UPDATE"}, {}),
    "for_share": ({"read": READ + " FOR SHARE"}, {}),
    "for_key_share": ({"read": READ + " FOR KEY SHARE"}, {}),
    "table_lock": ({"first": ["LOCK TABLE {} IN EXCLUSIVE MODE"]}, {}),
    "repeatable_read": ({"begin": "BEGIN ISOLATION LEVEL REPEATABLE READ"}, {}),
    "serializable": ({"first": ["SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"]}, {}),
    "swap_of_one_side": ({"first": [SWAP]}, {}),
    "other_lock": ({"first": [LOCK]}, {"first": [LOCK]}),
    "other_lock_of_one_side": ({"first": [LOCK]}, {}),
    "not_any": ({"write": FINISH + " AND status <> ANY(ARRAY['CANCELLED', 'ERROR'])"}, {}),
    "not_all": ({"write": FINISH + " AND status <> ALL(ARRAY['CANCELLED', 'ERROR'])"}, {}),
    "pairs": ({"write": FINISH + " AND (id, status) IN ((1, 'RUNNING'), (2, 'PENDING'))"}, {}),
    "listed": ({"write": LISTED}, {}),
    "advisory": 2 * ({"first": ["SELECT pg_advisory_xact_lock(1)"]},),
}


def connect(url):
    """One that waits for a lock gives up, and so has not landed."""
    if not url:
        return sqlite3.connect("races.db", isolation_level=None, timeout=0), sqlite3.Error
    import psycopg

    return psycopg.connect(url, autocommit=True, options="-c lock_timeout=20"), psycopg.Error


def is_overwritten(url, table, worker, rival):
    (db, refusal), (other, _), landed = connect(url), connect(url), []
    db.execute(f"CREATE TABLE {table} (id int PRIMARY KEY, status text, version int, owner text)")
    db.execute(f"CREATE TABLE {table}_lease (id int PRIMARY KEY, holder text)")
    db.execute(f"INSERT INTO {table}_lease VALUES (1, 'nobody')")
    if table != "inserted":
        db.execute(f"INSERT INTO {table} VALUES (1, 'RUNNING', 0, 'a')")

    def pause():
        with suppress(refusal):
            landed.append(cancel(other, table, **rival))
        other.rollback()

    with suppress(refusal):
        work(db, table, pause, **worker)
    db.rollback()
    (status,) = db.execute(READ.format(table)).fetchone()
    # Then each side runs alone, as in an ordinary test, since a refused statement is not recorded.
    cancel(other, table, **rival)
    if table != "inserted":
        db.execute(f"UPDATE {table} SET status = 'RUNNING'")
        work(db, table, lambda: None, **worker)
    db.close()
    return landed == [1] and status == "SUCCESS"


if __name__ == "__main__":
    url = sys.argv[1]
    races = ANYWHERE | (POSTGRES if url else SQLITE)
    outcomes = {table: is_overwritten(url, table, *sides) for table, sides in races.items()}
    Path("outcomes.json").write_text(json.dumps(outcomes))
