"""The fixed tour: each kind of command, in each kind of situation.

Every position is `LAST`, and the session skips what an engine's choices or capabilities rule out.
"""

from collections.abc import Iterator
from itertools import chain, product

from ...spec.commands import DEFAULT_SETTINGS, Command, Json
from ...spec.lifecycle import LIVE_BLOCKS, TaskStatus, collaborators_of
from ...strategies.flaws import FLAWS, MALFORMATIONS, flawed, malformed
from ...strategies.values import SPELLINGS
from ..driver.outcome import Trace

LAST = 1_000
_CRITERIA = ["tests pass", "report shows currency"]
WORK = [{"id": "w1", "kind": "work", "artifacts": ["out.md"]}]


def to_plan(op: str, **fields: object) -> Command:
    return {"op": op, "initiative": "a", "plan": LAST, **fields}


def task(status: str, item: str = "w1", **fields: str) -> Command:
    return to_plan("task", item=item, status=status, **fields)


def assembly(status: str, position: int = LAST) -> Command:
    return to_plan("assembly", assembly=position, status=status)


def _entries(last: str) -> list[Json]:
    outcomes = zip(_CRITERIA, ("met", last), strict=True)
    return [{"criterion": name, "outcome": how, "evidence": "seen"} for name, how in outcomes]


def verdict(last: str = "met", **fields: object) -> Command:
    return to_plan("verdict", judgement=LAST, verdicts=_entries(last)) | fields


def submit(items: list[Json] = WORK, criteria: list[str] = _CRITERIA) -> Command:
    return {"op": "submit", "initiative": "a", "criteria": criteria, "items": items}


def set_settings(**changes: object) -> Command:
    return {"op": "set", "settings": DEFAULT_SETTINGS | changes}


def full_reset(capabilities: frozenset[str]) -> Command:
    return {"op": "reset", "settings": DEFAULT_SETTINGS, "wired": collaborators_of(capabilities)}


def _last(sides: int) -> int:
    return sides - 1


APPROVE = to_plan("review", approve=True)
DONE, REWORK = task("COMPLETED"), task("IN_PROGRESS")
JUDGE_ERROR = to_plan("judge_error", judgement=LAST)
PLANNED = to_plan("planner", request=LAST, items=WORK)
_PLANNER_ERROR = to_plan("planner", request=LAST, items=None)
GRANT = to_plan("answer", decision=LAST, approve=True)
_DENY = to_plan("answer", decision=LAST, approve=False)
REPLAN = to_plan("replan", items=WORK)
FAIL, _FORCE = to_plan("force", status="FAILED"), to_plan("force", status="COMPLETED")
_CANCEL = {"op": "cancel", "initiative": "a"}
RECOMPUTE, RESTART = {"op": "recompute"}, {"op": "restart"}

EXECUTING = [submit(), APPROVE]
INTEGRATING = [*EXECUTING, DONE]
EVALUATING = [*INTEGRATING, assembly("COMPLETED")]
UNMET = [*EVALUATING, verdict("unmet")]
STALLED = [*EXECUTING, task("SUSPENDED")]
ASK = [_PLANNER_ERROR] * 3
SECOND_ROUND = [REWORK, DONE, assembly("COMPLETED")]
_MALFORMED = [verdict(verdicts=malformed(_entries("met"), how, _last)) for how in MALFORMATIONS]

# Together these give every rule a witness, so that even a short run is conclusive.
HIGHLIGHTS = [
    [*EVALUATING, _FORCE, _MALFORMED[1], JUDGE_ERROR, verdict(), _CANCEL],
    [*EXECUTING, REWORK, to_plan("replan", items=[]), REPLAN, _CANCEL],
    [*EVALUATING, *SECOND_ROUND],
    [*UNMET, PLANNED],
    [*STALLED, REWORK, PLANNED],
    [*STALLED, *ASK, _DENY],
]
_SITUATIONS = [
    [submit()],
    [*EXECUTING, REWORK],
    INTEGRATING,
    EVALUATING,
    [*EVALUATING, verdict()],
    UNMET,
    [*INTEGRATING, assembly("FAILED")],
    STALLED,
    [*STALLED, *ASK],
    [*STALLED, *ASK, GRANT],
    [*EVALUATING, *SECOND_ROUND],
    [*EVALUATING, FAIL],
    [submit(criteria=[]), *EVALUATING[1:]],
]
_POKES = [
    [RECOMPUTE, _FORCE, _MALFORMED[1], RESTART, RECOMPUTE, verdict(), PLANNED],
    [to_plan("review", approve=False), verdict("partial"), _DENY, FAIL, APPROVE, _CANCEL],
    [APPROVE | {"dispatch": "raised"}, verdict(judgement=0), assembly("COMPLETED", 0), GRANT],
    [APPROVE | {"dispatch": "unsuccessful"}, *[JUDGE_ERROR] * 3, assembly("FAILED", 0)],
    [verdict(fault="report_write"), verdict(fault="completion_write"), _PLANNER_ERROR],
    [
        REPLAN,
        verdict(plan=0),
        PLANNED | {"plan": 0},
        GRANT | {"plan": 0},
        REPLAN | {"plan": 0},
    ],
    [PLANNED, APPROVE, task("FAILED"), PLANNED, APPROVE, task("FAILED"), GRANT, PLANNED],
    [*SECOND_ROUND, verdict()],
    [_CANCEL, DONE, _CANCEL],
]


