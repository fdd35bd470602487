"""The calls that the outside world makes. Each writes a fact and wakes the worker.

None of them awaits, so each is atomic, and the worker sees only what they have finished.
"""

import logging

from .errors import RefusedError, StorageError
from .model import (
    TAIL,
    Decision,
    Item,
    Judgement,
    Plan,
    PlannerRequest,
    PlanStatus,
    ProjectStatus,
    Settings,
)
from .parsing import Payload, parse_items, parse_verdicts
from .rollup import Collaborator, Dispatcher, Role, Rollup
from .store import Store
from .tasks import Task, TaskStatus
from .transitions import move
from .worker import Worker

log = logging.getLogger(__name__)


class Orchestrator:
    def __init__(self, store: Store, settings: Settings, dispatcher: Dispatcher) -> None:
        self._store = store
        self._rollup = Rollup(store, settings, dispatcher)
        self._worker = Worker(self._rollup.run)

    def start(self) -> None:
        """Pick up from the store. Attach collaborators first: a stall with none fails its plan."""
        for plan in self._store.plans():
            # Calls to the judge and the planner died with the last process.
            for judgement in plan.judgements:
                judgement.open = False
            for request in plan.requests:
                request.open = False
        self._worker.start()
        self.sweep()

    async def stop(self) -> None:
        await self._worker.stop()

    async def idle(self) -> None:
        await self._worker.drain()

    def sweep(self) -> None:
        for plan in self._store.plans():
            self._worker.wake(plan)

    def configure(self, settings: Settings) -> None:
        self._rollup.settings = settings
        self.sweep()

    def attach(self, role: Role, collaborator: Collaborator) -> None:
        self._rollup.collaborators[role] = collaborator
        self.sweep()

    def create_project(self, name: str, criteria: list[str], payload: Payload) -> None:
        if name in self._store.projects:
            raise RefusedError(f"project {name!r} exists")
        items = parse_items(payload)
        self._store.add_project(name, criteria, "operator")
        self._propose(name, items, 0, "operator")

    def cancel_project(self, name: str) -> None:
        project = self._store.projects[name]
        if project.status in (ProjectStatus.COMPLETED, ProjectStatus.CANCELLED):
            raise RefusedError(f"the project is {project.status}")
        if project.plans[-1].live:
            self._move(project.plans[-1], PlanStatus.FAILED, "operator", "project cancelled")
        self._store.write_project_status(project, ProjectStatus.CANCELLED, "operator")

    def review(self, plan: Plan, approve: bool) -> None:
        self._move(plan, PlanStatus.APPROVED if approve else PlanStatus.REJECTED, "reviewer")

    def close_plan(self, plan: Plan, status: PlanStatus, reason: str) -> None:
        self._move(plan, status, "operator", reason)

    def replace_plan(self, plan: Plan, payload: Payload) -> None:
        self._supersede(plan, parse_items(payload), 0, "operator")

    def move_task(self, plan: Plan, name: str, to: TaskStatus, blocked_on: str | None) -> None:
        item = _running_item(plan, name)
        task = item.task or Task()
        task.move(to, blocked_on)
        item.task = task
        self._worker.wake(plan)

    def choose(self, plan: Plan, name: str, option: str) -> None:
        _running_item(plan, name).chosen = option
        self._worker.wake(plan)

    def move_assembly(self, plan: Plan, number: int, to: TaskStatus) -> None:
        if plan.assemblies[number].round != plan.round:
            raise RefusedError("the assembly's round is over")
        plan.assemblies[number].move(to)
        self._worker.wake(plan)

    def judged(self, plan: Plan, number: int, payload: Payload) -> None:
        verdicts = parse_verdicts(payload, self._store.projects[plan.project].criteria)
        self._close(plan, plan.judgements[number])
        try:
            self._store.add_report(plan, number, verdicts)
        except StorageError:
            log.info("a report on %r was lost, so it does not count", plan.project)

    def judge_failed(self, plan: Plan, number: int) -> None:
        self._close(plan, plan.judgements[number])

    def planned(self, plan: Plan, number: int, payload: Payload | None) -> None:
        request = plan.requests[number]
        self._close(plan, request)
        try:
            items = parse_items(payload)
        except RefusedError:
            request.errored = True
            return
        if plan.stalled_on(request.reason):
            self._supersede(plan, items, 0 if request.granted else plan.generation + 1, "planner")

    def answered(self, plan: Plan, number: int, approve: bool) -> None:
        decision = plan.decisions[number]
        self._close(plan, decision)
        stall = plan.stall
        if stall is None or not plan.stalled_on(decision.reason):
            return
        if approve and Role.REPLAN in self._rollup.collaborators:
            self._rollup.ask_planner(plan, PlannerRequest(stall, granted=True))
        else:
            self._move(plan, PlanStatus.FAILED, "operator", stall.value)

    def _propose(self, project: str, items: dict[str, Item], generation: int, actor: str) -> None:
        plan = self._store.add_plan(project, items, generation, actor)
        self._move(plan, PlanStatus.PENDING_REVIEW, actor)

    def _supersede(self, plan: Plan, items: dict[str, Item], generation: int, actor: str) -> None:
        self._move(plan, PlanStatus.SUPERSEDED, actor)
        self._propose(plan.project, items, generation, actor)

    def _move(self, plan: Plan, to: PlanStatus, actor: str, reason: str | None = None) -> None:
        move(self._store, plan, to, actor, reason)
        self._worker.wake(plan)

    def _close(self, plan: Plan, call: Judgement | PlannerRequest | Decision) -> None:
        if not call.open:
            raise RefusedError("nobody is waiting for this reply")
        call.open = False
        self._worker.wake(plan)


def _running_item(plan: Plan, name: str) -> Item:
    if plan.status not in (PlanStatus.EXECUTING, *TAIL):
        raise RefusedError(f"the plan is {plan.status}")
    return plan.items[name]
