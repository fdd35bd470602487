"""Measures one harness, in the environment of its package. Prints one JSON value."""

import asyncio
import inspect
import json
import pkgutil
import re
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from threading import Thread

from plangate.conformance.explore.child import Child, HarnessTarget
from plangate.conformance.explore.explorer import Explorer
from plangate.conformance.explore.records import ScheduleStep
from plangate.conformance.explore.rules import judge
from plangate.conformance.explore.search import Bounds
from plangate.conformance.explore.trace_file import load_schedule
from plangate.core.options.explore import DEFAULT_SECONDS, DEFAULT_TIMEOUT

COUNTING = """
import pkgutil

class Counting(pkgutil.resolve_name({name!r})):
    def status(self):
        with open("status_calls", "a") as tally:
            tally.write(".")
        return super().status()
"""


def started(name):
    return closing(Child(HarnessTarget(name, Path.cwd(), DEFAULT_TIMEOUT)))


def replays(name, *traces):
    """How many of 20 replays of each trace break the rule that it is named for."""
    with started(name) as child:
        explorer, counts = Explorer(child, None), []
        for path in map(Path, traces):
            saved, rule = load_schedule(path), path.stem.rpartition("-")[0]
            runs = [explorer.replay(saved.schedule, patient=saved.patient) for _ in range(20)]
            broken = ({it.rule for it in judge(explorer.terms, run).violations} for run in runs)
            counts.append(sum(rule in rules for rules in broken))
    return counts


def first_finding(name):
    """Stops at the first replayed race over a terminal status, which is what the peer looks for."""

    def stop_if_found():
        for found in explorer.tally.found.values():
            if found.violation.rule == "terminal-has-exit" and found.schedule[0].then == "pause":
                raise StopIteration

    with started(name) as child, suppress(StopIteration):
        explorer = Explorer(child, None)
        explorer.explore(Bounds(DEFAULT_SECONDS), stop_if_found)
        return False
    return True


def status_calls(name, schedule):
    """In one execution. It has a process of its own, so that the counting is never timed."""
    Path("counting.py").write_text(COUNTING.format(name=name))
    (tally := Path("status_calls")).write_text("")
    with started("counting:Counting") as child:
        child.run(schedule, patient=False)
    return len(tally.read_text())


def overhead(name, *actions):
    """Seconds for fresh(), the actions and five quiet rounds: the median of 25 batches each way.

    Three ways are unscheduled: with one status(); with as many as explore calls; and with those
    and a new thread for each action that is not async. The last is scheduled.
    """
    schedule = tuple(map(ScheduleStep, actions))
    looks = status_calls(name, schedule)
    harness, loop = pkgutil.resolve_name(name)(), asyncio.new_event_loop()

    def call(method):
        if inspect.isawaitable(result := getattr(harness, method)()):
            loop.run_until_complete(result)

    def call_in_thread(method):
        if inspect.iscoroutinefunction(getattr(harness, method)):
            return call(method)
        (thread := Thread(target=call, args=[method])).start()
        return thread.join()

    def batch(work):
        began = time.perf_counter()
        for _ in range(10):
            work()
        return (time.perf_counter() - began) / 10

    call("setup")
    with started(name) as child:
        autos = [key for key, action in child.description.actions.items() if action.auto]
        methods, statuses = [*actions, *autos * 5], ["status"] * looks
        ways = (
            lambda: list(map(call, ["fresh", *methods, "status"])),
            lambda: list(map(call, ["fresh", *methods, *statuses])),
            lambda: [call("fresh"), *map(call_in_thread, methods), *map(call, statuses)],
            lambda: child.run(schedule, patient=False),
        )
        rounds = [[batch(way) for way in ways] for _ in range(25)]
    return list(map(median, zip(*rounds, strict=True)))


def memory(name, executions):
    """Megabytes in both processes after some executions, and after ten times as many."""
    sizes = []

    def note_size():
        if explorer.tally.executions in (int(executions), 10 * int(executions)):
            pids = ("self", child._link._process.pid)
            texts = [Path(f"/proc/{pid}/status").read_text() for pid in pids]
            sizes.append(sum(int(re.search(r"VmRSS:\s*(\d+)", each)[1]) for each in texts) / 1024)
        if len(sizes) == 2:
            raise StopIteration

    with started(name) as child, suppress(StopIteration):
        explorer = Explorer(child, None)
        explorer.explore(Bounds(3_600), note_size)
    return sizes


if __name__ == "__main__":
    sys.path.insert(0, "")
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
