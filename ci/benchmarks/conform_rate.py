"""Command rate against the JavaScript example, beside a loop that only sends and parses.

Also the peak memory of plangate's own process as --steps grows tenfold.
"""

import argparse
import json
import statistics
import subprocess
import time
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import msgspec

from plangate.conformance.driver.outcome import merged
from plangate.conformance.driver.runner import ConformRun
from plangate.conformance.targets import target_of

FOLDER = Path(__file__).parents[2] / "examples" / "javascript"
TARGET = target_of(engine=None, command="node engine.mjs", timeout=10, folder=FOLDER)


def conform(steps, target=TARGET):
    outcome = merged(ConformRun(target, 0, steps).shards())
    assert outcome.commands == steps and not outcome.failures, outcome


def recorded(steps):
    """The very commands of a run, so that the loop's engine does the same work."""
    sent = []

    def start():
        link = TARGET.start()
        send = link.send
        link.send = lambda command: (sent.append(command), send(command))
        return link

    conform(steps, replace(TARGET, start=start))
    return sent


def loop(commands, encode, decode):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", "engine.mjs"], cwd=FOLDER, **pipes) as engine:
        for command in commands:
            engine.stdin.write(encode(command) + b"\n")
            engine.stdin.flush()
            decode(engine.stdout.readline())


def seconds(run):
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def peak_megabytes(steps):
    conform(steps)
    status = Path("/proc/self/status").read_text()  # getrusage would count the parent's peak
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=11_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    steps, commands = options.steps, recorded(options.steps)
    runs = {
        "plangate": lambda: conform(steps),
        "loop, with `json`": lambda: loop(commands, lambda c: json.dumps(c).encode(), json.loads),
        "loop, with `msgspec`": lambda: loop(commands, msgspec.json.encode, msgspec.json.decode),
    }
    rounds = [[seconds(run) for run in runs.values()] for _ in range(options.repeats)]
    times = [statistics.median(column) for column in zip(*rounds, strict=True)]
    print("| Driver | Commands a second | plangate's share of that |\n|---|---|---|")
    for name, taken in zip(runs, times, strict=True):
        print(f"| {name} | {steps / taken:,.0f} | {taken / times[0]:.2f} |")
    print("\n| Steps | Peak memory |\n|---|---|")
    for count in (steps, steps * 10):
        with get_context("spawn").Pool(1) as pool:
            print(f"| {count:,} | {pool.apply(peak_megabytes, [count]):.0f} MB |")


if __name__ == "__main__":
    main()
