"""The peer, on the same actions as the harness here. It is told which two to race, and for what."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import frontrun

sys.path.insert(0, "")
import harness


def on_rq():
    jobs = harness.Jobs()
    jobs.setup()

    def setup():
        jobs.fresh()
        return {}

    def cancel(state):
        with suppress(harness.InvalidJobOperation):
            jobs.cancel()
            state["canceled"] = True

    def holds(state):
        return not state or jobs.status() == "canceled"

    return frontrun.explore(setup, [lambda _: jobs.work(), cancel], holds, **LIMITS)


def on_a2a():
    def finished(coroutine):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, coroutine).result()

    def setup():
        tasks = harness.Tasks()
        finished(tasks.fresh())
        tasks.endings, save = set(), tasks.store.save

        async def noting(task, context):
            await asyncio.sleep(0)  # as a store on a network would
            await save(task, context)
            tasks.endings.add(harness.TaskState.Name(task.status.state))

        tasks.store.save = noting
        return tasks

    def quietly(action):
        async def worker(tasks):
            with suppress(harness.A2AError):
                await action(tasks)

        return worker

    def holds(tasks):
        return not tasks.endings >= {"TASK_STATE_COMPLETED", "TASK_STATE_CANCELED"}

    workers = [quietly(harness.Tasks.send), quietly(harness.Tasks.cancel)]
    return asyncio.run(frontrun.explore(setup, workers, holds, **LIMITS))


LIMITS = {"total_timeout": 30, "reproduce_on_failure": 1}
print(json.dumps(not globals()[sys.argv[1]]().property_holds))
