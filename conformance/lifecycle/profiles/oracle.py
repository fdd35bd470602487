"""The lifecycle's oracle, with the rules of whichever profiles the last `reset` switched on."""

from ....core.registry import require_whole
from ....core.results import Breach
from ....core.rules import rules_of, rules_of_contract
from ....spec.commands import Command
from ....spec.lifecycle import TASK_FINISHED
from ....spec.profile_replies import ProfileReply, Shown
from ....spec.replies import Reply
from ..oracle import LifecycleOracle
from ..rules.replies import misreplied
from ..rules.side_effects import shrinkage
from . import assemblies, dispositions, gate, lowering, sandbox, subsystems, timers  # noqa: F401
from .context import NOTHING_SHOWN, CommandContext, LastPlanContext, on_command, on_last_plan
from .history import ProfileHistory
from .preconditions import why_invalid

require_whole([rule for rule in rules_of("conform") if rule.profile], on_command, on_last_plan)


class ProfileOracle(LifecycleOracle):
    def __init__(self, capabilities: frozenset[str]) -> None:
        super().__init__(capabilities)
        self.world = ProfileHistory()

    def why_invalid(self, command: Command) -> str | None:
        return why_invalid(command, self.history, self.world)

    def examine(self, command: Command, reply: Reply) -> None:
        history, op = self.history, command["op"]
        if not (command.get("profiles") if op == "reset" else history.profiles):
            super().examine(command, reply)
            return
        if op == "reset":
            self._begin(command)
        shown = reply.profiles if isinstance(reply, ProfileReply) else Shown()
        before = {} if op == "reset" else history.state
        if any(shrinkage(each, reply.state.get(name)) for name, each in before.items()):
            super().examine(lowering.IDLE, Reply(True, reply.state))  # which names the loss
            return
        context = CommandContext(
            history, self.world, command, op, reply.accepted, before, reply.state, shown
        )
        self.world.note(command, plan_runs="plan" in command and context.plan_runs)
        self._examine_as_protocol_1(context)
        if "invalid-plan" in self.fired and any("parent" in e for e in command["items"]):
            self.derailed = True  # nothing can be said of a tree that is none
            return
        self.apply(self._on_command, context)
        for name, plan in self.last_plans.items():
            was = NOTHING_SHOWN if plan.is_new else self.world.shown.plans.get(name, NOTHING_SHOWN)
            last = LastPlanContext(context, plan, was, shown.plans.get(name, NOTHING_SHOWN))
            self.apply(self._on_last_plan, last, (name, plan.index))
            self.world.assembly_ids.update(each.id for each in last.new_assemblies)
        _remember(context)

    def _begin(self, reset: Command) -> None:
        self.world = ProfileHistory({file["path"]: file for file in reset.get("files", ())})
        rules = [rule.name for rule in rules_of_contract("lifecycle", reset["profiles"])]
        self._on_command = {rule: on_command[rule] for rule in rules if rule in on_command}
        self._on_last_plan = {rule: on_last_plan[rule] for rule in rules if rule in on_last_plan}

    def _examine_as_protocol_1(self, context: CommandContext) -> None:
        lowered = lowering.lowered(context)
        if context.op == "planner_available":
            self.history.planner_away = not context.command["available"]
        self.history.state = lowering.with_ancestors_reopened(context)
        if lowered is context.command or lowering.is_interrupted_assembly(context):
            super().examine(lowered, Reply(context.accepted, context.after))
            return
        super().examine(lowered, Reply(True, context.after))
        if lowered is lowering.IDLE and context.after != context.before:
            due = f"this {context.op} changes nothing in the state"
            self.fired["side-effect"] = Breach(due, "the state changed")
        if lowering.due_acceptance(context) not in (None, context.accepted):
            self.fired["wrong-reply"] = misreplied(context.accepted)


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
