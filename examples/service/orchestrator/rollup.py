"""What a plan does on its own. Each pass reads the store afresh, so it is safe to repeat."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto

from .model import TAIL, Assembly, Decision, Judgement, Plan, PlannerRequest, Settings, Stall
from .model import PlanStatus as P
from .store import Store
from .tasks import TaskStatus
from .transitions import move

log = logging.getLogger(__name__)

# Says whether the workers took the plan.
Dispatcher = Callable[[Plan], Awaitable[bool]]
# Is told of a job and returns at once. The result comes later, as a call on the orchestrator.
Collaborator = Callable[[Plan], None]


class Role(StrEnum):
    INTEGRATE = auto()
    EVALUATE = auto()
    REPLAN = auto()
    ESCALATION = auto()


@dataclass
class Rollup:
    store: Store
    settings: Settings
    dispatcher: Dispatcher
    collaborators: dict[Role, Collaborator] = field(default_factory=dict)

    async def run(self, plan: Plan) -> None:
        if plan.status is P.APPROVED:
            move(self.store, plan, P.DISPATCHING, "dispatcher")
        if plan.status is P.DISPATCHING:
            await self._dispatch(plan)
        self._follow_items(plan)
        if plan.status is P.INTEGRATING:
            self._integrate(plan)
        if plan.status is P.EVALUATING:
            self._evaluate(plan)
        self._withdraw_questions(plan)
        if stall := plan.stall:
            self._route(plan, stall)
        self._stop_stale_work(plan)

    def ask_planner(self, plan: Plan, request: PlannerRequest) -> None:
        plan.requests.append(request)
        self.collaborators[Role.REPLAN](plan)

    async def _dispatch(self, plan: Plan) -> None:
        try:
            taken = await self.dispatcher(plan)
        except Exception:
            log.info("dispatch raised for %r", plan.project, exc_info=True)
            taken = False
        # An operator may have ended the plan in the meantime.
        if plan.live and taken:
            move(self.store, plan, P.EXECUTING, "dispatcher")
        elif plan.live:
            move(self.store, plan, P.FAILED, "dispatcher", "dispatch failed")

    def _follow_items(self, plan: Plan) -> None:
        done = all(item.done for item in plan.items.values())
        if done and plan.status is P.EXECUTING:
            move(self.store, plan, P.INTEGRATING, "rollup")
        elif not done and plan.status in TAIL:
            move(self.store, plan, P.EXECUTING, "rollup")

    def _integrate(self, plan: Plan) -> None:
        if plan.assembly is None:
            if assemble := self.collaborators.get(Role.INTEGRATE):
                plan.assemblies.append(Assembly(TaskStatus.CLAIMED, round=plan.rounds))
                assemble(plan)
        elif plan.assembly.status is TaskStatus.DONE:
            move(self.store, plan, P.EVALUATING, "integrate")

    def _evaluate(self, plan: Plan) -> None:
        if plan.passed:
            move(self.store, plan, P.COMPLETED, "evaluate")
            return
        tries = [each for each in plan.judgements if each.round == plan.round]
        if (
            plan.passed is None
            and (judge := self.collaborators.get(Role.EVALUATE))
            and self.store.projects[plan.project].criteria
            and len(tries) < self.settings.max_attempts
            and not any(each.open for each in tries)
        ):
            plan.judgements.append(Judgement(plan.rounds))
            judge(plan)

    def _route(self, plan: Plan, stall: Stall) -> None:
        if any(question.open for question in _questions(plan)):
            return
        if (
            Role.REPLAN in self.collaborators
            and self.settings.auto_replan
            and plan.generation < self.settings.max_generations
            and sum(request.errored for request in plan.requests) < self.settings.max_attempts
        ):
            self.ask_planner(plan, PlannerRequest(stall))
        elif notify := self.collaborators.get(Role.ESCALATION):
            plan.decisions.append(Decision(stall))
            notify(plan)
        else:
            move(self.store, plan, P.FAILED, "rollup", stall.value)

    def _withdraw_questions(self, plan: Plan) -> None:
        for question in _questions(plan):
            if question.open and not plan.stalled_on(question.reason):
                question.open = False

    def _stop_stale_work(self, plan: Plan) -> None:
        for judgement in plan.judgements:
            if judgement.round != plan.round:
                judgement.open = False
        for assembly in plan.assemblies:
            if assembly.round != plan.round:
                assembly.stop()
        for item in plan.items.values():
            if item.task and not plan.live:
                item.task.stop()


def _questions(plan: Plan) -> list[PlannerRequest | Decision]:
    return [*plan.requests, *plan.decisions]
