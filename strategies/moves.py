"""The moves of a walk. Each gives a command that the contract allows now, or None."""

from collections.abc import Callable, Sequence

from ..spec.commands import POSITIONS, Command, Json
from ..spec.lifecycle import LIVE_BLOCKS, TASK_FAILED, TASK_FINISHED, TaskStatus, collaborators_of
from .flaws import FLAWS, MALFORMATIONS, flawed, malformed
from .turn import Turn
from .values import EVIDENCE, OPTIONS

Move = Callable[[Turn], Command | None]

MOST_INITIATIVES = 3
_DEAD = ("FAILED", "FAILED", "REJECTED", "CANCELLED")
TASK_UPDATES = (
    *((status.value, None) for status in TaskStatus),
    *(("BLOCKED", reason) for reason in (*LIVE_BLOCKS, "dependency_failed")),
    ("SUSPENDED", LIVE_BLOCKS[0]),  # a reason matters only for BLOCKED
    ("FAILED", LIVE_BLOCKS[-1]),
)


def reset(turn: Turn) -> Command:
    wired = collaborators_of(turn.stock.capabilities)
    if "degraded" in turn.stock.capabilities and turn.roll(3):
        wired = [each for each in wired if turn.roll(3)]
    return {"op": "reset", "settings": turn.pick(turn.stock.settings), "wired": wired}


def wire(turn: Turn) -> Command:
    return {"op": "wire", "collaborator": turn.pick(collaborators_of(turn.stock.capabilities))}


def change_settings(turn: Turn) -> Command | None:
    plans = (plan for initiative in turn.state.values() for plan in initiative.plans)
    if any(request.open for plan in plans for request in plan.requests):
        return None
    return {"op": "set", "settings": turn.pick(turn.stock.settings)}


def recompute(turn: Turn) -> Command:
    return {"op": "recompute"}


def restart(turn: Turn) -> Command:
    return {"op": "restart"}


def submit(turn: Turn) -> Command | None:
    if len(turn.state) >= MOST_INITIATIVES:
        return None
    name = turn.pick([each for each in turn.stock.criteria if each not in turn.state])
    criteria = turn.stock.criteria[name]
    return {"op": "submit", "initiative": name, "criteria": criteria, "items": _valid(turn)}


def submit_invalid(turn: Turn) -> Command:
    name = f"x{turn.position}"
    criteria = turn.stock.criteria[turn.name]
    return {"op": "submit", "initiative": name, "criteria": criteria, "items": _invalid(turn)}


def _valid(turn: Turn) -> list[Json]:
    return turn.pick(turn.stock.plans)


def _invalid(turn: Turn) -> list[Json]:
    flaw = turn.pick(FLAWS)
    if flaw == "no-options" and "decision-items" not in turn.stock.capabilities:
        flaw = "no-artifacts"
    return flawed(_valid(turn), flaw, turn.roll)


def cancel(turn: Turn) -> Command:
    return {"op": "cancel", "initiative": turn.name}


def force_failed(turn: Turn) -> Command:
    return turn.to_plan("force", status="FAILED")


def force_completed(turn: Turn) -> Command:
    return turn.to_plan("force", status="COMPLETED")


def replan(turn: Turn) -> Command:
    return turn.to_plan("replan", items=_valid(turn))


def replan_invalid(turn: Turn) -> Command:
    return turn.to_plan("replan", items=_invalid(turn))


def approve(turn: Turn) -> Command:
    return turn.to_plan("review", approve=True)


def reject_or_fail_dispatch(turn: Turn) -> Command:
    if dispatch := turn.pick((None, "raised", "unsuccessful")):
        return turn.to_plan("review", approve=True, dispatch=dispatch)
    return turn.to_plan("review", approve=False)


def finish_item(turn: Turn) -> Command | None:
    items = turn.plan.items
    left = [name for name, item in items.items() if item.status != "COMPLETED" and not item.chosen]
    return _update(turn, left, "COMPLETED")


def kill_item(turn: Turn) -> Command | None:
    """Move toward a stall: finish the decisions and leave no task live."""
    items = turn.plan.items
    left = [
        name for name, item in items.items() if item.status not in TASK_FINISHED and not item.chosen
    ]
    return _update(turn, left, turn.pick((*_DEAD, "SUSPENDED", "INTERRUPTED", "BLOCKED")))


