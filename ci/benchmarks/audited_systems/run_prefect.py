"""Real flow runs. Prints the id of each that went wrong, with what happened to it."""

import os
import signal
import subprocess
import sys

from prefect import flow, get_client, runtime
from prefect.server.api.server import SubprocessASGIServer
from prefect.states import Cancelled, Cancelling, Completed, Running, Scheduled


@flow(retries=1)
def work(failures):
    if runtime.flow_run.run_count <= failures:
        raise RuntimeError("it failed")


@flow
def die():
    print("worker killed", runtime.flow_run.id, sep="\t", flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def main():
    with get_client(sync_client=True) as client:
        killed = {"PREFECT_API_URL": str(client.api_url)}
        subprocess.run([sys.executable, __file__, "die"], env=os.environ | killed, check=False)
        runs = [work(failures, return_state=True) for failures in (0, 0, 0, 0, 1, 2, 2, 0)]
        failed, completed = (run.state_details.flow_run_id for run in runs[-2:])
        client.create_flow_run(work, state=Scheduled())
        cancelled = client.create_flow_run(work).id
        for state in (Running(), Cancelling(), Cancelled()):
            client.set_flow_run_state(cancelled, state)
        client.set_flow_run_state(failed, Completed(), force=True)
        print("failed run marked completed", failed, sep="\t")
        client.set_flow_run_state(completed, Running(), force=True)
        print("completed run restarted", completed, sep="\t")
    SubprocessASGIServer().stop()


die() if sys.argv[1:] == ["die"] else main()
