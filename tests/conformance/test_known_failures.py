"""A known failure covers the one fault that its traces show, for as long as they show it."""

import json
from pathlib import Path
from runpy import run_path
from uuid import uuid4

import pytest
from driving import suite
from engines.base import Engine
from programs import ROOT

from plangate.spec.errors import CannotCheck

Broken = run_path(ROOT / "examples/broken/engine.py")["Engine"]
SAVED = Path(__file__).parent / "traces" / "version-1.json"


def conform(engine, folder, trace=str(SAVED), rule="missing-verdict"):
    known = {"known-failures": [{"rule": rule, "trace": trace, "reason": "later"}]}
    return suite(engine, folder, steps=4_500, **known).conform()


def result_of(rule, report):
    return next(each.result for each in report.rules if each.rule == rule)


class NeedsNoCriteria(Broken):
    def state(self):
        for each in self.initiatives.values():
            each.settle()
            if each.plan["status"] == "EVALUATING" and not each.criteria:
                each.move("COMPLETED", "evaluate")
        return super().state()


class TiresOfWaiting(Broken):
    """Its breach has the very words of the known one."""

    def recompute(self):
        for each in self.initiatives.values():
            if each.plan["status"] == "EVALUATING" and each.criteria:
                each.move("COMPLETED", "evaluate")
        return True


class LeavesTasksRunning(Engine):
    def cancel_tasks(self, plan):
        pass


class RefusesToCancel(Broken):
    def cancel(self, initiative):
        return False


def test_a_trace_of_version_1_excuses_its_fault(tmp_path):
    report = conform(Broken, tmp_path)
    assert (report.exit_code, result_of("missing-verdict", report)) == (0, "known-failure")


@pytest.mark.parametrize(
    ("engine", "op"), [(NeedsNoCriteria, "assembly"), (TiresOfWaiting, "recompute")]
)
def test_a_second_fault_under_the_same_rule_is_reported(engine, op, tmp_path):
    (finding,) = conform(engine, tmp_path).findings
    assert (finding.rule, finding.trace[-1]["op"]) == ("missing-verdict", op)
    assert "no known failure of this rule shows in this way" in finding.notes["new"]


def test_it_hides_no_other_rule(tmp_path):
    assert [each.rule for each in conform(RefusesToCancel, tmp_path).findings][:1] == ["no-exit"]


def test_one_run_gives_every_trace_that_a_fault_with_several_symptoms_needs(tmp_path):
    def saved(findings):
        for each in findings:
            (path := tmp_path / f"{uuid4()}.json").write_text(json.dumps(each.trace))
            yield path.name

    (first,) = saved(suite(LeavesTasksRunning, tmp_path).conform(fail_fast=True).findings)
    others = list(saved(conform(LeavesTasksRunning, tmp_path, first, "orphaned-work").findings))
    report = conform(LeavesTasksRunning, tmp_path, [first, *others], "orphaned-work")
    assert others and (report.exit_code, result_of("orphaned-work", report)) == (0, "known-failure")


def test_it_is_reported_once_it_is_fixed(tmp_path):
    (finding,) = conform(Engine, tmp_path).findings
    assert (finding.rule, Path(finding.path).name) == ("missing-verdict", SAVED.name)
    assert "no longer fails" in finding.message


def test_it_needs_its_trace(tmp_path):
    with pytest.raises(CannotCheck, match=r"gone.json.*No such file"):
        conform(Broken, tmp_path, "gone.json")
