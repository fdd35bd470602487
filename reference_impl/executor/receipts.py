"""Judges the probes that look at what a tool said, and not at the world."""

from collections.abc import Mapping
from typing import Any

from ...spec.steps import JobProbe, ReturnedProbe
from .ports import Answer, Ended

LONGEST_SHOWN = 200
# Every service has its own word, and a plan's author may not know which.
SUCCESSES = {
    *("succeeded", "success", "successful", "ok"),
    *("done", "completed", "complete", "finished"),
}


def judge_receipt(probe: JobProbe | ReturnedProbe, ended: Ended) -> Answer:
    if isinstance(probe, JobProbe):
        words = {probe.job.casefold(), ended.status.casefold()}
        return Answer(len(words) == 1 or words <= SUCCESSES, f"the job ended {ended.status}")
    value, wanted = ended.returned, probe.returned
    if isinstance(value, Mapping) and isinstance(wanted, Mapping):
        value = {key: value[key] for key in wanted if key in value}
    shown = repr(value)  # never cut, since half a password could not be masked
    return Answer(_has(value, wanted), f"it returned {shown}" if len(shown) < LONGEST_SHOWN else "")


def _has(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping) and isinstance(value, Mapping):
        return all(key in value and _has(value[key], wanted[key]) for key in wanted)
    return bool(value == wanted)
