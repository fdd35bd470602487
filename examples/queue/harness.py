"""fresh() empties the store, so the store is a temporary file."""

import tempfile

from jobs import FixedQueue, Queue

from plangate import Harness, action, effect


class Jobs(Harness):
    queue = Queue
    terminal = ("done", "cancelled")
    done = "done"
    needs = "work"

    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        self.open().create()

    def open(self):
        return self.queue(f"{self.folder.name}/jobs.db")

    def fresh(self):
        self.open().db.execute("DELETE FROM jobs")
        self.job = self.open().add()

    def status(self):
        return self.open().status(self.job)

    @action(auto=True)
    def work(self):
        self.open().work(lambda: effect("work"))

    @action(auto=True)
    def sweep(self):
        queue = self.open()
        queue.db.execute("UPDATE jobs SET leased_until = 0 WHERE status = 'running'")  # time passes
        queue.sweep()

    @action
    def cancel(self):
        self.open().cancel(self.job)


class Fixed(Jobs):
    queue = FixedQueue
