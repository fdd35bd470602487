from sqlalchemy import case, select, update
from sqlalchemy.dialects import postgresql, sqlite

from .models import Job, Queue, Run, UnitOfWork, committing


def cancel(sessions):
    with sessions.begin() as session:  # due: read under a lock
        session.get(Queue, 1, with_for_update=True)
        session.get(Job, 1, with_for_update=True).status = "CANCELLED"


def locks_what_the_cancel_locks(sessions):
    with sessions.begin() as session:  # due: read under a lock on queues
        session.get(Queue, 1, with_for_update=True)
        session.get(Job, 1).status = "RUNNING"


def checks_and_commits(sessions):
    with sessions() as session:
        job = session.get(Job, 1)
        if job.status != "CANCELLED":
            job.status = "SUCCESS"
        session.commit()  # due: unguarded


def in_a_context_manager(sessions):
    with committing(sessions) as session:  # due: unguarded
        session.get(Job, 1).status = "RUNNING"


def in_a_unit_of_work(sessions):
    with UnitOfWork(sessions) as session:  # due: unguarded
        session.get(Job, 1).status = "RUNNING"


def commits_between_lock_and_write(sessions):
    with sessions() as session:
        job = session.scalars(select(Job).where(Job.id == 1).with_for_update()).one()
        session.commit()
        job.status = "RUNNING"
        session.commit()  # due: unguarded


def locks_before_a_savepoint(sessions):
    with sessions.begin() as session:
        job = session.query(Job).filter_by(id=1).with_for_update(of=Job).one()
        with session.begin_nested():  # due: read under a lock
            job.status = "RUNNING"


def inserts(sessions):
    with sessions.begin() as session:
        session.add(job := Job())
        session.flush()
        job.status = "RUNNING"
        session.flush()  # due: inserted in this transaction
        session.commit()
    with sessions.begin() as session:  # due: unguarded
        session.get(Job, 1).status = "ERROR"


def inserts_several(sessions):
    with sessions.begin() as session:
        session.add_all(jobs := [Job(), Job()])
        session.flush()
        jobs[0].status = "RUNNING"
        session.flush()  # due: inserted in this transaction
        session.get(Job, 1).status = "ERROR"
        session.flush()  # due: unguarded


def in_core(sessions):
    one = update(Job).where(Job.id == 1)
    kept = case((Job.status == "CANCELLED", Job.status), else_="ERROR")
    with sessions.begin() as session:
        session.execute(one.values(status="ERROR"))  # due: unguarded
        session.execute(one.values(status=kept))  # due: CASE
        session.execute(one.where(Job.status.in_(["RUNNING"])).values(status="ERROR"))  # due: WHERE


def upserts(sessions):
    with sessions.begin() as session:
        dialect = {"sqlite": sqlite, "postgresql": postgresql}[session.bind.dialect.name]
        new = dialect.insert(Job).values(id=1, status="ERROR")
        how = {"index_elements": ["id"], "set_": {"status": new.excluded.status}}
        session.execute(new.on_conflict_do_update(**how))  # due: unguarded
        session.execute(new.on_conflict_do_update(**how, where=Job.status == "RUNNING"))  # due: WHERE


def versioned(sessions):
    for status in ("SUCCESS", "CANCELLED"):
        with sessions.begin() as session:  # due: WHERE on version
            session.get(Run, 1).status = status


def _endpoint(session):
    session.get(Job, 1).status = "ERROR"  # due: unguarded


def _requeue(job):
    job.status = "RUNNING"


def commits_after_reopening(sessions):
    with sessions.begin() as session:  # due: reopens
        _requeue(session.get(Job, 1))
