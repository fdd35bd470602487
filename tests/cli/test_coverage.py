"""`conform --coverage` joins lint's view with the run's."""

import sys

from programs import plangate, plangate_json, run
from shop import ENUMS, WRITER, shop, write

ADAPTER = """\
from types import SimpleNamespace
from engines.base import Engine
from shop.evaluate import finish

class Adapter(Engine):
    def verdict(self, **fields):
        finish(SimpleNamespace())
        return super().verdict(**fields)
"""
CONFIG = """\
[tool.plangate.machines.flow]
states = "shop.enums.PlanStatus"
transitions = "shop.enums.TRANSITIONS"
done = "COMPLETED"
writers = ["shop.evaluate"]
[tool.plangate.conform]
engine = "adapter:Adapter"
steps = 2000
[tool.plangate.conform.coverage]
plan = "flow"
statuses = { assembling = "INTEGRATING" }
"""
ENFORCE = 'enforce = ["untaken-edge", "unexecuted-write"]\n'
SOUND = ENUMS.replace("EXECUTING", "ASSEMBLING")
HOTFIX = {
    "shop/enums.py": SOUND.replace(
        "{PlanStatus.EVALUATING}", "{*PlanStatus} - {PlanStatus.ASSEMBLING}"
    ),
    "shop/evaluate.py": WRITER + "\n\ndef hotfix(plan):\n    plan.status = PlanStatus.COMPLETED\n",
}


def project(folder, config):
    return write(shop(folder, config), {"adapter.py": ADAPTER, "shop/enums.py": SOUND})


def test_an_engine_whose_paths_all_ran_is_clean(tmp_path):
    code, report = plangate_json("conform", cwd=project(tmp_path, CONFIG + ENFORCE))
    assert (code, report["findings"]) == (0, [])
    assert "1 of 1 writes executed" in report["summary"]


def test_paths_that_never_ran_are_shown_and_fail_the_gate_where_enforced(tmp_path):
    write(project(tmp_path, CONFIG + 'enforce = ["untaken-edge"]\n'), HOTFIX)
    code, report = plangate_json(cwd=tmp_path)
    assert (code, [each["severity"] for each in report["findings"]]) == (1, ["error", "warning"])
    assert [(each["rule"], each["path"], each["line"]) for each in report["findings"]] == [
        ("untaken-edge", "shop/enums.py", 11),
        ("unexecuted-write", "shop/evaluate.py", 9),
    ]


def test_enforced_coverage_holds_in_pytest_and_when_the_engine_is_named_again(tmp_path):
    tests = (
        "from plangate.cli.plugin import *\ntest_it = conformance_tests(engine='adapter:Adapter')"
    )
    write(
        project(tmp_path, CONFIG + ENFORCE),
        {"shop/evaluate.py": HOTFIX["shop/evaluate.py"], "test_it.py": tests},
    )
    output = run(sys.executable, "-m", "pytest", cwd=tmp_path).stdout
    assert "1 failed, 31 passed" in output and "error[unexecuted-write]" in output


def test_coverage_needs_a_python_adapter(tmp_path):
    done = plangate("conform", "--coverage", "--command", "true", cwd=shop(tmp_path))
    assert (done.returncode, "needs a Python adapter" in done.stderr) == (2, True)