def tour(capabilities: frozenset[str]) -> Iterator[Trace]:
    reset = full_reset(capabilities)
    poked = ([*situation, *poke] for situation, poke in product(_SITUATIONS, _POKES))
    for episode in chain(
        HIGHLIGHTS, _inputs(), poked, _late_answers(), _second_rounds(), _caps(), _twins(), _texts()
    ):
        yield [reset, *episode]
    if "degraded" in capabilities:
        for late in reset["wired"]:
            degraded = reset | {"wired": [each for each in reset["wired"] if each != late]}
            wire = {"op": "wire", "collaborator": late}
            for situation in (EVALUATING, [*STALLED, *ASK], [*STALLED, *ASK, GRANT]):
                yield [degraded, *situation, RECOMPUTE, wire, wire, GRANT]


def _late_answers() -> Iterator[Trace]:
    """Each stall and route, answered after each thing that can befall the plan meanwhile."""
    stalls = [
        [task("SUSPENDED")],
        [DONE, assembly("FAILED")],
        [DONE, assembly("COMPLETED"), verdict("unmet")],
    ]
    meanwhile = [
        *([REWORK, *stall] for stall in stalls),
        [task("FAILED")],
        [*SECOND_ROUND, verdict()],
        [REPLAN, APPROVE, *stalls[0]],
    ]
    routes = [([], PLANNED), (ASK, GRANT), (ASK, _DENY)]
    for stall, events, (route, answer) in product(stalls, meanwhile, routes):
        for pause in ([], [RESTART]):
            yield [*EXECUTING, *stall, *route, *events, *pause, answer | {"plan": 0}]


def _second_rounds() -> Iterator[Trace]:
    """Each place for a round to end, then news of it at each place in the next."""
    late_assembly = [[assembly(status, 0)] for status in ("COMPLETED", "FAILED")]
    late_verdict = [[verdict(last, judgement=0), RESTART] for last in ("met", "unmet")]
    endings = [
        (INTEGRATING, late_assembly),
        (EVALUATING, [*late_verdict, [JUDGE_ERROR | {"judgement": 0}]]),
        ([*EVALUATING, verdict(fault="completion_write")], [[RESTART]]),
        ([*EVALUATING, *[JUDGE_ERROR] * 3], [[RESTART]]),
    ]
    whole_round = [*SECOND_ROUND, verdict("unmet")]
    for first, late in endings:
        for news, reached in product(late, range(1, len(whole_round) + 1)):
            yield [*first, *whole_round[:reached], *news, *whole_round[reached:]]


def _caps() -> Iterator[Trace]:
    """Settings that change under a plan, at each generation, with the planner failing."""
    changes: list[Json] = [{"auto_replan": False}, *({"max_generations": n} for n in (0, 1, 3))]
    stall, default = task("SUSPENDED"), set_settings()
    granted_errors = [GRANT, _PLANNER_ERROR] * 3
    for change, generation in product(changes, range(3)):
        changed = set_settings(**change)
        successors = [stall, PLANNED, APPROVE] * generation
        yield [*EXECUTING, *successors, changed, RESTART, stall, default, *granted_errors]


def _twins() -> Iterator[Trace]:
    """Two initiatives with the same ids in the same situation, of which only one is poked."""
    for situation, poke in product(_SITUATIONS, (_POKES[0], *_POKES[-2:])):
        twin = [command | {"initiative": "b"} for command in situation]
        yield [*twin, *situation, *poke]


def _texts() -> Iterator[Trace]:
    """Each text that an engine must keep, in each spelling, and beside the others."""
    for text in SPELLINGS:
        entries = [{"criterion": text, "outcome": "met", "evidence": text}]
        begun = [
            submit([WORK[0] | {"id": text}], [text]),
            APPROVE,
            RESTART,
            task("COMPLETED", text),
        ]
        judged = [assembly("COMPLETED"), verdict(verdicts=entries), RESTART]
        yield [
            command | {"initiative": text} if "initiative" in command else command
            for command in (*begun, *judged)
        ]
        decision = {"id": "d1", "kind": "decision", "options": list(SPELLINGS)}
        yield [submit([decision]), APPROVE, to_plan("choose", item="d1", option=text), RESTART]
    yield [submit() | {"initiative": text} for text in SPELLINGS]
    entries = [{"criterion": text, "outcome": "met", "evidence": "seen"} for text in SPELLINGS]
    yield [
        submit([WORK[0] | {"id": text} for text in SPELLINGS], list(SPELLINGS)),
        APPROVE,
        *(task("COMPLETED", text) for text in SPELLINGS),
        assembly("COMPLETED"),
        verdict(verdicts=entries),
    ]


def _inputs() -> Iterator[Trace]:
    """Every task status beside every class of sibling, and every way to be invalid."""
    pair = [submit([*WORK, WORK[0] | {"id": "w2"}]), APPROVE]
    updates = [task(status.value) for status in TaskStatus]
    updates += [task("BLOCKED", reason=reason) for reason in (*LIVE_BLOCKS, "dependency_failed")]
    for update in updates:
        for sibling in ("COMPLETED", "FAILED"):
            yield [*pair, task(sibling, "w2"), update, RESTART, FAIL]
    for status in TaskStatus:
        yield [
            *INTEGRATING,
            assembly(status.value),
            RECOMPUTE,
            RESTART,
            FAIL,
            assembly("COMPLETED"),
        ]
    unmet = [verdict(verdicts=malformed(_entries("unmet"), how, _last)) for how in MALFORMATIONS]
    yield [*EVALUATING, *_MALFORMED, *unmet]
    for flaw in FLAWS:
        items = flawed(WORK, flaw, _last)
        invalid = submit(items) | {"initiative": "b"}
        yield [invalid, *STALLED, REPLAN | {"items": items}, PLANNED | {"items": items}]
    decision = {"id": "d1", "kind": "decision", "options": ["eur", "usd"]}
    choose = to_plan("choose", item="d1", option="usd")
    for update in (DONE, task("FAILED")):
        yield [submit([*WORK, decision]), choose, APPROVE, update, choose]
