"""A job queue in one table."""

SCHEMA = "CREATE TABLE jobs (id INTEGER PRIMARY KEY, status TEXT NOT NULL DEFAULT 'PENDING')"


def enqueue(db):
    with db:
        return db.execute("INSERT INTO jobs DEFAULT VALUES").lastrowid


def status(db, job):
    return db.execute("SELECT status FROM jobs WHERE id = ?", [job]).fetchone()[0]


def cancel(db, job):
    with db:
        db.execute("UPDATE jobs SET status = 'CANCELLED' WHERE id = ? AND status != 'DONE'", [job])


def work(db, job, task):
    if status(db, job) == "CANCELLED":
        return
    task()
    with db:
        db.execute("UPDATE jobs SET status = 'DONE' WHERE id = ?", [job])
