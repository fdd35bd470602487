"""The moves that profiles add to a walk. Each is aimed at an initiative's last plan."""

from ..spec import profiles
from ..spec.commands import Command, Json
from ..spec.lifecycle import RUNNING, TASK_FINISHED
from ..spec.profiles import LEASED, Profile
from .moves import Move
from .profile_values import PATHS, SOUND_RUN, UNSOUND_RUNS
from .turn import Turn
from .values import OPTIONS


def _work(turn: Turn) -> list[str]:
    return [name for name in turn.plan.items if name not in OPTIONS]


def _task(turn: Turn, *, begun: bool = False) -> Json | None:
    """An unfinished task: this round's assembly, or a work item's."""
    plan = turn.plan
    if plan.status == "INTEGRATING" and plan.assemblies:
        finished = plan.assemblies[-1].status in TASK_FINISHED
        return None if finished else {"assembly": len(plan.assemblies) - 1}
    statuses = {name: plan.items[name].status for name in _work(turn)}
    names = [n for n, s in statuses.items() if s not in TASK_FINISHED and (s or not begun)]
    return {"item": turn.pick(names)} if names else None


def _judgement(turn: Turn) -> Json | None:
    plan = turn.plan
    if plan.status == "EVALUATING" and plan.judgements and plan.judgements[-1].open:
        return {"judgement": len(plan.judgements) - 1}
    return None


def _age(turn: Turn, subject: Json | None, limit: int) -> Command | None:
    if subject is None or turn.plan.status not in RUNNING:
        return None
    return turn.to_plan("age", **subject, seconds=turn.pick((61, limit - 60, limit + 1)))


def hand_in_unsound(turn: Turn) -> Command | None:
    if (task := _task(turn)) is None:
        return None
    run = SOUND_RUN | turn.pick(UNSOUND_RUNS) | turn.pick(({}, {}, turn.pick(UNSOUND_RUNS)))
    if "assembly" in task and Profile.ASSEMBLY_SHAPE not in turn.stock.capabilities:
        run["missing"] = None
    return turn.to_plan("hand_in", **task, **run)


def run_tests(turn: Turn) -> Command | None:
    command, task = turn.pick(("pytest", "pytest", "npm test")), _task(turn)
    return task and turn.to_plan("test_run", **task, command=command, passed=turn.roll(4) > 0)


def use_tool(turn: Turn) -> Command | None:
    tool = turn.pick(("read", "read", "read", "list", "list", "write", "delete"))
    path, absolute = turn.pick(PATHS if tool in ("read", "list") else PATHS[2:4])
    cost, judgement = turn.pick((0, 0, 0.125, 0.25, 0.5, 1)), _judgement(turn)
    call = {"tool": tool, "path": path, "absolute": absolute, "cost": cost}
    return judgement and turn.to_plan("judge_tool", **judgement, **call)


def slow_judge(turn: Turn) -> Command | None:
    return _age(turn, _judgement(turn), profiles.JUDGE_SECONDS)


def slow_planner(turn: Turn) -> Command | None:
    requests = turn.plan.requests
    request = {"request": len(requests) - 1} if requests and requests[-1].open else None
    return _age(turn, request, profiles.REPLAN_SECONDS)


def slow_dispatch(turn: Turn) -> Command | None:
    task = _task(turn)
    return _age(turn, task, profiles.DISPATCH_SECONDS) if task and "assembly" in task else None


def planner_comes_or_goes(turn: Turn) -> Command | None:
    return None if turn.roll(3) else {"op": "planner_available", "available": turn.roll(3) > 0}


def make_a_pass(turn: Turn) -> Command | None:
    return None if turn.roll(3) else {"op": "recompute"}


def attach(turn: Turn) -> Command | None:
    if turn.roll(3):
        return None
    if turn.roll(2):
        return {"op": "attach", "subsystem": "extension", "memory": None}
    return {"op": "attach", "subsystem": "retro", "memory": turn.pick((None, "m1", "m2", "m3"))}


def extend_or_answer(turn: Turn) -> Command | None:
    if not (names := _work(turn)):
        return None
    if turn.roll(2):
        return turn.to_plan("extend", item=turn.pick(names))
    return turn.to_plan("answer_extension", item=turn.pick(names), approve=turn.roll(2) > 0)


def take_or_drop_task(turn: Turn) -> Command | None:
    task, status = _task(turn), turn.pick((*sorted(LEASED), "INTERRUPTED"))
    return task and turn.to_plan(
        "task" if "item" in task else "assembly", **task, status=str(status)
    )


def heartbeat(turn: Turn) -> Command | None:
    task = _task(turn, begun=True)
    return task and turn.to_plan("heartbeat", **task)


def silent_worker(turn: Turn) -> Command | None:
    return _age(turn, _task(turn, begun=True), profiles.LEASE_SECONDS)


MOVES: dict[str, tuple[Move, ...]] = {
    Profile.REVIEW_GATE: (hand_in_unsound, run_tests),
    Profile.JUDGE_SANDBOX: (*[use_tool] * 6, slow_judge, slow_judge, run_tests),
    Profile.DISPOSITIONS: (slow_planner, slow_dispatch, planner_comes_or_goes, make_a_pass),
    Profile.SUBSYSTEMS: (attach, extend_or_answer),
    Profile.LEASES: (take_or_drop_task, heartbeat, silent_worker, silent_worker),
}
