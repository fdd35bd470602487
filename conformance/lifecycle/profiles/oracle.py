"""The lifecycle's oracle, with the rules of whichever profiles the last `reset` switched on."""

from collections import Counter
from collections.abc import Callable

from ....core.registry import require_whole
from ....core.results import Breach, Ruling
from ....core.rules import rules_of
from ....spec.commands import Command
from ....spec.lifecycle import TASK_FINISHED
from ....spec.profile_replies import ProfileReply, Shown
from ....spec.replies import Reply
from ...driver.outcome import Breaches
from ..oracle import LifecycleOracle
from ..rules.side_effects import shrinkage
from . import assemblies, dispositions, gate, lowering, sandbox, subsystems, timers  # noqa: F401
from .context import NOTHING_SHOWN, CommandContext, LastPlanContext
from .definitions import DEFINITIONS
from .history import ProfileHistory
from .registry import on_command, on_last_plan

require_whole([rule for rule in rules_of("conform") if rule.profile], on_command, on_last_plan)


class ProfileOracle:
    def __init__(self, plain: LifecycleOracle) -> None:
        self.plain = plain
        self.world = ProfileHistory()
        self._on_command: dict[str, Callable[[CommandContext], Ruling]] = {}
        self._on_last_plan: dict[str, Callable[[LastPlanContext], Ruling]] = {}

    @property
    def witnesses(self) -> Counter[str]:
        return self.plain.tally.witnesses

    @property
    def derailed(self) -> bool:
        return self.plain.derailed

    def judge(self, command: Command, reply: Reply) -> Breaches:
        is_reset = command["op"] == "reset"
        if not (command.get("profiles") if is_reset else self.plain.history.profiles):
            return self.plain.judge(command, reply)
        if is_reset:
            self._begin(command)
        self._examine(command, reply)
        return self.plain.tally.take_breaches()

    def _begin(self, reset: Command) -> None:
        self.world = ProfileHistory({file["path"]: file for file in reset.get("files", ())})
        rules = [rule for name in reset["profiles"] for rule in DEFINITIONS[name].rules]
        self._on_command = {rule: on_command[rule] for rule in rules if rule in on_command}
        self._on_last_plan = {rule: on_last_plan[rule] for rule in rules if rule in on_last_plan}

    def _examine(self, command: Command, reply: Reply) -> None:
        history, tally, op = self.plain.history, self.plain.tally, command["op"]
        shown = reply.profiles if isinstance(reply, ProfileReply) else Shown()
        before = {} if op == "reset" else history.state
        if any(shrinkage(each, reply.state.get(name)) for name, each in before.items()):
            self.plain.examine(lowering.IDLE, Reply(True, reply.state))  # which names the loss
            return
        context = CommandContext(
            history, self.world, command, op, reply.accepted, before, reply.state, shown
        )
        self.world.note(command, plan_runs="plan" in command and context.plan_runs)
        self._examine_as_protocol_1(context)
        if "invalid-plan" in tally.breaches and any("parent" in e for e in command["items"]):
            self.plain.derailed = True  # nothing can be said of a tree that is none
            return
        tally.apply(self._on_command, context)
        for name, plan in self.plain.last_plans.items():
            was = NOTHING_SHOWN if plan.is_new else self.world.shown.plans.get(name, NOTHING_SHOWN)
            last = LastPlanContext(context, plan, was, shown.plans.get(name, NOTHING_SHOWN))
            tally.apply(self._on_last_plan, last, (name, plan.index))
            self.world.assembly_ids.update(each.id for each in last.new_assemblies)
        _remember(context)

    def _examine_as_protocol_1(self, context: CommandContext) -> None:
        plain, lowered = self.plain, lowering.lowered(context)
        if context.op == "planner_available":
            plain.history.planner_away = not context.command["available"]
        plain.history.state = lowering.with_ancestors_reopened(context)
        if lowered is context.command or lowering.is_interrupted_assembly(context):
            plain.examine(lowered, Reply(context.accepted, context.after))
            return
        plain.examine(lowered, Reply(True, context.after))
        if lowered is lowering.IDLE and context.after != context.before:
            due = f"this {context.op} changes nothing in the state"
            plain.tally.breaches["side-effect"] = Breach(due, "the state changed")
        if lowering.due_acceptance(context) not in (None, context.accepted):
            was, due = ("accepted", "refused") if context.accepted else ("refused", "accepted")
            plain.tally.breaches["wrong-reply"] = Breach(f"the command is {due}", f"it was {was}")


def _remember(context: CommandContext) -> None:
    """Take in what follows from the engine's reply."""
    world = context.world
    if context.op == "age" and context.gave_up:
        world.ages.pop(context.subject)
    elif context.op in ("task", "assembly", "hand_in", "heartbeat") and context.accepted:
        world.ages.pop(context.subject, None)
        name, plan, _, _ = context.subject
        for item in lowering.reopened_ancestors(context):
            world.reopened[name, plan, "item", item] = len(world.test_runs)
        if context.task_before.status in TASK_FINISHED:
            world.reopened[context.subject] = len(world.test_runs)
    world.shown = context.shown
