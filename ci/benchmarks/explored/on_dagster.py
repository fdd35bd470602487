"""Dagster's runs, on a temporary SQLite instance with telemetry off."""

import tempfile

import dagster
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run

from plangate import Harness, action, effect

Status = dagster.DagsterRunStatus


@dagster.op
def body():
    effect("work")


@dagster.job(executor_def=dagster.in_process_executor)
def report():
    body()


class Runs(Harness):
    terminal = (Status.SUCCESS, Status.FAILURE, Status.CANCELED)
    done = Status.SUCCESS
    needs = "work"
    resting = (Status.NOT_STARTED, Status.STARTED)  # the run monitor is not in this harness

    def setup(self):
        self.folder = tempfile.TemporaryDirectory()
        settings = {"telemetry": {"enabled": False}}
        self.instance = dagster.DagsterInstance.local_temp(self.folder.name, overrides=settings)

    def fresh(self):
        self.id = self.instance.create_run_for_job(report).run_id

    def run(self):
        return self.instance.get_run_by_id(self.id)

    def status(self):
        return self.run().status

    @action(refuses=dagster.DagsterInvariantViolationError, single=True, faults=False)
    def worker(self):
        if (run := self.run()).status == Status.NOT_STARTED:
            execute_run(InMemoryJob(report), run, self.instance)

    @action(faults=False)
    def force_cancel(self):
        if not (run := self.run()).is_finished:
            self.instance.report_run_canceled(run)
