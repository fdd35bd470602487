"""What checking does not load."""

import subprocess
import sys


def test_the_step_plan_strategies_are_exported_and_load_on_first_use():
    program = """
import sys, plangate.strategies as s
assert "plangate.strategies.step_plans" not in sys.modules and not hasattr(s, "nothing")
assert s.sound_plans is sys.modules["plangate.strategies.step_plans"].sound_plans
assert all(getattr(s, name) for name in s.__all__)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
