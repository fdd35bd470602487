"""The fixed tour: each kind of command, in each kind of situation.

Every position is `LAST`, and the session skips what an engine's choices or capabilities rule out.
"""

from collections.abc import Iterator
from itertools import product

from ...spec.commands import Command, Json, Settings
from ...spec.lifecycle import LIVE_BLOCKS, TaskStatus
from ...strategies.flaws import FLAWS, MALFORMATIONS, flawed, malformed
from ..outcome import Trace
from .sendable import collaborators_of

LAST = 1_000
_CRITERIA = ["tests pass", "report shows currency"]
_WORK = [{"id": "w1", "kind": "work", "artifacts": ["out.md"]}]


def _to_plan(op: str, **fields: object) -> Command:
    return {"op": op, "initiative": "a", "plan": LAST, **fields}


def _task(status: str, item: str = "w1", **fields: str) -> Command:
    return _to_plan("task", item=item, status=status, **fields)


def _assembly(status: str, position: int = LAST) -> Command:
    return _to_plan("assembly", assembly=position, status=status)


def _entries(last: str) -> list[Json]:
    outcomes = zip(_CRITERIA, ("met", last), strict=True)
    return [{"criterion": name, "outcome": how, "evidence": "seen"} for name, how in outcomes]


def _verdict(last: str = "met", **fields: object) -> Command:
    return _to_plan("verdict", judgement=LAST, verdicts=_entries(last)) | fields


def _submit(items: list[Json] = _WORK, criteria: list[str] = _CRITERIA) -> Command:
    return {"op": "submit", "initiative": "a", "criteria": criteria, "items": items}


def _last(sides: int) -> int:
    return sides - 1


_APPROVE = _to_plan("review", approve=True)
_DONE, _REWORK = _task("COMPLETED"), _task("IN_PROGRESS")
_JUDGE_ERROR = _to_plan("judge_error", judgement=LAST)
_PLANNED = _to_plan("planner", request=LAST, items=_WORK)
_PLANNER_ERROR = _to_plan("planner", request=LAST, items=None)
_GRANT = _to_plan("answer", decision=LAST, approve=True)
_DENY = _to_plan("answer", decision=LAST, approve=False)
_REPLAN = _to_plan("replan", items=_WORK)
_FAIL, _FORCE = _to_plan("force", status="FAILED"), _to_plan("force", status="COMPLETED")
_CANCEL = {"op": "cancel", "initiative": "a"}
_RECOMPUTE, _RESTART = {"op": "recompute"}, {"op": "restart"}

_EXECUTING = [_submit(), _APPROVE]
_INTEGRATING = [*_EXECUTING, _DONE]
_EVALUATING = [*_INTEGRATING, _assembly("COMPLETED")]
_UNMET = [*_EVALUATING, _verdict("unmet")]
_STALLED = [*_EXECUTING, _task("SUSPENDED")]
_ASK = [_PLANNER_ERROR] * 3
_SECOND_ROUND = [_REWORK, _DONE, _assembly("COMPLETED")]
_MALFORMED = [_verdict(verdicts=malformed(_entries("met"), how, _last)) for how in MALFORMATIONS]

# Together these give every rule a witness, so that even a short run is conclusive.
_HIGHLIGHTS = [
    [*_EVALUATING, _FORCE, _MALFORMED[1], _JUDGE_ERROR, _verdict(), _CANCEL],
    [*_EXECUTING, _REWORK, _to_plan("replan", items=[]), _REPLAN, _CANCEL],
    [*_EVALUATING, *_SECOND_ROUND],
    [*_UNMET, _PLANNED],
    [*_STALLED, _REWORK, _PLANNED],
    [*_STALLED, *_ASK, _DENY],
]
_SITUATIONS = [
    [_submit()],
    [*_EXECUTING, _REWORK],
    _INTEGRATING,
    _EVALUATING,
    [*_EVALUATING, _verdict()],
    _UNMET,
    [*_INTEGRATING, _assembly("FAILED")],
    _STALLED,
    [*_STALLED, *_ASK],
    [*_STALLED, *_ASK, _GRANT],
    [*_EVALUATING, *_SECOND_ROUND],
    [*_EVALUATING, _FAIL],
    [_submit(criteria=[]), *_EVALUATING[1:]],
]
_POKES = [
    [_RECOMPUTE, _FORCE, _MALFORMED[1], _RESTART, _RECOMPUTE, _verdict(), _PLANNED],
    [_to_plan("review", approve=False), _verdict("partial"), _DENY, _FAIL, _APPROVE, _CANCEL],
    [_APPROVE | {"dispatch": "raised"}, _verdict(judgement=0), _assembly("COMPLETED", 0), _GRANT],
    [_APPROVE | {"dispatch": "unsuccessful"}, *[_JUDGE_ERROR] * 3, _assembly("FAILED", 0)],
    [_verdict(fault="report_write"), _verdict(fault="completion_write"), _PLANNER_ERROR],
    [
        _REPLAN,
        _verdict(plan=0),
        _PLANNED | {"plan": 0},
        _GRANT | {"plan": 0},
        _REPLAN | {"plan": 0},
    ],
    [_PLANNED, _APPROVE, _task("FAILED"), _PLANNED, _APPROVE, _task("FAILED"), _GRANT, _PLANNED],
    [*_SECOND_ROUND, _verdict()],
    [_CANCEL, _DONE, _CANCEL],
]


