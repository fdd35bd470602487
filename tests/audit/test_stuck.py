"""`stuck` names what has hung, and not what is slow, young or at rest."""

from random import Random

import pytest
from ledgers import DELIVERED, Tables, at, audited, blamed
from pydantic import ValidationError
from status_logs import JOB, Log, audit_with

from plangate.spec.errors import CannotCheck

HOUR, DAY = 3_600, 86_400


def hourly(count=24):
    """Runs that take a minute in each state."""
    log = Log()
    for number in range(count):
        log.tell(number, "queued running succeeded", start=number * HOUR, step=60)
    return log


def told(log, folder, **options):
    report = audit_with(JOB, log.csv(folder), **options)
    return {each.entity: each.severity for each in report.findings}, report.exit_code


def test_a_run_that_hung_is_a_warning_even_if_it_is_saved_again(tmp_path):
    log = hourly().tell("hung", "queued running running running", step=7 * HOUR)
    report = audit_with(JOB, log.tell("young", "queued running", start=23 * HOUR).csv(tmp_path))
    [finding] = report.findings
    assert finding.message == "job hung has been running for 16 hours, as of 2026-03-02 08:02:00Z"
    assert (finding.severity, finding.line, report.exit_code) == ("warning", 75, 0)


QUIET = {
    "too few others": lambda: hourly(4).tell("j", "queued running"),
    "another took as long": lambda: (
        hourly().tell("j", "queued running").tell("slow", "running succeeded", step=12 * HOUR)
    ),
    "it rests where it failed": lambda: retried(hourly()).tell("j", "running failed"),
    "a broken clock": lambda: (
        hourly().tell("j", "running", start=23 * HOUR).tell("odd", "failed", start=36_500 * DAY)
    ),
}


def retried(log):
    for number in range(10):
        log.tell(f"r{number}", "running failed queued running succeeded")
    return log


@pytest.mark.parametrize("case", QUIET)
def test_what_is_not_stuck_is_not_named(case, tmp_path):
    assert told(QUIET[case](), tmp_path) == ({}, 0)


def test_a_state_in_which_most_stay_is_no_alarm(tmp_path):
    log = hourly(6)
    for number in range(10):
        log.tell(f"draft{number}", "queued")
    assert told(log, tmp_path) == ({}, 0)


def test_a_long_tail_of_healthy_runs_raises_no_alarm(tmp_path):
    random, log = Random(0), Log()
    for number in range(2_000):
        start, span = random.uniform(0, 2 * DAY), random.lognormvariate(5, 1.5)
        log.tell(
            number,
            "running" if start + span > 2 * DAY else "running succeeded",
            start=start,
            step=span,
        )
    report = audit_with(JOB, log.csv(tmp_path))
    [stuck] = [each for each in report.rules if each.rule == "stuck"]
    assert (stuck.result, stuck.witnesses > 0) == ("pass", True)


@pytest.mark.parametrize(
    ("limit", "found"),
    [
        ("2h", {"running": "error", "queued": "error"}),
        (7_200, {"running": "error", "queued": "error"}),
        ({"job": "1 day"}, {}),
        ({"RUNNING": "1h 30m"}, {"running": "error", "queued": "warning"}),
        ({"job": {"queued": False, "failed": "1h"}}, {"running": "warning", "failed": "error"}),
        (False, {}),
    ],
)
def test_a_limit_makes_it_an_error(limit, found, tmp_path):
    log = hourly().tell("running", "running").tell("queued", "queued").tell("failed", "failed")
    assert told(log, tmp_path, stuck_after=limit) == (found, int("error" in found.values()))


def test_a_wrong_limit_is_refused(tmp_path):
    with pytest.raises(CannotCheck, match="no machine or state 'runing'; did you mean 'running'"):
        told(hourly(), tmp_path, stuck_after={"runing": "1h"})
    for span in ("2 months", "-1h", 0, True, "soon"):
        with pytest.raises(ValidationError, match="is not a span"):
            told(hourly(), tmp_path, stuck_after=span)


def test_since_forgives_only_what_was_stuck_by_then(tmp_path):
    log = hourly().tell("old", "running").tell("new", "running", start=4 * HOUR)
    assert told(log, tmp_path, stuck_after="2h", since=at(5 * HOUR)) == ({"new": "error"}, 1)


def test_warnings_past_the_limit_on_findings_do_not_fail_the_run(tmp_path):
    log = hourly().tell("a", "running").tell("b", "running", start=1)
    assert told(log, tmp_path, most_findings=1) == ({"a": "warning"}, 0)
    report = audit_with(JOB, log.csv(tmp_path), most_findings=1, stuck_after="1h")
    assert "1 more stuck finding not shown" in report.unchecked[0]


def test_a_plan_may_park_for_a_day(tmp_path):
    tables = Tables().tell("hung", "PENDING_REVIEW EXECUTING")
    tables.tell("parked", "PENDING_REVIEW", start=4 * DAY + HOUR)
    for day in range(6):
        tables.tell(day, DELIVERED, start=day * DAY)
    assert blamed(audited(tables.sqlite(tmp_path))) == [("stuck", "hung")]
