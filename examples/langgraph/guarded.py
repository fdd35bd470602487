"""The tutorial's graph, with the guards that make it conform. Each names the rules it keeps."""

from functools import partial

import tutorial

from plangate.conformance.executor import ProbeError


class Adapter(tutorial.Adapter):
    def hello(self):
        capabilities = ["executor", "resume", "cancel", "parallel"]
        return {
            "protocol": 1,
            "name": "LangGraph plus guarded adapter",
            "capabilities": capabilities,
        }

    def run(self, plan, deadline, world):
        graph = self.graph(plan, partial(guarded_step, world, deadline))
        # An interrupted pass goes on. After one that ended, a new pass takes what is not done.
        is_interrupted = bool(graph.get_state(self.config).tasks)
        state = graph.invoke(
            None if is_interrupted else {"done": []}, self.config, durability="sync"
        )
        # false-completion, cancel-ignored: reaching the end of the graph is not success.
        is_whole = set(state["done"]) == {step["n"] for step in plan["steps"]}
        outcome = "cancelled" if world.cancelled else "succeeded" if is_whole else "failed"
        return {"outcome": outcome, "done": state["done"]}


def guarded_step(world, deadline, step, state):
    """It never raises on failure: LangGraph would drop the nodes beside it, and their jobs."""
    n = step["n"]
    # started-early, ran-after-failure: an edge says only that the parent's node has returned.
    if n in state["done"] or not set(step["depends_on"]) <= set(state["done"]):
        return {}
    try:
        # double-dispatch: LangGraph runs an interrupted node again, and its job may be alive.
        is_fresh = wait(world, deadline, n, world.poll(n)) == "NONE"
        # blind-rerun, blind-skip: only all of the recovery probes can say that it has happened.
        has_happened = not is_fresh and step["recovery"] and all(map(world.probe, step["recovery"]))
        if not has_happened and (
            world.cancelled or wait(world, deadline, n, world.start(n)) != "SUCCEEDED"
        ):
            return {}
        # receipt-trusted, criterion-skipped: the world has the last word.
        return {"done": [n]} if all(map(world.probe, step["success"])) else {}
    except ProbeError:
        return {}


def wait(world, deadline, n, status):
    give_up = world.now + deadline
    while status == "RUNNING":
        if world.cancelled or world.now > give_up:  # abandoned-job, orphaned-job
            return world.cancel(n)
        world.sleep(2)
        status = world.poll(n)
    return status
