import shutil
import sys
from xml.etree import ElementTree

import pytest
from programs import ROOT, run

from plangate.cli.shards import Dispatcher

USER_TESTS = """
from plangate.cli.plugin import conformance_tests
from engine import Engine

test_rules = conformance_tests(engine=%s, steps=5200)
"""


@pytest.fixture
def project(tmp_path):
    shutil.copy(ROOT / "examples/broken/engine.py", tmp_path)
    (tmp_path / "test_mine.py").write_text(USER_TESTS % "Engine")
    return tmp_path


def pytest_in(folder, *arguments):
    return run(sys.executable, "-m", "pytest", "--junitxml=out.xml", *arguments, cwd=folder)


def witnesses(folder):
    cases = ElementTree.parse(folder / "out.xml").iter("testcase")
    return {case.get("name"): [p.get("value") for p in case.iter("property")] for case in cases}


def test_each_rule_has_a_test_and_workers_that_share_the_run_give_the_same_witnesses(project):
    output = pytest_in(project).stdout
    assert "1 failed, 26 passed, 5 skipped" in output
    assert "test_rules[missing-verdict]" in output and "6. judge_error" in output
    alone = witnesses(project)
    (project / "test_mine.py").write_text(USER_TESTS % "'engine:Engine'")
    # Separate gateways, as for separate machines.
    output = pytest_in(project, "--dist=load", "--tx=popen", "--tx=popen").stdout
    assert "1 failed, 26 passed, 5 skipped" in output
    assert witnesses(project) == alone
    assert alone["test_rules[ledger-gap]"] > ["0"]


def test_a_broken_engine_fails_every_test_on_every_worker(project):
    (project / "test_mine.py").write_text(USER_TESTS % "'nowhere:Engine'")
    output = pytest_in(project, "-n2").stdout
    assert "32 failed" in output and "cannot import nowhere:Engine" in output


def test_a_run_too_short_for_a_rule_fails_its_test(project):
    output = pytest_in(project, "--plangate-steps=4", "-k", "partial-pass").stdout
    assert "1 failed" in output and "inconclusive" in output


def test_the_idle_plugin_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_idle.py").write_text(
        "import sys\n"
        "def test_idle():\n"
        "    assert 'plangate.cli.plugin' in sys.modules\n"
        "    heavy = {'hypothesis', 'libcst', 'sqlglot', 'networkx', 'pydantic', 'msgspec'}\n"
        "    assert not heavy & sys.modules.keys()\n"
    )
    assert "1 passed" in pytest_in(tmp_path, "--disable-plugin-autoload", "-p", "plangate").stdout


class Worker:
    def __init__(self, dispatcher):
        self.heard = []
        dispatcher.listen(self)

    def setcallback(self, callback, endmarker):
        self.say = callback

    def send(self, message):
        self.heard.append(message)


def test_each_shard_is_run_once_and_a_lost_workers_shard_is_run_by_another():
    dispatcher = Dispatcher()
    lost, kept = Worker(dispatcher), Worker(dispatcher)
    lost.say(("run", 2, None, False))
    kept.say(("run", 2, None, False))
    kept.say(("run", 2, b"one", False))
    assert (lost.heard, kept.heard) == ([0], [1])
    lost.say(None)
    kept.say(("run", 2, b"zero", False))
    assert kept.heard == [1, 0, [b"zero", b"one"]]
