"""What checking leaves alone, and what it does not load."""

import gc
import subprocess
import sys

import pytest
from step_plan_builders import plan, world

from plangate.checkers.steps import check_plan
from plangate.spec.errors import CannotCheck


def test_the_garbage_collector_is_left_as_it_was_found():
    before = gc.get_threshold()
    check_plan(plan("select 1"), world())
    with pytest.raises(CannotCheck):
        check_plan("")
    assert gc.get_threshold() == before


def test_the_step_plan_strategies_are_exported_and_load_on_first_use():
    program = """
import sys, plangate.strategies as s
assert "plangate.strategies.step_plans" not in sys.modules and not hasattr(s, "nothing")
assert s.sound_plans is sys.modules["plangate.strategies.step_plans"].sound_plans
assert all(getattr(s, name) for name in s.__all__)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
