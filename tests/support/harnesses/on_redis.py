"""Small job systems on $REDIS_SOCKET. A comment marks each line where a rule is due."""

import os
from contextlib import suppress

import redis
import redis.asyncio

from plangate import Harness, action, aeffect, effect

SOCKET = os.environ["REDIS_SOCKET"]
MOVE = """if redis.call('GET', 'status') == ARGV[1] then
    redis.call('SET', 'status', ARGV[2]) return 1 end return 0"""


class Watched(Harness):
    terminal = ("done", "cancelled")
    done = "done"
    needs = "work"

    def setup(self):
        self.redis = redis.Redis(unix_socket_path=SOCKET)

    def fresh(self):
        self.redis.flushdb()
        self.redis.set("status", "queued")
        self.redis.rpush("inbox", 1)

    def status(self):
        return self.redis.get("status")

    def move(self, new):
        def attempt(pipeline):
            if moves := pipeline.get("status") in (b"queued", b"running"):
                pipeline.multi()
                pipeline.set("status", new)
            return moves

        return self.redis.transaction(attempt, "status", value_from_callable=True)

    @action(auto=True)
    def work(self):
        if self.move("running"):
            effect("work")
            self.move("done")

    @action
    def cancel(self):
        self.move("cancelled")


class Unwatched(Watched):
    def cancel(self):
        if self.status() != b"done":
            pipeline = self.redis.pipeline().set("status", "cancelled")
            pipeline.execute()  # Unwatched: terminal-has-exit


class Retries(Watched):
    """A pipeline that failed is empty again."""

    @action(single=True)
    def cancel(self):
        pipeline = self.redis.pipeline()
        with suppress(redis.ConnectionError):
            pipeline.eval(MOVE, 0, "queued", "cancelled").rpush("log", 1).execute()
        if pipeline.execute():
            self.redis.set("status", "lost")


class LosesMessage(Watched):
    def work(self):
        if self.redis.blpop("inbox", 30):  # LosesMessage: no-exit
            effect("work")
            self.move("done")


class ExpiringLock(Watched):
    """A crash leaves the lock, until it runs out."""

    def move(self, new):
        with self.redis.lock("lock", timeout=30):
            return self.status() in (b"queued", b"running") and self.redis.set("status", new)


class Scripted(Watched):
    async def finish(self, client):
        await client.eval(MOVE, 0, "queued", "done")

    async def work(self):
        async with redis.asyncio.Redis(unix_socket_path=SOCKET) as client:
            if await client.get("status") == b"queued":
                await aeffect("work")
                await self.finish(client)


class AsyncLateWrite(Scripted):
    async def finish(self, client):
        await client.set("status", "done")  # AsyncLateWrite: terminal-has-exit
