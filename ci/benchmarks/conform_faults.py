"""Seeded faults killed at equal CPU time: plangate beside a tuned RuleBasedStateMachine."""

import argparse
import sys
import time
from multiprocessing import Pool
from pathlib import Path

import state_machine

from plangate.conformance.engines.target import target_of
from plangate.conformance.runner import Run
from plangate.conformance.session import Session

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from engines.faults import FAULTS


def plangate_kills(target, out_of_time):
    def progress(_):
        if out_of_time():
            raise TimeoutError

    try:
        legs = Run(target, 0, 10**9, fail_fast=True, progress=progress).legs()
        return any(leg.failures for leg in legs)
    except TimeoutError:
        return False


def machine_kills(target, out_of_time):
    with Session(target) as session:
        return state_machine.kills(session, out_of_time)


def trial(generator, fault, seconds):
    target = target_of(engine=FAULTS[fault], command=None, timeout=60, folder=Path.cwd())
    deadline = time.process_time() + seconds
    return generator(target, lambda: time.process_time() > deadline)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="of CPU time for each fault")
    parser.add_argument("--every", type=int, default=1, help="try every Nth fault")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    faults = list(FAULTS)[:: options.every]
    deep = [FAULTS[name].needs_history for name in faults]
    print(f"| Generator | Killed of {len(faults)} | Of the {sum(deep)} that need a history |")
    print("|---|---|---|")
    for name, generator in (("plangate", plangate_kills), ("RuleBasedStateMachine", machine_kills)):
        with Pool(options.jobs) as pool:
            killed = pool.starmap(trial, [(generator, each, options.seconds) for each in faults], 1)
        print(f"| {name} | {sum(killed)} | {sum(map(min, killed, deep))} |")


if __name__ == "__main__":
    main()
