"""procrastinate, on a PostgreSQL that this starts for itself: fresh() empties it."""

import psycopg
from private_postgres import start_postgres
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued

from plangate import Harness, action, aeffect

LOGIN = {"user": "postgres", "host": start_postgres()}
app = App(connector=PsycopgConnector(kwargs=LOGIN))


@app.task(queueing_lock="report", pass_context=True)
async def report(context):
    await aeffect(f"work {context.job.id}")


class Jobs(Harness):
    terminal = ("succeeded", "failed", "cancelled", "aborted")
    done = "succeeded"
    needs = "work {}"

    async def setup(self):
        await app.open_async()
        await app.schema_manager.apply_schema_async()
        self.db = psycopg.connect(**LOGIN, autocommit=True)

    async def fresh(self):
        self.db.execute("DELETE FROM procrastinate_jobs; DELETE FROM procrastinate_workers")
        self.db.execute("ALTER SEQUENCE procrastinate_jobs_id_seq RESTART")
        await report.defer_async()

    def status(self):
        return dict(self.db.execute("SELECT id, status FROM procrastinate_jobs"))

    @action(auto=True)
    async def work(self):
        await app.run_worker_async(wait=False, listen_notify=False, install_signal_handlers=False)

    @action(auto=True)
    async def sweep(self):  # as procrastinate's manual retries stalled jobs
        self.db.execute("UPDATE procrastinate_workers SET last_heartbeat = '2000-01-01'")
        for job in await app.job_manager.get_stalled_jobs():
            await app.job_manager.retry_job(job)

    @action(refuses=AlreadyEnqueued)
    async def defer(self):
        await report.defer_async()

    @action
    async def cancel(self):
        await app.job_manager.cancel_job_by_id_async(1)
