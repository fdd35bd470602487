"""A plan on DBOS, the usual way: one workflow that calls a step for each step of the plan.

A step calls its tool, waits for it, and raises if it fails.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from dbos import DBOS, SetWorkflowID

from plangate.conformance.executor import Crash


class ToolFailed(Exception):
    pass


@DBOS.step()
def call_tool(n):
    world = Adapter.world
    status = world.start(n)
    while status == "RUNNING":
        world.sleep(2)
        status = world.poll(n)
    if status != "SUCCEEDED":
        raise ToolFailed(status)


@DBOS.workflow()
def run_plan(plan, deadline):
    done = []
    for step in plan["steps"]:
        try:
            call_tool(step["n"])
        except ToolFailed:
            return {"outcome": "failed", "done": done}
        done.append(step["n"])
    return {"outcome": "succeeded", "done": done}


class Adapter:
    workflow = staticmethod(run_plan)
    world = None  # DBOS stores a workflow's arguments, so the world cannot be one of them

    def __init__(self):
        self.folder = TemporaryDirectory()
        url = f"sqlite:///{Path(self.folder.name, 'dbos.sqlite')}"
        DBOS(config={"name": "plans", "system_database_url": url, "log_level": "ERROR"})
        DBOS.launch()
        # Recovery at launch takes a second or more. This queue replays the same workflow at once.
        DBOS.register_queue("resumes", polling_interval_sec=0.01)

    def hello(self):
        capabilities = ["executor", "resume"]
        return {"protocol": 1, "name": "DBOS plus tutorial adapter", "capabilities": capabilities}

    def reset(self):
        self.id = str(uuid4())

    def run(self, plan, deadline, world):
        Adapter.world = world
        status = DBOS.get_workflow_status(self.id)
        if status is None or status.status != "PENDING":
            with SetWorkflowID(self.id):
                return self.workflow(plan, deadline)
        handle = DBOS.resume_workflow(self.id, queue_name="resumes")
        while handle.get_status().status in ("ENQUEUED", "PENDING"):
            if world.crashed:
                raise Crash
            time.sleep(0.005)
        return handle.get_result()

    def close(self):
        DBOS.destroy()
        self.folder.cleanup()
