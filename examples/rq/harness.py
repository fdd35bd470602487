"""RQ, on a Redis that this starts for itself: fresh() empties it."""

from private_redis import start_redis
from redis import Redis
from rq import Queue, SimpleWorker
from rq.exceptions import InvalidJobOperation
from rq.job import Job
from rq.registry import clean_registries
from rq.timeouts import TimerDeathPenalty

from plangate import Harness, action, effect


class Worker(SimpleWorker):  # the default worker forks
    death_penalty_class = TimerDeathPenalty  # and times jobs by SIGALRM, which no thread can


class Jobs(Harness):
    terminal = ("finished", "failed", "canceled")
    done = "finished"
    needs = "work"

    def setup(self):
        self.redis = Redis(unix_socket_path=start_redis())
        self.queue = Queue(connection=self.redis)

    def fresh(self):
        self.redis.flushdb()
        self.job = self.queue.enqueue(effect, "work")

    def status(self):
        return self.job.get_status()

    @action(auto=True)
    def work(self):
        if taken := Queue.dequeue_any([self.queue], None, connection=self.redis):
            Worker([self.queue], connection=self.redis, prepare_for_work=False).execute_job(*taken)

    @action(auto=True)
    def sweep(self):
        started = self.queue.started_job_registry.key
        for entry in self.redis.zrange(started, 0, -1):
            self.redis.zadd(started, {entry: 1}, xx=True)  # its lease has run out
        clean_registries(self.queue)

    @action(refuses=InvalidJobOperation)
    def cancel(self):
        Job.fetch(self.job.id, self.redis).cancel()
