"""Small job systems on $DATABASE_URL. A comment marks each line at which a rule is due."""

import os
from contextlib import closing

import asyncpg
import psycopg2.extras
import psycopg2.pool

from plangate import Harness, action, aeffect, effect

URL = os.environ["DATABASE_URL"]
STORE = "UPDATE jobs SET status = %s"
LIVE = ("queued", "running")


class RowLock(Harness):
    terminal = ("done", "cancelled")
    done = "done"
    needs = "work"
    read = "SELECT status FROM jobs FOR UPDATE"

    def setup(self):
        import psycopg

        self.own = psycopg.connect(URL, autocommit=True)
        self.own.execute("CREATE TABLE IF NOT EXISTS jobs (id int PRIMARY KEY, status text)")
        self.pool = psycopg2.pool.ThreadedConnectionPool(3, 9, URL)

    def fresh(self):
        self.own.execute("DELETE FROM jobs; INSERT INTO jobs VALUES (1, 'queued')")

    def status(self):
        return self.own.execute("SELECT status FROM jobs").fetchone()[0]

    def move(self, new):
        db = self.pool.getconn()
        try:
            with db, db.cursor(cursor_factory=psycopg2.extras.DictCursor) as cursor:
                cursor.execute(self.read)
                if moves := cursor.fetchone()["status"] in LIVE:
                    cursor.execute(STORE, [new])  # NoLock: terminal-has-exit
        finally:
            self.pool.putconn(db)
        return moves

    @action(auto=True)
    def work(self):
        if self.move("running"):
            effect("work")
            self.move("done")

    @action
    def cancel(self):
        self.move("cancelled")


class NoLock(RowLock):
    read = "SELECT status FROM jobs"


class Psycopg(RowLock):
    def cancel(self):
        import psycopg

        with closing(psycopg.connect(URL, autocommit=True)) as db, db.transaction():
            if db.execute(self.own_read).fetchone()[0] in LIVE:
                db.execute("UPDATE jobs SET status = 'cancelled'")  # Unlocked: terminal-has-exit

    own_read = RowLock.read


class Unlocked(Psycopg):
    own_read = NoLock.read


class StaleRead(RowLock):
    """It takes the row's lock, and goes by what it read before."""

    def cancel(self):
        with closing(psycopg2.connect(URL)) as db, db.cursor() as cursor:
            cursor.execute(NoLock.read)
            (status,) = cursor.fetchone()
            db.commit()
            if status in LIVE:
                for read in (RowLock.read, NoLock.read, NoLock.read):
                    cursor.execute(read)
                cursor.execute(STORE, ["cancelled"])  # StaleRead: terminal-has-exit
                db.commit()


class AsyncPsycopg(RowLock):
    async def cancel(self):
        import psycopg

        async with await psycopg.AsyncConnection.connect(URL, autocommit=True) as db:
            await db.execute("UPDATE jobs SET status = 'cancelled' WHERE status <> 'done'")


class Asyncpg(RowLock):
    async def setup(self):
        super().setup()
        self.pool = await asyncpg.create_pool(URL, min_size=3)

    async def move(self, new):
        async with self.pool.acquire() as db, db.transaction():
            if moves := await db.fetchval(self.read) in LIVE:
                store = await db.prepare(STORE.replace("%s", "$1"))
                await store.fetch(new)  # AsyncNoLock: terminal-has-exit
        return moves

    async def work(self):
        if await self.move("running"):
            await aeffect("work")
            await self.move("done")

    async def cancel(self):
        await self.move("cancelled")


class SmallPool(Asyncpg):
    """A crash must not cost the others a connection."""

    async def setup(self):
        await super().setup()
        self.pool = await asyncpg.create_pool(URL, min_size=2, max_size=2)

    async def status(self):
        return await self.pool.fetchval("SELECT status FROM jobs")


class AsyncNoLock(Asyncpg):
    read = NoLock.read


class AdvisoryLock(RowLock):
    """A crash has to free the lock, as the end of a process would."""

    def work(self):
        with closing(psycopg2.connect(URL)) as db, db.cursor() as cursor:
            db.autocommit = True
            cursor.execute("SELECT pg_advisory_lock(1)")
            super().work()
