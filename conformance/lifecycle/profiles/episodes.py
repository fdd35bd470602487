"""The fixed episodes of each profile."""

from collections.abc import Iterator
from itertools import product

from ....spec import profiles as figures
from ....spec.commands import Command, Json
from ....spec.lifecycle import TaskStatus
from ....spec.profiles import Stakes
from ....strategies.profile_values import OBJECTIVE, PATHS, SOUND_RUN, TREE_FLAWS, UNSOUND_RUNS
from ....strategies.values import SPELLINGS
from ...driver.outcome import Trace
from ..tour import (
    APPROVE,
    ASK,
    DONE,
    EVALUATING,
    EXECUTING,
    FAIL,
    GRANT,
    INTEGRATING,
    JUDGE_ERROR,
    LAST,
    PLANNED,
    RECOMPUTE,
    REPLAN,
    RESTART,
    REWORK,
    SECOND_ROUND,
    STALLED,
    UNMET,
    WORK,
    assembly,
    set_settings,
    submit,
    task,
    to_plan,
    verdict,
)

_ITEM: Json = {"item": "w1"}
_ROOT: Json = {"assembly": LAST}
_JUDGEMENT: Json = {"judgement": LAST}
_REQUEST: Json = {"request": LAST}
_PASS, _RED = {"command": "pytest", "passed": True}, {"command": "pytest", "passed": False}


def _work(name: str, **fields: str) -> Json:
    return WORK[0] | {"id": name} | fields


def _hand_in(subject: Json = _ITEM, **fields: object) -> Command:
    return to_plan("hand_in", **subject | SOUND_RUN | fields)


def _age(subject: Json, seconds: int) -> Command:
    return to_plan("age", **subject, seconds=seconds)


def _outlast(subject: Json, limit: int) -> Trace:
    return [_age(subject, limit - 60), RESTART, _age(subject, 61)]


def _tool(tool: str, path: str, *, absolute: bool = False, cost: float = 0) -> Command:
    return to_plan("judge_tool", **_JUDGEMENT, tool=tool, path=path, absolute=absolute, cost=cost)


def _attach(subsystem: str, memory: str | None = None) -> Command:
    return {"op": "attach", "subsystem": subsystem, "memory": memory}


def review_gate() -> Iterator[Trace]:
    yield [*EXECUTING, DONE, _hand_in(reviewer=None), REWORK, _hand_in(tool_calls=0)]
    yield [*EXECUTING, _hand_in(), assembly("COMPLETED"), _hand_in(_ROOT), verdict()]
    two = [WORK[0] | {"artifacts": ["", " ", "out.md", "docs/notes.md"]}, _work("w2")]
    for run in UNSOUND_RUNS:
        yield [submit(two), APPROVE, _hand_in(**run), RESTART, REWORK, _hand_in()]
        yield [*EXECUTING, _hand_in(), _hand_in(_ROOT, **run), _hand_in(_ROOT)]
    own, others = to_plan("test_run", **_ITEM, **_PASS), to_plan("test_run", item="w2", **_PASS)
    untested = _hand_in(tests=[])
    yield [submit(two), own, _hand_in(), APPROVE, others, untested]
    yield [*EXECUTING, own, REWORK, untested]
    yield [*EXECUTING, _hand_in(reviewer=None), untested]
    yield [submit(two), APPROVE, _hand_in(missing=2)]
    yield [*EXECUTING, own, RESTART, untested, _hand_in(_ROOT, tests=[])]
    yield [*EXECUTING, own, REPLAN, APPROVE, untested]
    yield [*EXECUTING, _hand_in(tests=[_RED, _PASS]), *[DONE, REWORK, _hand_in()] * 2]
    first_round = [*EXECUTING, _hand_in(), _hand_in(_ROOT)]
    yield [*first_round, REWORK, _hand_in(), _hand_in(_ROOT, tests=[])]
    for status in TaskStatus:
        yield [*EXECUTING, task(status.value), DONE, _hand_in(), assembly(status.value)]