def tour(capabilities: frozenset[str]) -> Iterator[Trace]:
    wired = collaborators_of(capabilities)
    reset = {"op": "reset", "settings": Settings().model_dump(), "wired": wired}
    for episode in (*_HIGHLIGHTS, *_inputs()):
        yield [reset, *episode]
    for situation in _SITUATIONS:
        for poke in _POKES:
            yield [reset, *situation, *poke]
    for episode in (*_late_answers(), *_second_rounds(), *_caps(), *_twins()):
        yield [reset, *episode]
    if "degraded" in capabilities:
        for late in wired:
            degraded = reset | {"wired": [each for each in wired if each != late]}
            wire = {"op": "wire", "collaborator": late}
            for situation in (_EVALUATING, [*_STALLED, *_ASK], [*_STALLED, *_ASK, _GRANT]):
                yield [degraded, *situation, _RECOMPUTE, wire, wire, _GRANT]


def _late_answers() -> Iterator[Trace]:
    """Each stall and route, answered after each thing that can befall the plan meanwhile."""
    stalls = [
        [_task("SUSPENDED")],
        [_DONE, _assembly("FAILED")],
        [_DONE, _assembly("COMPLETED"), _verdict("unmet")],
    ]
    meanwhile = [
        *([_REWORK, *stall] for stall in stalls),
        [_task("FAILED")],
        [*_SECOND_ROUND, _verdict()],
        [_REPLAN, _APPROVE, *stalls[0]],
    ]
    routes = [([], _PLANNED), (_ASK, _GRANT), (_ASK, _DENY)]
    for stall, events, (route, answer) in product(stalls, meanwhile, routes):
        for pause in ([], [_RESTART]):
            yield [*_EXECUTING, *stall, *route, *events, *pause, answer | {"plan": 0}]


def _second_rounds() -> Iterator[Trace]:
    """Each place for a round to end, then news of it at each place in the next."""
    late_assembly = [[_assembly(status, 0)] for status in ("COMPLETED", "FAILED")]
    late_verdict = [[_verdict(last, judgement=0), _RESTART] for last in ("met", "unmet")]
    endings = [
        (_INTEGRATING, late_assembly),
        (_EVALUATING, [*late_verdict, [_JUDGE_ERROR | {"judgement": 0}]]),
        ([*_EVALUATING, _verdict(fault="completion_write")], [[_RESTART]]),
        ([*_EVALUATING, *[_JUDGE_ERROR] * 3], [[_RESTART]]),
    ]
    whole_round = [*_SECOND_ROUND, _verdict("unmet")]
    for first, late in endings:
        for news, reached in product(late, range(1, len(whole_round) + 1)):
            yield [*first, *whole_round[:reached], *news, *whole_round[reached:]]


def _caps() -> Iterator[Trace]:
    """Settings that change under a plan, at each generation, with the planner failing."""
    changes: list[Json] = [{"auto_replan": False}, *({"max_generations": n} for n in (0, 1, 3))]
    stall, default = _task("SUSPENDED"), {"op": "set", "settings": Settings().model_dump()}
    granted_errors = [_GRANT, _PLANNER_ERROR] * 3
    for change, generation in product(changes, range(3)):
        changed = {"op": "set", "settings": Settings(**change).model_dump()}
        successors = [stall, _PLANNED, _APPROVE] * generation
        yield [*_EXECUTING, *successors, changed, _RESTART, stall, default, *granted_errors]


def _twins() -> Iterator[Trace]:
    """Two initiatives with the same ids in the same situation, of which only one is poked."""
    for situation, poke in product(_SITUATIONS, (_POKES[0], *_POKES[-2:])):
        twin = [command | {"initiative": "b"} for command in situation]
        yield [*twin, *situation, *poke]


def _inputs() -> Iterator[Trace]:
    """Every task status beside every class of sibling, and every way to be invalid."""
    pair = [_submit([*_WORK, _WORK[0] | {"id": "w2"}]), _APPROVE]
    updates = [_task(status.value) for status in TaskStatus]
    updates += [_task("BLOCKED", reason=reason) for reason in (*LIVE_BLOCKS, "dependency_failed")]
    for update in updates:
        for sibling in ("COMPLETED", "FAILED"):
            yield [*pair, _task(sibling, "w2"), update, _RESTART, _FAIL]
    for status in TaskStatus:
        yield [
            *_INTEGRATING,
            _assembly(status.value),
            _RECOMPUTE,
            _RESTART,
            _FAIL,
            _assembly("COMPLETED"),
        ]
    unmet = [_verdict(verdicts=malformed(_entries("unmet"), how, _last)) for how in MALFORMATIONS]
    yield [*_EVALUATING, *_MALFORMED, *unmet]
    for flaw in FLAWS:
        items = flawed(_WORK, flaw, _last)
        invalid = _submit(items) | {"initiative": "b"}
        yield [invalid, *_STALLED, _REPLAN | {"items": items}, _PLANNED | {"items": items}]
    decision = {"id": "d1", "kind": "decision", "options": ["eur", "usd"]}
    choose = _to_plan("choose", item="d1", option="usd")
    for update in (_DONE, _task("FAILED")):
        yield [_submit([*_WORK, decision]), choose, _APPROVE, update, choose]
