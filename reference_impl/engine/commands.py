"""The engine's commands. Each hands one pure decision to the shell."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ...spec.commands import Verdict
from ...spec.lifecycle import PlanStatus, TaskStatus
from ...spec.profiles import Profile, Stakes
from . import evaluate, events, extensions, gate, stalls, tasks, timeouts
from .briefs import Brief, brief_of
from .judge_session import Judge, JudgeSession
from .material import material_of, spend_turn
from .model import Choice, Initiative, Item, JudgeReport, Refused, TaskKey, Work, at
from .shell import Shell, log, on
from .standing import Standing, standing_of
from .store import Conflict, StoreError
from .workspace import Workspace


class Engine(Shell):
    """A lifecycle engine. Each command returns the settled initiative, or raises `Refused`.

    Workers, judges and planners read what is open and report back. Where a command takes a
    `task`, that is a work item's id or an assembly's position.
    """

    # Operators

    def submit(
        self, name: str, criteria: Sequence[str], items: Sequence[Item], *, objective: str = ""
    ) -> Initiative:
        if len(set(_texts(criteria))) < len(criteria):
            raise Refused("criteria must be distinct")
        initiative = replace(events.submit(name, criteria, self._fresh(items)), objective=objective)
        try:
            self._store.save(None, initiative)
        except Conflict:
            raise Refused(f"there is already an initiative {name!r}") from None
        return initiative

    def cancel(self, name: str) -> Initiative:
        return self._change(name, events.cancel)

    def review(
        self, name: str, plan: int, *, approve: bool, dispatch_failure: str | None = None
    ) -> Initiative:
        return self._event(name, plan, lambda it: events.review(it, approve, dispatch_failure))

    def choose(self, name: str, plan: int, item: str, option: str) -> Initiative:
        return self._event(name, plan, lambda it: events.choose(it, item, option))

    def answer(self, name: str, plan: int, decision: int, *, approve: bool) -> Initiative:
        policy = self.policy
        return self._event(name, plan, lambda it: stalls.take_answer(it, decision, approve, policy))

    def answer_extension(
        self, name: str, plan: int, extension: int, *, approve: bool
    ) -> Initiative:
        return self._event(name, plan, lambda it: extensions.answer(it, extension, approve))

    def replan(self, name: str, plan: int, items: Sequence[Item]) -> Initiative:
        return self._event(name, plan, lambda it: events.replan(it, self._fresh(items)))

    def force(self, name: str, plan: int, status: PlanStatus, *, reason: str) -> Initiative:
        return self._event(name, plan, lambda it: events.force(it, status, reason))

    def standing(self, name: str) -> Standing:
        return standing_of(self.initiative(name), self.policy)

    def reports(self, name: str, plan: int) -> tuple[JudgeReport, ...]:
        """Newest first."""
        return at(self.initiative(name).plans, plan).reports[::-1]

    # Workers

    def brief(self, name: str, plan: int, task: TaskKey) -> Brief:
        initiative = self.initiative(name).up_to(plan)
        return brief_of(initiative, tasks.find(initiative.plan, task), self.policy)

    def task(
        self, name: str, plan: int, task: TaskKey, status: TaskStatus, *, reason: str | None = None
    ) -> Initiative:
        status, policy = TaskStatus(status), self.policy
        return self._event(
            name, plan, lambda it: gate.report_status(it, task, status, reason, policy)
        )

    def heartbeat(self, name: str, plan: int, task: TaskKey) -> Initiative:
        return self._event(name, plan, lambda it: timeouts.heartbeat(it, task))

    def record_test_run(
        self, name: str, plan: int, task: TaskKey, *, command: str, passed: bool
    ) -> Initiative:
        """Call this from the tool that ran the command, never on a worker's word."""
        if not isinstance(passed, bool):  # an exit code would read the wrong way round
            raise TypeError(f"passed is True or False, not {passed!r}")
        return self._event(name, plan, lambda it: tasks.record_test_run(it, task, command, passed))

    def hand_in(
        self,
        name: str,
        plan: int,
        task: TaskKey,
        *,
        author: str,
        reviewer: str | None,
        tool_calls: int,
    ) -> Initiative:
        """Put a run through the gate. The task's status and `reason` say how it fared."""
        self.policy.require(Profile.REVIEW_GATE)
        declared = self.brief(name, plan, task).artifacts
        workspace = Workspace(self.workspace(name))
        missing = [path for path in declared if not workspace.has(path)]
        run = gate.WorkerRun(author, reviewer, tool_calls, missing)
        return self._event(name, plan, lambda it: gate.hand_in(it, task, run))

    def ask_extension(self, name: str, plan: int, item: str) -> Initiative:
        self.policy.require(Profile.SUBSYSTEMS)
        return self._event(name, plan, lambda it: extensions.ask(it, item, self.policy))

    # Planners

    def planner(
        self, name: str, plan: int, request: int, items: Sequence[Item] | None
    ) -> Initiative:
        fresh = None if items is None else self._fresh(items)
        return self._event(name, plan, lambda it: stalls.take_planner_result(it, request, fresh))

    # Judges

    def judge(self, name: str, plan: int, judgement: int, judge: Judge) -> Initiative:
        """Run a judge in its sandbox. If it fails, the judgement closes with no report."""
        session = self.judge_session(name, plan, judgement)
        try:
            verdicts = [Verdict.model_validate(each) for each in judge(session)]
            return self.verdict(name, plan, judgement, verdicts, summary=session.summary)
        except Exception:  # noqa: BLE001 (nothing that a judge does may reach the rollup)
            log.exception("judgement %d of %r gave no report", judgement, name)
        with suppress(Refused):  # a cap has closed it
            return self.judge_error(name, plan, judgement)
        return self.initiative(name)

    def judge_session(self, name: str, plan: int, judgement: int) -> JudgeSession:
        self.policy.require(Profile.JUDGE_SANDBOX)
        initiative = self._settled(name).up_to(plan)
        evaluate.open_judgement(initiative.plan, judgement)

        def spend(cost: float) -> None:
            self._settled(name)
            limits = self.policy.limits
            after = self._event(name, plan, lambda it: spend_turn(it, judgement, cost, limits))
            evaluate.open_judgement(after.plan, judgement)

        material = material_of(initiative, self.policy)
        return JudgeSession(material, Workspace(self.workspace(name)), spend)

    def verdict(
        self,
        name: str,
        plan: int,
        judgement: int,
        verdicts: Sequence[Verdict],
        *,
        summary: str | None = None,
    ) -> Initiative:
        """Store the report on its own first, so that a lost status write cannot cost it."""
        if Profile.JUDGE_SANDBOX in self.policy.profiles:
            self._settled(name)  # a judge that has run out of time is not heard
        record = on(plan, lambda it: evaluate.record_verdict(it, judgement, verdicts, summary))
        try:
            self._change(name, record)
        except StoreError:
            return self.judge_error(name, plan, judgement)  # a report not stored is no verdict
        return self._settled(name)

    def judge_error(self, name: str, plan: int, judgement: int) -> Initiative:
        return self._event(name, plan, lambda it: evaluate.close_judgement(it, judgement))

    def _fresh(self, items: Sequence[Item]) -> list[Item]:
        """Items copied from an earlier plan must not arrive already done."""
        if any(item.parent is not None for item in items):
            self.policy.require(Profile.TREES)
        return [
            Work(item.id, _texts(item.artifacts), parent=item.parent, stakes=Stakes(item.stakes))
            if isinstance(item, Work)
            else Choice(
                item.id, _texts(item.options), parent=item.parent, stakes=Stakes(item.stakes)
            )
            for item in items
        ]


def _texts(values: Sequence[str]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise TypeError(f"expected a list of strings, not the one string {values!r}")
    return tuple(values)
