import asyncio

from sqlalchemy import event

from .models import Job, committing_async


async def commits(sessions):
    async with sessions() as session:
        (await session.get(Job, 1)).status = "RUNNING"
        await session.commit()  # due: unguarded


async def commits_in_a_task(sessions):
    async with sessions.begin() as session:  # due: unguarded
        (await session.get(Job, 1)).status = "RUNNING"


async def in_a_context_manager(sessions):
    async with committing_async(sessions) as session:  # due: unguarded
        (await session.get(Job, 1)).status = "RUNNING"


async def with_a_timeout(sessions):
    async with sessions() as session:
        (await session.get(Job, 1)).status = "RUNNING"
        await asyncio.wait_for(session.commit(), 60)  # due: unguarded


async def locks(sessions):
    async with sessions.begin() as session:  # due: read under a lock
        (await session.get(Job, 1, with_for_update=True)).status = "RUNNING"


async def asks_for_serializable(sessions):
    async with sessions() as session:
        await session.connection(execution_options={"isolation_level": "SERIALIZABLE"})
        (await session.get(Job, 1)).status = "RUNNING"
        await session.commit()  # due: read under SERIALIZABLE


async def begins_as_an_event_says(sessions):
    engine = sessions.kw["bind"].sync_engine
    is_sqlite = engine.dialect.name == "sqlite"
    begin = "BEGIN IMMEDIATE" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    async with sessions.begin() as session:  # due: read under BEGIN IMMEDIATE|read under REPEATABLE READ
        (await session.get(Job, 1)).status = "RUNNING"


async def inserts(sessions):
    async with sessions.begin() as session:
        session.add(job := Job())
        await session.flush()
        job.status = "RUNNING"
        await session.flush()  # due: inserted in this transaction
        (await session.get(Job, 1)).status = "RUNNING"
        await session.flush()  # due: unguarded
