"""Judges an engine's replies one by one, and counts each rule's witnesses."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from ...core.results import Breach, Ruling
from ...spec.commands import Command
from ...spec.lifecycle import LIVE
from ...spec.replies import Initiative, Reply
from ..driver.outcome import Breaches
from . import rules
from .acceptance import due_acceptance
from .history import History
from .plan_scene import PlanScene
from .rules.side_effects import shrinkage
from .scene import InitiativeScene, Step

Scene = TypeVar("Scene")


class Oracle:
    """Rules in `tolerated` are judged but not reported, and the others go on being judged."""

    ranking: Sequence[str] = rules.MOST_SPECIFIC_FIRST

    def __init__(self, capabilities: frozenset[str], tolerated: Collection[str] = ()) -> None:
        self.history = History(capabilities)
        self.witnesses: Counter[str] = Counter()
        self.hops: set[tuple[str, str, str]] = set()
        self.derailed = False  # nothing more can be judged before a reset
        self._tolerated = tolerated
        self._unsettled = False
        self._breaches: Breaches = {}

    def judge(self, command: Command, reply: Reply) -> Breaches:
        """The rules that this reply breaks. The command must have been sendable."""
        self._examine(command, reply)
        return self._reported() if self._breaches or self._unsettled else self._breaches

    def _examine(self, command: Command, reply: Reply) -> None:
        history, state, op = self.history, reply.state, command["op"]
        due = due_acceptance(command, history)
        history.note(command)
        step = Step(history, command, op, reply.accepted, state, due, state != history.state)
        self._breaches = {}
        self._apply(rules.ON_STEP, step)
        if op == "reset":
            self.derailed, self._unsettled = bool(state), False
        else:
            named = command.get("initiative")
            for name in history.state | state:
                before, after = history.state.get(name), state.get(name)
                if named is None or name == named or before != after:
                    self._judge_initiative(step, name, before, after)
        history.state = state

    def _judge_initiative(
        self, step: Step, name: str, before: Initiative | None, after: Initiative | None
    ) -> None:
        changed = before != after
        if changed and before and (vanished := shrinkage(before, after)):
            self._judge_loss(step, name, before, after, vanished)
            return
        assert after is not None
        op = step.op if step.command.get("initiative") == name else None
        rows = after.ledger[len(before.ledger) :] if before else after.ledger
        for row in rows:
            if row.origin is not None:
                self.hops.add((row.entity, row.origin, row.to))
        whole = InitiativeScene(step, name, before, after, op, rows)
        if changed or op:
            self._apply(rules.ON_INITIATIVE, whole)
        known = before.plans if before else ()
        named = step.command.get("plan") if op else None
        for index, plan in enumerate(after.plans):
            if index >= len(known):
                self.history.items[name, index] = step.command.get("items") or []
            elif not (index == named or plan.status in LIVE or plan != known[index]):
                continue
            self._judge_plan(PlanScene(whole, index))

    def _judge_plan(self, scene: PlanScene) -> None:
        plan = scene.whole.name, scene.index
        self._apply(rules.ON_PLAN, scene, plan)
        self.history.facts[plan] = scene.facts

    def _judge_loss(
        self, step: Step, name: str, before: Initiative, after: Initiative | None, vanished: str
    ) -> None:
        self.derailed = True
        breach = Breach("what is stored stays", f"in {name!r}, {vanished}")
        self._breaches["side-effect"] = breach
        if after is None or _reports(after) < _reports(before):
            self._breaches["report-lost" if _reports(before) else "side-effect"] = breach
        if after is None or len(after.plans) < len(before.plans):
            self._breaches["ledger-gap"] = breach

    def _apply(
        self,
        checks: Mapping[str, Callable[[Scene], Ruling]],
        scene: Scene,
        plan: tuple[str, int] | None = None,
    ) -> None:
        for rule, check in checks.items():
            if ruling := check(scene):
                self.witnesses[rule] += 1
                if ruling is not True:
                    where = f" (plan {plan[0]}/{plan[1]})" if plan else ""
                    self._breaches[rule] = Breach(ruling.due + where, ruling.happened)

    def _reported(self) -> Breaches:
        fired = [rule for rule in self.ranking if rule in self._breaches]
        specific = [rule for rule in fired if rule not in rules.FALLBACKS]
        # An engine that a tolerated fault left unsettled may catch up in the next command.
        kept = specific if specific or self._unsettled else fired[:1]
        self._unsettled = bool(specific)
        return {rule: self._breaches[rule] for rule in kept if rule not in self._tolerated}


def _reports(initiative: Initiative) -> int:
    return sum(len(plan.reports) for plan in initiative.plans)
