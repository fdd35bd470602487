"""Simpler ways to tell an executor trace, for the reducer to try."""

from collections.abc import Iterator

import msgspec

from ...spec.commands import Command, Json
from ..driver.outcome import Trace
from ..driver.reducer import each_replaced

_SHORT_JOB = 4


def size(trace: Trace) -> tuple[int, ...]:
    """Fewer commands first, then fewer steps, then less to read, then earlier points."""
    steps = sum(len(command.get("steps", ())) for command in trace)
    calls = sum(each[key]["call"] for each in trace for key in ("crash", "cancel") if key in each)
    return len(trace), steps, len(msgspec.json.encode(trace)), calls


def rewrites(trace: Trace) -> Iterator[Trace]:
    return each_replaced(trace, _commands)


def _commands(command: Command) -> Iterator[Command]:
    return _resets(command) if command["op"] == "reset" else _runs(command)


def _resets(reset: Command) -> Iterator[Command]:
    steps = reset["steps"]
    if len(steps) > 1:
        for gone in reversed(steps):
            yield reset | {"steps": [_bypassing(gone, step) for step in steps if step is not gone]}
    for simpler in each_replaced(steps, _steps):
        yield reset | {"steps": simpler}


def _bypassing(gone: Json, step: Json) -> Json:
    parents = set(step.get("depends_on", ()))
    if gone["n"] in parents:
        parents = (parents | set(gone.get("depends_on", ()))) - {gone["n"]}
    return _with(step, "depends_on", sorted(parents))


def _steps(step: Json) -> Iterator[Json]:
    for key in step:
        # Recovery probes come only with success probes.
        if key != "n" and not (key == "recovery" and step.get("success") == []):
            yield _with(step, key, None)
    if step.get("success") == []:
        yield _with(_with(step, "success", None), "recovery", None)
    for key in ("depends_on", "jobs"):
        listed = step.get(key, [])
        for position in range(len(listed)):
            yield _with(step, key, listed[:position] + listed[position + 1 :])
    for jobs in each_replaced(step.get("jobs", []), _jobs):
        yield step | {"jobs": jobs}


def _jobs(job: Json) -> list[Json]:
    return [*(_with(job, key, None) for key in job), job | {"seconds": _SHORT_JOB}]


def _runs(run: Command) -> Iterator[Command]:
    for key in ("crash", "cancel", "pause"):
        if key in run:
            yield _with(run, key, None)
    for key in ("crash", "cancel"):
        if point := run.get(key):
            for flag in ("after", "kills"):
                if flag in point:
                    yield run | {key: _with(point, flag, None)}
            for call in range(1, min(point["call"], 8)):
                yield run | {key: point | {"call": call}}


def _with(fields: Json, key: str, value: object) -> Json:
    """An empty value leaves the field to its default."""
    return fields | {key: value} if value else {k: v for k, v in fields.items() if k != key}
