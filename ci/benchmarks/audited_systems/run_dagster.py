"""Real runs. Prints the id of each that went wrong, with what happened to it."""

import os
import signal
import subprocess
import sys

from dagster import DagsterInstance, job, op

instance = DagsterInstance.get()


@op(config_schema=str)
def step(context):
    match context.op_config:
        case "fail":
            raise RuntimeError("it failed")
        case "die":
            print("worker killed", context.run_id, sep="\t", flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
        case "outlive":  # as when monitoring gives up on a worker that is only slow
            instance.report_run_failed(context.run)
            print("run given up, then finished", context.run_id, sep="\t")


@job
def work():
    step()


def execute(how):
    config = {"ops": {"step": {"config": how}}}
    return work.execute_in_process(config, instance=instance, raise_on_error=False)


def main():
    subprocess.run([sys.executable, __file__, "die"], check=False)
    for how in ("work", "work", "fail", "work", "outlive", "work"):
        execute(how)
    cancelled = instance.create_run_for_job(work, run_config={"ops": {"step": {"config": "work"}}})
    instance.report_run_canceling(cancelled)
    instance.report_run_canceled(cancelled)
    succeeded = execute("work").dagster_run
    instance.report_run_canceled(succeeded)
    print("finished run cancelled", succeeded.run_id, sep="\t")


execute("die") if sys.argv[1:] == ["die"] else main()
