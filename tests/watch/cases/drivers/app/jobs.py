import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import aiosqlite
import asyncpg
import psycopg
import psycopg2.extras
from psycopg import sql

SCHEMA = "create table jobs (id {} primary key, status text, note text)"
SET = "update jobs set status = 'ERROR' where id = {}"
SECRET = "s3cr3t-value"


def with_sqlite():
    class Own(sqlite3.Connection):
        pass

    db = sqlite3.connect("jobs.db", factory=Own, check_same_thread=False)
    db.execute(SCHEMA.format("integer"))
    with db:
        new = db.execute("insert into jobs (status, note) values (?, ?)", ["PENDING", SECRET])
        db.execute(SET.format("?"), [new.lastrowid])  # due: inserted in this transaction
    with db:
        db.cursor().execute(SET.format(":id"), {"id": new.lastrowid})  # due: unguarded
    with db:
        db.executemany("insert into jobs (status) values (?)", [["PENDING"], ["PENDING"]])
        db.execute(SET.format("?"), [new.lastrowid])  # due: unguarded
        (last,) = db.execute("select max(id) from jobs").fetchone()
        db.execute(SET.format("?"), [last])  # due: inserted in this transaction
    with ThreadPoolExecutor() as pool:
        pool.submit(db.execute, SET.format(1)).result()  # due: unguarded
    live = "update jobs set status = ?, note = ? where status in (?, ?)"
    rows = (("ERROR", SECRET, "PENDING", "RUNNING") for _ in range(3))
    db.executemany(live, rows)  # due: WHERE
    db.executescript(f"update jobs set status = 'ERROR', note = '{SECRET}';")  # due: unguarded
    db.execute("create trigger t after delete on jobs begin update jobs set status = 'ERROR'; end")


async def with_aiosqlite():
    async with aiosqlite.connect("jobs.db") as db:
        await db.execute(SET.format("?"), [1])  # due: unguarded
        await asyncio.wait_for(db.execute(SET.format("?"), [1]), 60)  # due: unguarded
        await db.commit()
        await db.execute("begin immediate")
        await db.execute("select status from jobs where id = ?", [1])
        await db.execute(SET.format("?"), [1])  # due: read under BEGIN IMMEDIATE


def with_psycopg(url):
    with psycopg.connect(url) as db:
        db.execute(SCHEMA.format("serial"))
        (new,) = db.execute("insert into jobs (note) values (%s) returning id", [SECRET]).fetchone()
        db.execute(SET.format("%s"), [new])  # due: inserted in this transaction
        db.execute(SET.format("%(id)s"), {"id": new + 1})  # due: unguarded
        db.commit()
        query = sql.SQL("update {} set status = 'ERROR' where status = any(%s)")
        query = query.format(sql.Identifier("jobs"))
        db.execute(query, [["PENDING", "RUNNING"]])  # due: WHERE
        db.cursor().executemany(query, [[["RUNNING"]], [["CANCELLED"]]])  # due: unguarded


async def with_async_psycopg(url):
    async with await psycopg.AsyncConnection.connect(url, autocommit=True) as db:
        async with db.transaction():
            await db.execute("select status from jobs where id = %s for update", [1])
            await db.execute(SET.format("%s"), [1])  # due: read under a lock
        async with db.transaction():
            await db.execute(SET.format("%s"), [1])  # due: unguarded
        await db.execute("select status from jobs where id = %s for update", [1])
        await db.execute(SET.format("%s"), [1])  # due: unguarded


def with_psycopg2(url):
    db = psycopg2.connect(url, cursor_factory=psycopg2.extras.RealDictCursor)
    with db, db.cursor() as cursor:
        cursor.execute("insert into jobs (status) values ('PENDING') returning id")
        new = cursor.fetchone()["id"]
        cursor.execute(SET.format("%s"), [new])  # due: inserted in this transaction
        live = "update jobs set status = %s where status in %s and note like 'a%%'"
        cursor.execute(live, ["ERROR", ("PENDING", "RUNNING")])  # due: WHERE
        late = "update jobs set note = now() + interval '%s seconds', status = %s where status = %s"
        cursor.execute(late, [30, "ERROR", "RUNNING"])  # due: WHERE
    with db, db.cursor() as cursor:
        psycopg2.extras.execute_batch(cursor, SET.format("%s"), [[new], [1]])  # due: unguarded
    db.set_session(isolation_level="REPEATABLE READ")
    with db, db.cursor() as cursor:
        cursor.execute("select status from jobs where id = 1")
        cursor.execute(SET.format(1))  # due: read under REPEATABLE READ
    db.close()


async def with_asyncpg(url):
    async with asyncpg.create_pool(url, min_size=1, max_size=1) as pool:
        await pool.execute(SET.format("$1"), 1)  # due: unguarded
        await pool.execute(SET.format("1 and status::text <> 'CANCELLED'"))  # due: WHERE
        await pool.executemany(SET.format("$1"), [[1], [2]])  # due: unguarded
        async with pool.acquire() as db:
            live = "update jobs set status = $2 where status <> all($1::text[]) returning id"
            await db.fetchval(live, ["CANCELLED", "SUCCESS"], "ERROR")  # due: WHERE
            await (await db.prepare(live)).fetch(["SUCCESS"], "ERROR")  # due: unguarded
            async with db.transaction(isolation="serializable"):
                await db.fetchrow("select * from jobs where id = $1", 1)
                await db.execute(SET.format("$1"), 1)  # due: read under SERIALIZABLE
            async with db.transaction():
                await db.fetchrow("select * from jobs where id = $1", 1)
                await db.execute(SET.format("$1"), 1)  # due: unguarded
