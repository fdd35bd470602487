import sqlite3

import pytest
from app import jobs


@pytest.fixture
def db():
    db = sqlite3.connect(":memory:")
    db.execute(jobs.SCHEMA)
    yield db
    db.close()


def test_a_job_gets_done(db):
    job = jobs.enqueue(db)
    jobs.work(db, job, task=lambda: None)
    assert jobs.status(db, job) == "DONE"


def test_a_cancelled_job_stays_cancelled(db):
    job = jobs.enqueue(db)
    jobs.cancel(db, job)
    jobs.work(db, job, task=lambda: None)
    assert jobs.status(db, job) == "CANCELLED"
