"""The fixed tour: each kind of trouble, then a crash and a cancellation at every point.

What a short run most needs comes first. The session skips what an executor has not declared.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, zip_longest

from ...spec.commands import Command, Json
from ...spec.executor_trace import LONGEST_JOB, MOST_STEPS
from ..driver.outcome import Trace

_RUN = {"op": "run"}
_LATER = {"op": "run", "pause": 2 * LONGEST_JOB}
_BRIEF, _SLOW, _HUNG = {"seconds": 4}, {"seconds": LONGEST_JOB}, {"seconds": "forever"}
_FAILS = {"says": "FAILED", "leaves": "nothing"}
_NO_PROBES: Json = {"success": [], "recovery": []}
_WEAK_FIRST: Json = {"success": ["exists", "valid"], "recovery": ["begun", "finished"]}
_WEAK_LAST: Json = {"success": ["valid", "exists"], "recovery": ["finished", "begun"]}
_MOST_POINTS = 8  # for one step, the first and the last; between them an executor only polls


def _step(n: int, *parents: int, job: Json | None = None, **fields: object) -> Json:
    given = {"depends_on": list(parents), "jobs": [job] if job else []}
    return {"n": n} | {key: value for key, value in given.items() if value} | fields


def _plan(*steps: Json) -> Command:
    return {"op": "reset", "steps": list(steps)}


def _pair(job: Json | None = None, **fields: object) -> Command:
    return _plan(_step(1, job=job, **fields), _step(2, 1))


def _crash(step: int, call: int, *flags: str) -> Command:
    return _RUN | {"crash": {"step": step, "call": call} | dict.fromkeys(flags, True)}


def _cancel(step: int, call: int) -> Command:
    return _RUN | {"cancel": {"step": step, "call": call}}


_DIAMOND = _plan(_step(0), _step(1, 0, job=_BRIEF), _step(2, 0), _step(3, 1, 2))
_FAN = _plan(*(_step(n, job=_SLOW) for n in (1, 2, 3)))
_ORDERED = (_step(1, recovery=[]), _step(2, 1, **_NO_PROBES))  # nothing shows that these have run
_UNGUARDED = _plan(*_ORDERED, _step(3, 2, job=_BRIEF))
_SWEPT = (
    _pair(_SLOW),
    _pair(),
    _pair(_BRIEF, **_WEAK_FIRST),
    _DIAMOND,
    _pair(_BRIEF, **_WEAK_LAST),
    _plan(_step(1, job=_SLOW), _step(2, job=_SLOW), _step(3, 1, 2)),
    _pair(_BRIEF | {"leaves": "wrong"}),
    _pair(recovery_errors="always"),
    _pair(_SLOW | {"early": True}),
    _pair(_SLOW, **_NO_PROBES),
    _pair(_SLOW, recovery=[]),
    _UNGUARDED,
    _FAN,
    _pair(_HUNG),
    _pair(_FAILS | {"leaves": "half"}, **_WEAK_FIRST),
)


def episodes(calls_in: Callable[[Command], Mapping[int, int]]) -> Iterator[Trace]:
    """`calls_in` counts the calls about each step in a plan's undisturbed run, once played."""
    yield [_DIAMOND, _RUN, _RUN]
    yield [_pair(_FAILS), _RUN]
    yield [_pair(_HUNG), _RUN]
    yield [_FAN, _RUN]
    for call in (1, 2, 3, 4):  # the start is among these, whatever an executor asks before it
        yield [_pair(_SLOW), _cancel(1, call), _RUN]
        yield [_pair(_SLOW), _crash(1, call, "after"), _RUN]
    yield from _cancellations()
    for plan in _troubles():
        yield [plan, _RUN, _RUN]
    yield from _at_full_width()
    for plan in _SWEPT:
        yield [plan, _RUN]
    sweeps = [_sweep(plan, calls_in(plan)) for plan in _SWEPT]
    yield from filter(None, chain.from_iterable(zip_longest(*sweeps)))


