"""The tutorial's workflow, with the guards that make it conform. Each names the rules it keeps."""

import tutorial
from dbos import DBOS

from plangate.conformance.executor import ProbeError


@DBOS.step()
def bring_about(step, deadline):
    """The guards share a step with the effect. Apart, DBOS would replay their stale answers."""
    world, n = Adapter.world, step["n"]

    def ending(status):
        since = world.now
        # unbounded-run, abandoned-job: a job is stopped at its deadline, and on cancellation.
        while status == "RUNNING" and not world.cancelled and world.now - since <= deadline:
            world.sleep(2)
            status = world.poll(n)
        return world.cancel(n) if status == "RUNNING" else status

    # double-dispatch: DBOS runs an interrupted step again, and its job may be alive.
    was_started = ending(world.poll(n)) != "NONE"
    # blind-rerun, blind-skip: only all of the recovery probes can say that it has happened.
    if was_started and step["recovery"] and all(map(world.probe, step["recovery"])):
        return True
    return not world.cancelled and ending(world.start(n)) == "SUCCEEDED"


@DBOS.step()
def verify(step):
    """receipt-trusted, criterion-skipped, started-early: the world has the last word."""
    return all(map(Adapter.world.probe, step["success"]))


@DBOS.step()
def why_stopped():
    return "cancelled" if Adapter.world.cancelled else "failed"


@DBOS.workflow()
def run_guarded_plan(plan, deadline):
    done = []
    for step in plan["steps"]:
        try:
            is_done = bring_about(step, deadline) and verify(step)
        except ProbeError:
            is_done = False
        if not is_done:
            return {"outcome": why_stopped(), "done": done}
        done.append(step["n"])
    return {"outcome": "succeeded", "done": done}


class Adapter(tutorial.Adapter):
    workflow = staticmethod(run_guarded_plan)

    def hello(self):
        capabilities = ["executor", "resume", "cancel"]
        return {"protocol": 1, "name": "DBOS plus guarded adapter", "capabilities": capabilities}
