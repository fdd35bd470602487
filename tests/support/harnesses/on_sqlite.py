"""Small job systems on SQLite. A comment marks each line at which a rule is due."""

import asyncio
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime

from plangate import Harness, action, aeffect, effect

MOVE = "UPDATE jobs SET status = ? WHERE status = ?"
CANCEL = "UPDATE jobs SET status = 'cancelled' WHERE status IN ('queued', 'running')"


class Correct(Harness):
    terminal = frozenset({"done", "cancelled"})
    done = "done"
    needs = "work"

    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        self.path = f"{self.folder.name}/jobs.db"
        self.sql("CREATE TABLE jobs (id INTEGER PRIMARY KEY, status TEXT)")
        self.sql("CREATE TABLE log (entry TEXT)")

    def connect(self, **options):
        return closing(sqlite3.connect(self.path, **options))

    def sql(self, statement, *values):
        with self.connect(isolation_level=None) as db:
            return db.execute(statement, values).rowcount

    def fresh(self):
        self.sql("REPLACE INTO jobs VALUES (1, 'queued')")

    def status(self):
        with self.connect() as db:
            return db.execute("SELECT status FROM jobs").fetchone()[0]

    def claim(self):
        return self.sql(MOVE, "running", "queued")

    def finish(self):
        self.sql(MOVE, "done", "running")

    @action(auto=True)
    def work(self):
        if self.claim():
            effect("work")
            self.finish()

    @action(auto=True)
    def sweep(self):
        self.sql(MOVE, "queued", "running")

    @action
    def cancel(self):
        self.sql(CANCEL)


class LateWrite(Correct):
    def finish(self):
        with self.connect() as db, db:
            db.execute("INSERT INTO log VALUES ('before: done')")
            db.execute("UPDATE jobs SET status = ?", ["done"])  # LateWrite: terminal-has-exit
            db.execute("INSERT INTO log VALUES ('done')")


class NoSweeper(Correct):
    sweep = None

    def claim(self):
        return self.sql(MOVE, "running", "queued")  # NoSweeper: no-exit


class EarlyAck(Correct):
    def work(self):
        if self.sql(MOVE, "done", "queued"):  # EarlyAck: done-without-work
            effect("work")


class AtMostOnce(Correct):
    terminal = frozenset({"done", "cancelled", "failed"})
    once = frozenset({"work"})

    def sweep(self):
        self.sql(MOVE, "failed", "running")


class DoubleClaim(AtMostOnce):
    cancel = None

    def work(self):
        if self.status() == "queued":
            self.sql("UPDATE jobs SET status = 'running' WHERE status IN ('queued', 'running')")
            effect("work")  # DoubleClaim: effect-repeated
            self.finish()


class LostReply(Correct):
    def work(self):
        if self.claim():
            effect("work")
            try:
                self.finish()
            except sqlite3.OperationalError:
                self.sql("UPDATE jobs SET status = 'cancelled'")  # LostReply: terminal-has-exit


class Immediate(Correct):
    """Reads and then writes, under the write lock, and retries what fails."""

    def finish(self):
        with self.connect(isolation_level=None) as db:
            for _ in range(2):
                with suppress(sqlite3.OperationalError):
                    db.execute("BEGIN IMMEDIATE")
                    if db.execute("SELECT status FROM jobs").fetchone()[0] == "running":
                        db.execute("UPDATE jobs SET status = 'done'")
                    db.execute("COMMIT")
                    return


class ReadLock(Correct):
    """A reader that is paused in its transaction makes writers wait."""

    @action
    def cancel(self):
        with self.connect(isolation_level=None) as db:
            db.execute("BEGIN")
            db.execute("SELECT status FROM jobs").fetchall()
            effect("report")
            db.execute("COMMIT")


class Returning(Correct):
    def claim(self):
        with self.connect(isolation_level=None) as db:
            return db.execute(f"{MOVE} RETURNING id", ["running", "queued"]).fetchone()


class Script(Correct):
    def finish(self):
        with self.connect() as db:
            db.executescript("UPDATE jobs SET status = 'done';")  # Script: terminal-has-exit


class Reopens(Correct):
    @action(reopens={"cancelled"})
    def requeue(self):
        self.sql(MOVE, "queued", "cancelled")


class Waits(Correct):
    @action
    def wait(self):
        deadline = self.clock() + 600
        while self.status() != "done" and self.clock() < deadline:
            time.sleep(0.5)

    clock = time.time


class WaitsByTheCalendar(Waits):
    def clock(self):
        return datetime.now(UTC).timestamp()


class WaitsForDone(Correct):
    @action
    def wait(self):
        while self.status() != "done":
            time.sleep(5)  # WaitsForDone: never-returns


class WallClock(NoSweeper):
    """Its sweeper really has to sleep."""

    @action(auto=True)
    def sweep(self):
        began = time.time()
        if self.status() == "running":
            time.sleep(0.02)
            if time.time() - began >= 0.02:
                self.sql(MOVE, "queued", "running")


class Heartbeat(Correct):
    def beat(self):
        self.sql(MOVE, "running", "running")

    def work(self):
        stop = threading.Event()

        def beat():
            self.beat()
            while not stop.wait(30):
                self.beat()

        if self.claim():
            (thread := threading.Thread(target=beat)).start()
            try:
                effect("work")
                time.sleep(45)
            finally:
                stop.set()
                thread.join()
            self.finish()


class HeartbeatRevives(Heartbeat):
    def beat(self):
        self.sql("UPDATE jobs SET status = 'running'")  # HeartbeatRevives: terminal-has-exit


class InPool(Correct):
    pool = ThreadPoolExecutor(1)

    def finish(self):
        self.pool.submit(self.store).result()

    def store(self):
        self.sql("UPDATE jobs SET status = 'done'")  # InPool: terminal-has-exit


class Raises(Correct):
    def finish(self):
        if not self.sql(MOVE, "done", "running"):
            raise RuntimeError("should not reach")  # Raises: action-raised


class Refuses(Raises):
    @action(auto=True, refuses=(KeyError, RuntimeError))
    def work(self):
        super().work()


class Aio(Correct):
    async def end(self, db):
        await db.execute(MOVE, ["done", "running"])

    async def work(self):
        import aiosqlite

        async with aiosqlite.connect(self.path) as db:
            claimed = await db.execute(MOVE, ["running", "queued"])
            await db.commit()
            if claimed.rowcount:
                await asyncio.sleep(3600)
                await aeffect("work")
                await self.end(db)
                await db.commit()


class AioLateWrite(Aio):
    async def end(self, db):
        await db.execute("UPDATE jobs SET status = 'done'")  # AioLateWrite: terminal-has-exit


class OwnLoop(Correct):
    async def run(self):
        await asyncio.sleep(3600)
        await asyncio.to_thread(super().work)

    def work(self):
        asyncio.run(self.run())


class Alchemy(Correct):
    def setup(self):
        from sqlalchemy.ext.asyncio import create_async_engine

        super().setup()
        self.engine = create_async_engine(f"sqlite+aiosqlite:///{self.path}")

    async def work(self):
        if self.claim():
            await aeffect("work")
            async with self.engine.begin() as db:
                run = db.exec_driver_sql
                await run("UPDATE jobs SET status = 'done'")  # Alchemy: terminal-has-exit


class Django(Correct):
    def setup(self):
        from django.conf import settings

        super().setup()
        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": self.path}
        settings.configure(DATABASES={"default": database})

    def finish(self):
        from django.db import connection, transaction

        with transaction.atomic(), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("UPDATE jobs SET status = %s", ["done"])  # Django: terminal-has-exit
