"""Executor traces: a graph of steps, how its jobs and probes behave, and what befalls its runs."""

from collections.abc import Collection, Sequence
from typing import TypeVar

from hypothesis import strategies as st

from ..spec.commands import Command, Json
from ..spec.executor import Capability
from ..spec.executor_trace import LONGEST_JOB, normalised

T = TypeVar("T")

# An episode keeps to one pace, or several slow jobs would seldom meet.
_PACES = ((0, 0, 0, 2, 4), (0, 2, 4, 9, LONGEST_JOB), (9, 17, LONGEST_JOB))
_TROUBLED_JOBS: tuple[Json, ...] = (
    {"says": "FAILED", "leaves": "nothing"},
    {"says": "FAILED", "leaves": "half"},
    {"says": "FAILED"},
    {"leaves": "nothing"},
    {"leaves": "half"},
    {"leaves": "wrong"},
    {"seconds": "forever"},
)
_Probes = tuple[list[str], ...]
_SUCCESS: _Probes = (["valid"], ["valid"], ["exists", "valid"], ["valid", "exists"], [])
_RECOVERY: _Probes = (["finished"], ["finished"], ["begun", "finished"], ["finished", "begun"], [])
_ERRORS = (1, 2, "always")


@st.composite
def executions(
    draw: st.DrawFn, *, capabilities: Collection[str] = tuple(Capability)
) -> list[Command]:
    """A `reset` and one to four runs, using only these capabilities of an executor."""
    steps: list[Json] = []
    n = _one_of(draw, (1, 1, 0))
    pace = _one_of(draw, _PACES)
    density = _one_of(draw, (2, 3, 5))
    count = _one_of(draw, (1, 2, 3, 3, 4, 4, 5, 6, 8))
    # Trouble stops a run, so most steps have none, or later steps would seldom be reached.
    troubled = [draw(st.integers(0, count - 1)) for _ in range(_one_of(draw, (0, 0, 1, 1, 2)))]
    for position in range(count):
        parents = [step["n"] for step in steps if _one_in(draw, density)]
        step = {"n": n, "depends_on": draw(st.permutations(parents))}
        steps.append(step | _behaviour(draw, pace, is_troubled=position in troubled))
        n += _one_of(draw, (1, 1, 1, 7))
    count = _one_of(draw, (1, 2, 2, 2, 3, 3, 4)) if Capability.RESUME in capabilities else 1
    runs = [_run(draw, steps, capabilities, is_last=left == 1) for left in range(count, 0, -1)]
    runs[0].pop("pause")
    return [normalised(command) for command in ({"op": "reset", "steps": steps}, *runs)]


def _behaviour(draw: st.DrawFn, pace: Sequence[int], *, is_troubled: bool) -> Json:
    success = _one_of(draw, _SUCCESS)
    step: Json = {"success": success, "recovery": _one_of(draw, _RECOVERY) if success else []}
    jobs = [{"seconds": _one_of(draw, pace), "early": _one_in(draw, 6)}]
    if is_troubled and success and _one_in(draw, 3):
        role = _one_of(draw, ("success", "recovery")) if step["recovery"] else "success"
        step[f"{role}_errors"] = _one_of(draw, _ERRORS)
    elif is_troubled:
        trouble = [jobs[0] | _one_of(draw, _TROUBLED_JOBS) for _ in range(_one_of(draw, (1, 1, 2)))]
        jobs = _one_of(draw, (trouble, trouble + jobs, jobs + trouble))
    return step | {"jobs": jobs}


def _run(
    draw: st.DrawFn, steps: list[Json], capabilities: Collection[str], *, is_last: bool
) -> Command:
    def point() -> Json:
        return {
            "step": _one_of(draw, steps)["n"],
            "call": _one_of(draw, (1, 1, 2, 2, 3, 3, 4, 5, 7)),
        }

    run: Command = {"op": "run", "pause": _one_of(draw, (0, 0, 3, 2 * LONGEST_JOB))}
    if Capability.CANCEL in capabilities and _one_in(draw, 5):
        run["cancel"] = point()
    if not is_last and not _one_in(draw, 5):
        run["crash"] = point() | {"after": _one_in(draw, 2), "kills": _one_in(draw, 3)}
    return run


def _one_of(draw: st.DrawFn, values: Sequence[T]) -> T:
    return values[draw(st.integers(0, len(values) - 1))]


def _one_in(draw: st.DrawFn, sides: int) -> bool:
    return draw(st.integers(1, sides)) == sides
