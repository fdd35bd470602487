"""Judges an engine's replies one by one, by the rules of protocol 1."""

from ...core.results import Breach
from ...machine.builtin import LIFECYCLE
from ...machine.model import Edge
from ...spec.commands import Command
from ...spec.lifecycle import LIVE
from ...spec.replies import Initiative, Reply
from ..driver.outcome import Breaches
from .acceptance import due_acceptance
from .context import InitiativeContext, StepContext
from .history import Episode
from .plan_context import PlanContext
from .rules.ledger import transition_rulings
from .rules.registry import on_initiative, on_plan, on_step
from .rules.side_effects import shrinkage
from .tally import Tally


class LifecycleOracle:
    def __init__(self, capabilities: frozenset[str]) -> None:
        self.history = Episode(capabilities)
        self.tally = Tally()
        self.taken: dict[str, set[Edge]] = {name: set() for name in LIFECYCLE}
        self.derailed = False  # nothing more can be judged before a reset
        self.last_plans: dict[str, PlanContext] = {}  # that the command bore on, by initiative

    def judge(self, command: Command, reply: Reply) -> Breaches:
        """The rules that this reply breaks. The command must have met its preconditions."""
        self.examine(command, reply)
        return self.tally.take_breaches()

    def examine(self, command: Command, reply: Reply) -> None:
        """Hold the rules against a reply, and leave what they say in the tally."""
        history, state, op = self.history, reply.state, command["op"]
        due = due_acceptance(command, history)
        history.note(command)
        step = StepContext(history, command, op, reply.accepted, state, due, state != history.state)
        self.last_plans = {}
        self.tally.apply(on_step, step)
        if op == "reset":
            self.derailed, self.tally.is_unsettled = bool(state), False
        else:
            named = command.get("initiative")
            for name in history.state | state:
                before, after = history.state.get(name), state.get(name)
                changed = step.changed and before != after
                if named is None or name == named or changed:
                    self._judge_initiative(step, name, before, after, changed)
        history.state = state

    def _judge_initiative(
        self,
        step: StepContext,
        name: str,
        before: Initiative | None,
        after: Initiative | None,
        changed: bool,
    ) -> None:
        if changed and before and (vanished := shrinkage(before, after)):
            self._judge_loss(step, name, before, after, vanished)
            return
        assert after is not None
        op = step.op if step.command.get("initiative") == name else None
        rows = after.ledger[len(before.ledger) :] if before else after.ledger
        for row in rows:
            if row.origin is not None:
                self.taken[row.entity].add((row.origin, row.to))
        whole = InitiativeContext(step, name, before, after, op, rows)
        if changed:
            self.tally.add(transition_rulings(whole))
        if changed or op:
            self.tally.apply(on_initiative, whole)
        known = before.plans if before else ()
        named = step.command.get("plan") if op else None
        for index, plan in enumerate(after.plans):
            if index >= len(known):
                self.history.items[name, index] = step.command.get("items") or []
            elif not (index == named or plan.status in LIVE or plan != known[index]):
                continue
            self._judge_plan(PlanContext(whole, index))

    def _judge_plan(self, context: PlanContext) -> None:
        plan = context.whole.name, context.index
        self.tally.apply(on_plan, context, plan)
        self.history.facts[plan] = context.facts
        if context.index == len(context.whole.after.plans) - 1:
            self.last_plans[context.whole.name] = context

    def _judge_loss(
        self,
        step: StepContext,
        name: str,
        before: Initiative,
        after: Initiative | None,
        vanished: str,
    ) -> None:
        self.derailed = True
        breach = Breach("what is stored stays", f"in {name!r}, {vanished}")
        self.tally.breaches["side-effect"] = breach
        if after is None or _reports(after) < _reports(before):
            self.tally.breaches["report-lost" if _reports(before) else "side-effect"] = breach
        if after is None or len(after.plans) < len(before.plans):
            self.tally.breaches["ledger-gap"] = breach


def _reports(initiative: Initiative) -> int:
    return sum(len(plan.reports) for plan in initiative.plans)