def assembly_shape() -> Iterator[Trace]:
    yield [*EXECUTING, RESTART, DONE, *SECOND_ROUND]
    yield [*INTEGRATING, REPLAN, APPROVE, DONE, *(e | {"initiative": "b"} for e in INTEGRATING)]
    for text in SPELLINGS:
        yield [submit(criteria=[text]), APPROVE, DONE]
    for one, other in product(Stakes, (Stakes.LOW, Stakes.HIGH)):
        items = [_work("w1", stakes=one.value), _work("w2", stakes=other.value)]
        yield [submit(items), APPROVE, DONE, task("COMPLETED", "w2")]


def trees() -> Iterator[Trace]:
    tree = [_work("top"), _work("mid", parent="top"), _work("w1", parent="mid"), _work("w2")]
    begun = [submit(tree), APPROVE, task("COMPLETED", "w2")]
    upward = [DONE, task("COMPLETED", "mid"), task("COMPLETED", "top")]
    yield [*begun, upward[1], *upward]
    yield [*begun, *upward, REWORK, upward[2], *upward, task("FAILED")]
    for status in ("FAILED", "SUSPENDED"):
        yield [*begun, task("IN_PROGRESS", "top"), task(status), task("FAILED", "mid"), DONE]
    # Names that a careless slug or join would run together.
    for names in (
        ("API v1", "api-v1", "Api-V1"),
        ("A b", "a B", "c"),
        ("x/y", "x", "y"),
        ("..", ".", "report.md"),
    ):
        parents: list[Json] = [_work(names[0]), _work(names[1]), _work(names[2], parent=names[1])]
        yield [submit(parents + [_work(f"w{n}", parent=name) for n, name in enumerate(names)])]
    for flaw in TREE_FLAWS:
        yield [submit(flaw) | {"initiative": "b"}, *STALLED, REPLAN | {"items": flaw}]
        yield [*STALLED, PLANNED | {"items": flaw}]


def judge_sandbox() -> Iterator[Trace]:
    look = _tool("read", "app/main.py")
    begun = [submit() | {"objective": OBJECTIVE}, *EVALUATING[1:]]
    write = [_tool("write", "app/main.py"), _tool("delete", "app/main.py")]
    yield [*begun, look, _tool("read", "../b/secret.txt"), write[0], look | {"cost": 2}, verdict()]
    yield [*begun, write[0], look, write[1], look, _tool("list", "app")]
    for tool in ("read", "list"):
        calls = [_tool(tool, path, absolute=absolute) for path, absolute in PATHS]
        for start in range(0, len(calls), figures.JUDGE_TURNS):
            yield [*begun, *calls[start : start + figures.JUDGE_TURNS], look]
    yield [*begun, *[look | {"cost": 0.5}] * 2, RESTART, look | {"cost": 0.125}, look]
    yield [*begun, *_outlast(_JUDGEMENT, figures.JUDGE_SECONDS) * 3, look]
    for text in SPELLINGS:
        declared = submit([WORK[0] | {"artifacts": [text]}], [text]) | {"objective": text}
        tested = to_plan("test_run", **_ITEM, command=text, passed=True)
        yield [declared, APPROVE, tested, RESTART, *EVALUATING[2:]]
    runs = range(figures.JUDGE_TEST_RUNS + 2)
    tests = [to_plan("test_run", **_ITEM, command=f"test {n}", passed=n % 3 > 0) for n in runs]
    others = [each | {"initiative": "b"} for each in (*EXECUTING, tests[0])]
    yield [*EXECUTING, *tests, *others, *EVALUATING[2:], verdict("unmet"), *SECOND_ROUND, verdict()]