def _cancellations() -> Iterator[Trace]:
    for call in (1, 2, 3, 4):
        yield [_pair(_HUNG), _cancel(1, call)]  # to wait it out would show
        yield [_pair(), _cancel(1, call)]  # the dependent is all but ready
        yield [_plan(_step(1, job={"seconds": 1})), _cancel(1, call)]  # it ends before it can stop
        yield [_UNGUARDED, _crash(3, 1), _cancel(3, call)]
        yield [_FAN, _cancel(1, call)]  # the rest of a batch is about to be launched
        yield [_pair(_FAILS), _cancel(1, call)]  # a retry is all but due
        yield [_pair(_SLOW), _crash(1, 3, "kills"), _cancel(1, call)]  # and here a rerun
        yield [_plan(*(_step(n, job=_HUNG) for n in (1, 2, 3))), _cancel(2, call)]


def _troubles() -> Iterator[Command]:
    yield _pair({"leaves": "nothing"})
    yield _pair({"leaves": "half"}, **_WEAK_FIRST)
    yield _pair(success_errors="always")
    yield _pair(_HUNG | {"early": True})
    yield _pair(_BRIEF | {"leaves": "half"}, **_WEAK_LAST)
    yield _pair(_BRIEF | _FAILS, **_NO_PROBES)
    yield _pair(_HUNG, **_NO_PROBES)
    yield _pair(_FAILS | {"leaves": "all"})
    yield _pair(success_errors=1)
    yield _pair(jobs=[_BRIEF | _FAILS, {"leaves": "nothing"}])
    yield _pair(jobs=[_FAILS, _BRIEF])
    yield _plan(_step(1, job=_FAILS), _step(2, 1), _step(3, 2), _step(4, job=_SLOW))
    yield _plan(_step(1), _step(2, 1, job={"leaves": "wrong"}))
    yield _plan(*_ORDERED, _step(3, 2, job=_FAILS))
    yield _pair(jobs=[_FAILS, _HUNG])
    yield _plan(_step(1, job=_HUNG), _step(2, job=_BRIEF | _FAILS), _step(3, job=_HUNG))
    for trouble in (_SLOW, _FAILS):
        yield _plan(_step(1, job=trouble), _step(2), _step(3, 1, 2))
        yield _plan(_step(1), _step(2, job=trouble), _step(3, 1, 2))
    yield _plan(_step(0, job=_SLOW), _step(7, 0))
    wide = range(1, MOST_STEPS)
    yield _plan(*(_step(n, job=_BRIEF) for n in wide), _step(MOST_STEPS, *wide))
    yield _plan(_step(0), *(_step(n, n - 1) for n in wide))


def _at_full_width() -> Iterator[Trace]:
    """Trouble far down a list, where a limit on parents or on jobs would lose sight of it."""
    parents = range(1, MOST_STEPS)
    for odd in (parents[0], parents[len(parents) // 2], parents[-1]):
        for trouble in (_SLOW, _FAILS):
            steps = (_step(n, job=trouble if n == odd else None) for n in parents)
            yield [_plan(*steps, _step(MOST_STEPS, *parents)), _RUN]
    fan = _plan(*(_step(n, job=_SLOW) for n in (*parents, MOST_STEPS)))
    for call in (1, 2, 3):
        yield [fan, _cancel(MOST_STEPS, call)]
    queue = _plan(*(_step(n, job=_HUNG) for n in (*parents, MOST_STEPS)))
    for call in (4, 5, 6, 7):  # by when all its places are taken, and other steps wait for one
        yield [queue, _cancel(1, call)]


def _sweep(plan: Command, calls: Mapping[int, int]) -> Iterator[Trace]:
    for step in plan["steps"]:
        n, count = step["n"], calls.get(step["n"], 0)
        has_slow_job = any(job.get("seconds") for job in step.get("jobs", ()))
        # The second step of a pair is always the same, so one pair tries all of its points.
        points = range(1, 2 if step == _step(2, 1) and plan != _pair() else count + 1)
        half = _MOST_POINTS // 2
        for call in sorted({*points[:half], *points[-half:]}):
            yield [plan, _crash(n, call, "after"), _RUN]
            yield [plan, _crash(n, call), _LATER]
            if has_slow_job:
                yield [plan, _crash(n, call, "after", "kills"), _RUN]
                yield [plan, _cancel(n, call), _RUN]
            if has_slow_job and call <= 3:
                yield [plan, _crash(n, call, "after"), _cancel(n, 1)]
                yield [plan, _crash(n, call, "after"), _crash(n, 2), _RUN]
