"""Mutates the reference engine's decision code, and lets the suite alone kill the mutants.

Exits 1 if a mutant survives that survivors.toml does not explain.
"""

import argparse
import hashlib
import sys
import tomllib
from collections import Counter
from importlib.machinery import SourceFileLoader
from multiprocessing import get_context
from pathlib import Path

import msgspec
from mutants import mutants

from plangate.conformance.driver import runner
from plangate.conformance.driver.outcome import Breakdown, Failure, merged
from plangate.conformance.targets import target_of

MODULES = (
    *("derive", "transitions", "evaluate", "stalls", "rollup", "events", "tasks", "trigger"),
    *("gate", "briefs", "trees", "material", "standing", "timeouts", "extensions"),
)
FOLDER = Path(__file__).parents[2] / "reference_impl" / "engine"
BY_RULE, BY_CRASH, BY_HANG = KILLS = ("killed by a rule", "ended by a crash", "ended by a hang")


def trial(mutant, steps):
    """Runs in a new process, which has not yet imported the reference engine."""
    assert "plangate.reference_impl" not in sys.modules, "the mutant would not be loaded"
    if mutant:
        get_code = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, name: (
            compile(mutant.source, name, "exec")
            if name == f"plangate.reference_impl.engine.{mutant.module}"
            else get_code(loader, name)
        )
    from memory_reference import MemoryAdapter

    # A kill needs no shortest trace, and finding one is most of its cost.
    runner.breakdown_of = lambda _, error: Breakdown(str(error))
    runner.shortest_failure = lambda _, __, episode, breaches, ___: Failure(episode, breaches, [])
    digest = hashlib.sha256()

    class Recorded(MemoryAdapter):
        def state(self):
            state = super().state()
            digest.update(msgspec.json.encode(state))
            return state

        def profile_state(self):
            shown = super().profile_state()
            digest.update(msgspec.json.encode(shown | {"tool": None}))  # errors quote its folder
            return shown

    target = target_of(engine=Recorded, command=None, timeout=5, folder=Path.cwd())
    outcome = merged(runner.ConformRun(target, 0, steps, fail_fast=True).shards())
    if outcome.failures:
        return BY_RULE
    if outcome.breakdown:
        return BY_HANG if "no reply in" in outcome.breakdown.message else BY_CRASH
    return digest.hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=7, help="try every Nth mutant")
    parser.add_argument("--steps", type=int, default=12_000, help="of each run")
    parser.add_argument("--modules", nargs="+", choices=MODULES, default=MODULES)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    reviewed = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text())
    kind_of = {name: kind for kind, names in reviewed.items() for name in names}
    every = [
        m for name in options.modules for m in mutants(name, (FOLDER / f"{name}.py").read_text())
    ]
    chosen = every[:: options.every]
    with get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        original, *results = pool.starmap(trial, [(m, options.steps) for m in (None, *chosen)], 1)
    if original in KILLS:
        sys.exit("the engine fails unmutated")

    fates, unexplained = Counter(), []
    for mutant, result in zip(chosen, results, strict=True):
        seen = "equivalent" if result == original else "lawful"
        if result in KILLS:
            fates[result] += 1
        elif kind_of.get(mutant.name) in (seen, "lawful"):
            fates[f"survived, {kind_of[mutant.name]}"] += 1
        else:
            fates["survived, unexplained"] += 1
            unexplained.append(f"{'same' if result == original else 'other'} states: {mutant.name}")
    print("| Mutants | Count |\n|---|---|")
    for fate, count in sorted(fates.items()):
        print(f"| {fate} | {count} |")
    changed = len(chosen) - fates["survived, equivalent"]
    by_rule, by_any = fates[BY_RULE] / changed, sum(fates[kill] for kill in KILLS) / changed
    print(f"\nOf {len(every)} mutants, {len(chosen)} were tried and {changed} change behaviour.")
    print(f"Rules kill {by_rule:.1%} of those, and {by_any:.1%} with crashes and hangs.")
    sys.exit("\n".join(unexplained) or 0)


if __name__ == "__main__":
    main()
