"""The tutorial's workflow, with the guards that make it conform. Each names the rules it keeps."""

from uuid import uuid4

import tutorial
from dbos import DBOS

from plangate.conformance.executor import ProbeError


@DBOS.step()
def bring_about(step, deadline):
    """The guards share a step with the effect. Apart, DBOS would replay their stale answers."""
    world, n = Adapter.world, step["n"]

    def ending(status):
        since = world.now
        # orphaned-job, abandoned-job: a job is stopped at its deadline, and on cancellation.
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
def outcome(*, is_whole):
    """cancel-ignored: a job that ends just after the cancellation does not undo it."""
    return "cancelled" if Adapter.world.cancelled else "succeeded" if is_whole else "failed"


@DBOS.workflow()
def run_guarded_plan(plan, deadline):
    done = list(plan["done"])
    for step in plan["steps"][len(done) :]:
        try:
            is_done = bring_about(step, deadline) and verify(step)
        except ProbeError:
            is_done = False
        if not is_done:
            break
        done.append(step["n"])
    return {"outcome": outcome(is_whole=len(done) == len(plan["steps"])), "done": done}


class Adapter(tutorial.Adapter):
    workflow = staticmethod(run_guarded_plan)

    def hello(self):
        capabilities = ["executor", "resume", "cancel"]
        return {"protocol": 1, "name": "DBOS plus guarded adapter", "capabilities": capabilities}

    def run(self, plan, deadline, world):
        """stuck-resume: a workflow that has ended only repeats its result, so another goes on."""
        status, done = DBOS.get_workflow_status(self.id), []
        if status and status.status == "SUCCESS":
            self.id, done = str(uuid4()), status.output["done"]
        return super().run(plan | {"done": done}, deadline, world)
