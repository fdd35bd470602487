"""Seeded executor faults killed, and lawful executors accused, by default runs."""

import argparse
import sys
import time
from pathlib import Path
from statistics import median

from plangate.conformance.driver.outcome import merged
from plangate.conformance.driver.runner import SHARDS, ConformRun
from plangate.conformance.targets import target_of

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from executors.faults import FAULTS
from executors.lawful import LAWFUL


def outcome_of(executor, seed, shards=range(SHARDS)):
    target = target_of(engine=executor, command=None, timeout=60, folder=Path.cwd())
    outcome = merged(ConformRun(target, seed, None, fail_fast=True).shards(shards))
    if outcome.breakdown:
        sys.exit(f"{executor.__name__}: {outcome.breakdown.message}")
    return outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="for each lawful executor")
    seeds = parser.parse_args().seeds
    print("| Run | Executors | Failed | Commands until then: median, most | CPU s a run |")
    print("|---|---|---|---|---|")
    for label, executors, runs, shards in (
        ("Seeded faults", FAULTS, 1, range(SHARDS)),
        ("Seeded faults, drawn episodes alone", FAULTS, 1, range(1, SHARDS)),
        ("Lawful executors", LAWFUL, seeds, range(SHARDS)),
    ):
        start, failed = time.process_time(), {}
        for name, executor in executors.items():
            for seed in range(runs):
                if (outcome := outcome_of(executor, seed, shards)).failures:
                    failed[name] = outcome.commands
        seconds = (time.process_time() - start) / len(executors) / runs
        until = f"{median(failed.values()):,.0f}, {max(failed.values()):,}" if failed else ""
        print(
            f"| {label} | {len(executors)} | {len(failed)} | {until} | {seconds:.1f} |", flush=True
        )
        if surprises := set(failed) ^ (FAULTS.keys() & executors.keys()):
            print("missed or accused:", *sorted(surprises), file=sys.stderr)


if __name__ == "__main__":
    main()
