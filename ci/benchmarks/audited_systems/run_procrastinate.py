"""Real jobs. Prints the id of each that went wrong, with what happened to it."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import JobAborted

url = sys.argv[1]
app = App(connector=PsycopgConnector(conninfo=url))


@app.task(name="work", pass_context=True, retry=1)
def work(context, how):
    if how == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "abort":
        raise JobAborted
    if how == "fail" or (how == "flake" and not context.job.attempts):
        raise RuntimeError("it failed")


def worker():
    subprocess.run([sys.executable, __file__, url, "worker"], check=False)


def set_status(job, status):
    with psycopg.connect(url) as db:
        db.execute("update procrastinate_jobs set status = %s where id = %s", [status, job])


def main():
    app.schema_manager.apply_schema()
    print("worker killed", work.defer(how="die"), sep="\t")
    worker()
    failed, marked, repeated, *_ = [
        work.defer(how=how) for how in ("fail", "fail", "work", "work", "flake", "abort", "work")
    ]
    work.configure(schedule_in={"days": 30}).defer(how="work")
    app.job_manager.cancel_job_by_id(work.defer(how="work"))
    worker()
    app.job_manager.retry_job_by_id(failed, datetime.now(UTC))
    set_status(marked, "succeeded")
    print("failed job marked succeeded", marked, sep="\t")
    set_status(repeated, "todo")
    print("finished job run again", repeated, sep="\t")
    worker()


if sys.argv[2:] == ["worker"]:
    app.run_worker(wait=False)
else:
    with app.open():
        main()
