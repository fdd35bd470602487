"""SAQ, on a Redis of its own."""

from private_redis import start_redis
from redis.asyncio import Redis
from saq import Job, Status, Worker
from saq.queue.redis import RedisQueue

from plangate import Harness, action, aeffect

SOCKET = start_redis()
Job.stuck = property(lambda job: job.status in (Status.ACTIVE, Status.ABORTING))  # time passes


async def report(context):
    await aeffect("work")


class Jobs(Harness):
    terminal = (Status.COMPLETE, Status.FAILED, Status.ABORTED)
    done = Status.COMPLETE
    needs = "work"

    async def fresh(self):
        self.redis = Redis(unix_socket_path=SOCKET)
        await self.redis.flushdb()
        self.queue = RedisQueue(self.redis)
        self.job = await self.queue.enqueue("report", key="j", retries=2)

    async def close(self):
        await self.queue.disconnect()

    async def status(self):
        return (await self.queue.job("j")).status

    @action(auto=True)
    async def work(self):
        await Worker(self.queue, [report], dequeue_timeout=1).process()

    @action(auto=True, single=True)
    async def sweep(self):
        await self.redis.delete(self.queue._sweep)  # its lock has run out
        await self.queue.sweep()
        await self.queue.schedule()
