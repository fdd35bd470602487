"""Judges an engine's replies one by one, by the rules of protocol 1."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from ...core.results import Breach, Result
from ...spec.commands import Command
from ...spec.lifecycle import LIVE
from ...spec.replies import Initiative, Reply
from ..driver.contract import Oracle
from ..driver.outcome import Breaches
from .acceptance import due_acceptance
from .context import InitiativeContext, StepContext, on_initiative, on_step
from .history import Episode
from .plan_context import PlanContext, on_plan
from .preconditions import clamped, why_invalid
from .rules.ledger import transition_rulings
from .rules.side_effects import shrinkage

Context = TypeVar("Context")

# Each is reported only when no other rule explains it.
FALLBACKS = ("wrong-reply", "side-effect")
# These judge records alone. They explain no fallback, so to waive one hides none.
_ON_RECORDS = frozenset(
    {"forbidden-edge", "ledger-gap", "project-mirror", "orphaned-work", "replan-generation"}
)


class LifecycleOracle(Oracle[Reply]):
    def __init__(self, capabilities: frozenset[str]) -> None:
        super().__init__()
        self.history = Episode(capabilities)
        self.fired: Breaches = {}  # at the command that is being judged
        self.last_plans: dict[str, PlanContext] = {}  # that the command bore on, by initiative
        self._is_unsettled = False  # a fault was let pass, and the engine may yet catch up

    def clamped(self, command: Command) -> Command:
        return clamped(command, self.history.state)

    def why_invalid(self, command: Command) -> str | None:
        return why_invalid(command, self.history)

    def judge(self, command: Command, reply: Reply) -> Breaches:
        fired = self.fired = {}
        self.examine(command, reply)
        if not (fired or self._is_unsettled):
            return fired
        kept = [rule for rule in fired if rule not in FALLBACKS]
        was_unsettled, self._is_unsettled = self._is_unsettled, not _ON_RECORDS.issuperset(kept)
        if not (self._is_unsettled or was_unsettled):
            kept += [rule for rule in FALLBACKS if rule in fired][:1]
        return {rule: fired[rule] for rule in kept}

    def apply(
        self,
        checks: Mapping[str, Callable[[Context], Result]],
        context: Context,
        plan: tuple[str, int] | None = None,
    ) -> None:
        for rule, check in checks.items():
            if result := check(context):
                self.witnesses[rule] += 1
                if result is not True:
                    where = f" (plan {plan[0]}/{plan[1]})" if plan else ""
                    self.fired[rule] = Breach(result.due + where, result.happened)

    def examine(self, command: Command, reply: Reply) -> None:
        """Hold the rules against a reply, and note those that fire."""
        history, state, op = self.history, reply.state, command["op"]
        due = due_acceptance(command, history)
        history.note(command)
        step = StepContext(history, command, op, reply.accepted, state, due, state != history.state)
        self.last_plans = {}
        self.apply(on_step, step)
        if op == "reset":
            self.derailed, self._is_unsettled = bool(state), False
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
                self.taken.add((row.entity, row.origin, row.to))
        whole = InitiativeContext(step, name, before, after, op, rows)
        for rule, breach in transition_rulings(whole) if changed else ():
            self.witnesses[rule] += 1
            if breach:
                self.fired[rule] = breach
        if changed or op:
            self.apply(on_initiative, whole)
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
        self.apply(on_plan, context, plan)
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
        self.fired["side-effect"] = breach
        if _reports(after) < _reports(before):
            self.fired["report-lost"] = breach
        if after is None or len(after.plans) < len(before.plans):
            self.fired["ledger-gap"] = breach


def _reports(initiative: Initiative | None) -> int:
    return sum(len(plan.reports) for plan in initiative.plans) if initiative else 0