def dispositions() -> Iterator[Trace]:
    away, back = ({"op": "planner_available", "available": each} for each in (False, True))
    parked = [submit(criteria=[]), APPROVE, DONE, assembly("COMPLETED")]
    yield [*STALLED, RECOMPUTE, *ASK, RECOMPUTE]
    yield [*parked, RECOMPUTE, RECOMPUTE, REWORK, RECOMPUTE]
    yield [*INTEGRATING, *_outlast(_ROOT, figures.DISPATCH_SECONDS)]
    yield [*INTEGRATING, assembly("IN_PROGRESS"), RECOMPUTE, _age(_ROOT, 9_000)]
    yield [*EVALUATING, RECOMPUTE, *[JUDGE_ERROR] * 3, RECOMPUTE, RESTART, RECOMPUTE]
    yield [*STALLED, *_outlast(_REQUEST, figures.REPLAN_SECONDS) * 3, GRANT, _age(_REQUEST, 601)]
    for stalled in (STALLED, UNMET):
        yield [away, *stalled, RECOMPUTE, RESTART, back, RECOMPUTE, away, *ASK, back]
    for change in (set_settings(auto_replan=False), set_settings(max_generations=0)):
        yield [change, *STALLED, RECOMPUTE, set_settings(), RECOMPUTE, away, GRANT, RECOMPUTE]
        yield [away, *STALLED, change, REWORK, RECOMPUTE]


def subsystems() -> Iterator[Trace]:
    extend = to_plan("extend", **_ITEM)
    approve, reject = (to_plan("answer_extension", **_ITEM, approve=each) for each in (True, False))
    extension, delivered = _attach("extension"), [*EVALUATING, verdict()]
    yield [extension, _attach("retro", "m1"), *EXECUTING, extend, *delivered[2:], RECOMPUTE]
    yield [_attach("retro"), *delivered, _attach("retro", "m1"), RESTART, _attach("retro", "m2")]
    for pause in (RECOMPUTE, RESTART):
        yield [_attach("retro", "m1"), _attach("retro", "m2"), pause, *delivered, RESTART]
    yield [_attach("retro", "m1"), *UNMET, FAIL, _attach("retro")]
    two = [submit([*WORK, _work("w2")]), extend, APPROVE]
    yield [*EXECUTING, extend, approve, extension, extend, extend, reject, reject, extend, FAIL]
    yield [extension, *two, extend, extend | {"item": "w2"}, RESTART, approve, FAIL, extend]
    yield [extension, *EXECUTING, extend, STALLED[-1], *ASK, reject, extend, GRANT, PLANNED]
    yield [extension, *STALLED, *ASK, extend, approve, extend, REWORK]


def leases() -> Iterator[Trace]:
    lease, taken = figures.LEASE_SECONDS, assembly("IN_PROGRESS")
    yield [*EXECUTING, REWORK, _age(_ITEM, lease + 1)]
    yield [*INTEGRATING, *[assembly("INTERRUPTED"), RESTART] * 3]
    for subject, begun in ((_ITEM, [*EXECUTING, REWORK]), (_ROOT, [*INTEGRATING, taken])):
        beat, nearly = to_plan("heartbeat", **subject), _age(subject, lease - 60)
        yield [*begun, nearly, beat, nearly, begun[-1], *_outlast(subject, lease), beat]
    yield [*INTEGRATING, *[taken, _age(_ROOT, lease + 1)] * 3]
    yield [*INTEGRATING, assembly("INTERRUPTED"), REWORK, DONE, *[assembly("INTERRUPTED")] * 3]
    for status in TaskStatus:
        yield [
            *EXECUTING,
            task(status.value),
            _age(_ITEM, lease + 1),
            to_plan("heartbeat", **_ITEM),
        ]
        yield [*INTEGRATING, assembly(status.value), _age(_ROOT, 9_000)]


def gated_assemblies() -> Iterator[Trace]:
    """For the review gate together with other profiles."""
    tree = [submit([_work("w1"), _work("w2", parent="w1")]), APPROVE, _hand_in({"item": "w2"})]
    for missing in range(3):
        yield [*EXECUTING, _hand_in(), _hand_in(_ROOT, missing=missing)]
        yield [*tree, _hand_in(missing=missing)]
