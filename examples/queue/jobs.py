"""A job queue on SQLite, with a worker, a cancel button and a sweeper. It has one bug."""

import sqlite3
import time

LEASE_SECONDS = 60


class Queue:
    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)

    def create(self):
        self.db.execute(
            "CREATE TABLE jobs (id INTEGER PRIMARY KEY, status TEXT NOT NULL, leased_until REAL)"
        )

    def add(self):
        return self.db.execute("INSERT INTO jobs (status) VALUES ('queued')").lastrowid

    def status(self, job):
        return self.db.execute("SELECT status FROM jobs WHERE id = ?", [job]).fetchone()[0]

    def work(self, body):
        claimed = self.db.execute(
            "UPDATE jobs SET status = 'running', leased_until = ?"
            " WHERE id = (SELECT min(id) FROM jobs WHERE status = 'queued') RETURNING id",
            [time.time() + LEASE_SECONDS],
        ).fetchall()
        for (job,) in claimed:
            body()
            self.finish(job)

    def finish(self, job):
        if self.status(job) == "running":
            self.db.execute("UPDATE jobs SET status = 'done' WHERE id = ?", [job])

    def cancel(self, job):
        self.db.execute(
            "UPDATE jobs SET status = 'cancelled' WHERE id = ? AND status IN ('queued', 'running')",
            [job],
        )

    def sweep(self):
        self.db.execute(
            "UPDATE jobs SET status = 'queued' WHERE status = 'running' AND leased_until < ?",
            [time.time()],
        )


class FixedQueue(Queue):
    def finish(self, job):
        self.db.execute(
            "UPDATE jobs SET status = 'done' WHERE id = ? AND status = 'running'", [job]
        )
