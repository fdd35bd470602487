"""The long runs in ci/benchmarks, at a size that fits every push."""

import sys

from programs import ROOT, require, run


def benchmark(name, *arguments):
    done = run(sys.executable, f"conform_{name}.py", *arguments, cwd=ROOT / "ci" / "benchmarks")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_no_rule_fires_in_any_small_state_of_the_reference_engine():
    scope = ("--items=1", "--rounds=1", "--plans=1", "--wired", "integrate", "evaluate", "replan")
    assert "No rule fired" in benchmark("search", *scope)


def test_a_sample_of_mechanical_mutants_has_no_unexplained_survivor():
    sample = ("--modules", "stalls", "evaluate", "--every=10", "--steps=12000")
    assert "killed by a rule" in benchmark("mutation", *sample)


def test_the_rate_benchmark_runs():
    require("node")
    assert "MB" in benchmark("rate", "--steps=200", "--repeats=1")