def stir_item(turn: Turn) -> Command | None:
    """Any status for any item: regressions, revivals and lapsing stalls come from this."""
    names = [name for name, item in turn.plan.items.items() if not item.chosen]
    return _update(turn, names, *turn.pick(TASK_UPDATES))


def _update(
    turn: Turn, names: Sequence[str], status: str, reason: str | None = None
) -> Command | None:
    if not names:
        return None
    name = turn.pick(names)
    if name in OPTIONS:
        return turn.to_plan("choose", item=name, option=turn.pick(OPTIONS[name]))
    now = turn.plan.items[name].status
    if (now == "COMPLETED" and "regression" not in turn.stock.capabilities) or (
        now in TASK_FAILED and "revival" not in turn.stock.capabilities
    ):
        return None
    if reason is None:
        return turn.to_plan("task", item=name, status=status)
    return turn.to_plan("task", item=name, status=status, reason=reason)


def finish_assembly(turn: Turn) -> Command | None:
    return _assembly(turn, "COMPLETED")


def fail_assembly(turn: Turn) -> Command | None:
    return _assembly(turn, turn.pick(_DEAD))


def stir_assembly(turn: Turn) -> Command | None:
    return _assembly(turn, turn.pick(TASK_UPDATES)[0])


def _assembly(turn: Turn, status: str) -> Command | None:
    unfinished = [
        n for n, each in enumerate(turn.plan.assemblies) if each.status not in TASK_FINISHED
    ]
    if not unfinished:
        return None
    position = turn.pick(unfinished) if turn.roll(2) else unfinished[-1]
    return turn.to_plan("assembly", assembly=position, status=status)


def _answering(turn: Turn, op: str, **fields: object) -> Command | None:
    """Mostly a judgement, request or decision that is open, and now and then one that is not."""
    field, listed = POSITIONS[op]
    things = getattr(turn.plan, listed)
    positions = list(range(len(things)))
    if positions and turn.roll(8):
        positions = [n for n in positions if things[n].open]
    return turn.to_plan(op, **{field: turn.pick(positions)}, **fields) if positions else None


def pass_verdict(turn: Turn) -> Command | None:
    return _verdict(turn, lambda entries: entries)


def fail_verdict(turn: Turn) -> Command | None:
    return _verdict(turn, lambda entries: _fall_short(turn, entries))


def malformed_verdict(turn: Turn) -> Command | None:
    def spoil(entries: list[Json]) -> list[Json]:
        entries = entries if turn.roll(4) else _fall_short(turn, entries)
        return malformed(entries, turn.pick(MALFORMATIONS), turn.roll)

    return _verdict(turn, spoil)


def lose_report(turn: Turn) -> Command | None:
    command = pass_verdict(turn) if turn.roll(2) else fail_verdict(turn)
    return command and command | {"fault": "report_write"}


def lose_completion(turn: Turn) -> Command | None:
    command = pass_verdict(turn)
    return command and command | {"fault": "completion_write"}


def _verdict(turn: Turn, shape: Callable[[list[Json]], list[Json]]) -> Command | None:
    command = _answering(turn, "verdict")
    criteria = turn.stock.criteria[turn.name]
    if command is None or not criteria:
        return None
    entries = [
        {"criterion": each, "outcome": "met", "evidence": turn.pick(EVIDENCE)}
        for each in (criteria if turn.roll(3) else reversed(criteria))
    ]
    return command | {"verdicts": shape(entries)}


def _fall_short(turn: Turn, entries: list[Json]) -> list[Json]:
    for _ in range(turn.pick((1, 1, 1, 4))):
        turn.pick(entries)["outcome"] = turn.pick(("partial", "unmet"))
    return entries


def judge_error(turn: Turn) -> Command | None:
    return _answering(turn, "judge_error")


def planner_plans(turn: Turn) -> Command | None:
    command = _answering(turn, "planner")
    return command and command | {"items": _valid(turn)}


def planner_errs(turn: Turn) -> Command | None:
    command = _answering(turn, "planner")
    return command and command | {"items": _invalid(turn) if turn.roll(2) else None}


def grant(turn: Turn) -> Command | None:
    return _answering(turn, "answer", approve=True)


def deny(turn: Turn) -> Command | None:
    return _answering(turn, "answer", approve=False)
