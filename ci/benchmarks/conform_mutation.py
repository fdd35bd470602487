"""Mutates the reference engine's decision code, and lets the suite alone kill the mutants.

Exits 1 if a mutant survives that survivors.toml does not explain.
"""

import argparse
import hashlib
import sys
import tomllib
from collections import Counter
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import msgspec
from mutants import mutants

from plangate.conformance.engines.target import target_of
from plangate.conformance.outcome import merged
from plangate.conformance.runner import Run
from plangate.spec.options.conform import DEFAULT_STEPS

MODULES = ("derive", "transitions", "evaluate", "stalls", "rollup", "events")
FOLDER = Path(find_spec("plangate.reference_impl").origin).parent
BY_RULE, BY_CRASH = "killed by a rule", "killed by a crash or a hang"


def trial(mutant, steps):
    """Runs in a new process, which has not yet imported the reference engine."""
    if mutant:
        get_code = SourceFileLoader.get_code
        SourceFileLoader.get_code = lambda loader, name: (
            compile(mutant.source, name, "exec")
            if name == f"plangate.reference_impl.{mutant.module}"
            else get_code(loader, name)
        )
    from memory_reference import MemoryAdapter

    digest = hashlib.sha256()

    class Recorded(MemoryAdapter):
        def state(self):
            state = super().state()
            digest.update(msgspec.json.encode(state))
            return state

    target = target_of(engine=Recorded, command=None, timeout=5, folder=Path.cwd())
    outcome = merged(Run(target, 0, steps, fail_fast=True).legs())
    return BY_RULE if outcome.failures else BY_CRASH if outcome.breakdown else digest.hexdigest()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="try every Nth mutant")
    parser.add_argument("--steps", type=int, default=DEFAULT_STEPS)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    reviewed = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text())
    kind_of = {name: kind for kind, names in reviewed.items() for name in names}
    every = [m for name in MODULES for m in mutants(name, (FOLDER / f"{name}.py").read_text())]
    chosen = every[:: options.every]
    with get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        original, *results = pool.starmap(trial, [(m, options.steps) for m in (None, *chosen)], 1)
    if original in (BY_RULE, BY_CRASH):
        sys.exit("the engine fails unmutated")

    fates, unexplained = Counter(), []
    for mutant, result in zip(chosen, results, strict=True):
        seen = "equivalent" if result == original else "lawful"
        if result in (BY_RULE, BY_CRASH):
            fates[result] += 1
        elif kind_of.get(mutant.name) in (seen, "lawful"):
            fates[f"survived, {kind_of[mutant.name]}"] += 1
        else:
            fates["survived, unexplained"] += 1
            unexplained.append(f"{'same' if result == original else 'other'} states: {mutant.name}")
    print("| Mutants | Count |\n|---|---|")
    for fate, count in sorted(fates.items()):
        print(f"| {fate} | {count} |")
    killed, changed = fates[BY_RULE] + fates[BY_CRASH], len(chosen) - fates["survived, equivalent"]
    print(f"\nKilled {killed} of the {changed} that change behaviour: {killed / changed:.1%}.")
    sys.exit("\n".join(unexplained) or 0)


if __name__ == "__main__":
    main()
