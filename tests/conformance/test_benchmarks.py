"""The exhaustive search of ci/benchmarks, at a scope that fits every push."""

import sys

from programs import ROOT, run


def test_no_rule_fires_in_any_small_state_of_the_reference_engine():
    scope = ("--items=1", "--rounds=1", "--plans=1", "--wired", "integrate", "evaluate", "replan")
    done = run(sys.executable, "conform_search.py", *scope, cwd=ROOT / "ci" / "benchmarks")
    assert (done.returncode, "No rule fired" in done.stdout) == (0, True), done.stderr
