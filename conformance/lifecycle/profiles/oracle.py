"""The lifecycle's oracle, with the rules of whichever profiles the last `reset` switched on."""

from collections.abc import Callable, Collection

from ....core.results import Breach, Ruling
from ....core.rules import rule_named
from ....spec.commands import Command
from ....spec.lifecycle import TASK_FINISHED
from ....spec.profile_replies import ProfileReply, Shown
from ....spec.replies import Reply
from ..oracle import Oracle
from ..plan_scene import PlanScene
from ..rules import FALLBACKS, MOST_SPECIFIC_FIRST
from ..rules.side_effects import shrinkage
from . import assemblies, dispositions, gate, lowering, sandbox, subsystems, timers
from .scene import NOTHING_SHOWN, LastPlanScene, Scene
from .world import World

ON_COMMAND: dict[str, Callable[[Scene], Ruling]] = {
    "early-container": assemblies.early_container,
    "gate-bypass": gate.gate_bypass,
    "unverified-work": gate.unverified_work,
    "unreviewed-work": gate.unreviewed_work,
    "sound-work-refused": gate.sound_work_refused,
    "judge-escape": sandbox.judge_escape,
    "judge-writes": sandbox.judge_writes,
    "judge-cap": sandbox.judge_cap,
    "judge-raises": sandbox.judge_raises,
    "judge-blind": sandbox.judge_blind,
    "wrong-timeout": timers.wrong_timeout,
    "wrong-lease": timers.wrong_lease,
    "assembly-retry": assemblies.assembly_retry,
    "false-liveness": subsystems.false_liveness,
    "wrong-retro": subsystems.wrong_retro,
}
ON_LAST_PLAN: dict[str, Callable[[LastPlanScene], Ruling]] = {
    "assembly-identity": assemblies.assembly_identity,
    "assembly-brief": assemblies.assembly_brief,
    "tree-brief": assemblies.tree_brief,
    "evidence-collision": assemblies.evidence_collision,
    "judge-material": sandbox.judge_material,
    "report-order": sandbox.report_order,
    "extension-mixup": subsystems.extension_mixup,
    "asked-again": dispositions.asked_again,
    "wrong-disposition": dispositions.wrong_disposition,
    "hidden-decision": dispositions.hidden_decision,
    "silent-park": dispositions.silent_park,
}

# What a profile shows of a plan mostly follows from what protocol 1 did with it.
_CAUSES = (*ON_COMMAND, "extension-mixup", *(r for r in MOST_SPECIFIC_FIRST if r not in FALLBACKS))
_RANKING = tuple(dict.fromkeys((*_CAUSES, *ON_LAST_PLAN, *FALLBACKS)))


class ProfileOracle(Oracle):
    ranking = _RANKING

    def __init__(self, capabilities: frozenset[str], tolerated: Collection[str] = ()) -> None:
        super().__init__(capabilities, tolerated)
        self.world = World()
        self._on_command, self._on_last_plan = ON_COMMAND, ON_LAST_PLAN
        self._last_plans: dict[str, PlanScene] = {}

    def _examine(self, command: Command, reply: Reply) -> None:
        history, op = self.history, command["op"]
        if op == "reset":
            self._begin(command)
        if not (command.get("profiles") if op == "reset" else history.profiles):
            super()._examine(command, reply)
            return
        shown = reply.profiles if isinstance(reply, ProfileReply) else Shown()
        before = {} if op == "reset" else history.state
        scene = Scene(history, self.world, command, op, reply.accepted, before, reply.state, shown)
        if any(shrinkage(each, reply.state.get(name)) for name, each in before.items()):
            super()._examine(lowering.IDLE, Reply(True, reply.state))  # which names the loss
            return
        self.world.note(command, plan_runs="plan" in command and scene.plan_runs)
        self._examine_as_protocol_1(scene)
        if "invalid-plan" in self._breaches and any("parent" in e for e in command["items"]):
            self.derailed = True  # nothing can be said of a tree that is none
            return
        self._apply(self._on_command, scene)
        for name, plan in self._last_plans.items():
            was = NOTHING_SHOWN if plan.is_new else self.world.shown.plans.get(name, NOTHING_SHOWN)
            last = LastPlanScene(scene, plan, was, shown.plans.get(name, NOTHING_SHOWN))
            self._apply(self._on_last_plan, last, (name, plan.index))
            self.world.assembly_ids.update(each.id for each in last.new_assemblies)
        _remember(scene)

    def _begin(self, reset: Command) -> None:
        on = reset.get("profiles", ())
        self.world = World({file["path"]: file for file in reset.get("files", ())})
        self._on_command = {k: v for k, v in ON_COMMAND.items() if rule_named(k).profile in on}
        self._on_last_plan = {k: v for k, v in ON_LAST_PLAN.items() if rule_named(k).profile in on}

    def _examine_as_protocol_1(self, scene: Scene) -> None:
        plain, self._last_plans = lowering.lowered(scene), {}
        if scene.op == "planner_available":
            self.history.planner_away = not scene.command["available"]
        self.history.state = lowering.with_ancestors_reopened(scene)
        if plain is scene.command or lowering.is_interrupted_assembly(scene):
            super()._examine(plain, Reply(scene.accepted, scene.after))
            return
        super()._examine(plain, Reply(True, scene.after))
        if plain is lowering.IDLE and scene.after != scene.before:
            due = f"this {scene.op} changes nothing in the state"
            self._breaches["side-effect"] = Breach(due, "the state changed")
        if lowering.due_acceptance(scene) not in (None, scene.accepted):
            was, due = ("accepted", "refused") if scene.accepted else ("refused", "accepted")
            self._breaches["wrong-reply"] = Breach(f"the command is {due}", f"it was {was}")

    def _judge_plan(self, scene: PlanScene) -> None:
        super()._judge_plan(scene)
        if scene.index == len(scene.whole.after.plans) - 1:
            self._last_plans[scene.whole.name] = scene


def _remember(scene: Scene) -> None:
    """Take in what follows from the engine's reply."""
    world = scene.world
    if scene.op == "age" and scene.gave_up:
        world.ages.pop(scene.subject)
    elif scene.op in ("task", "assembly", "hand_in", "heartbeat") and scene.accepted:
        world.ages.pop(scene.subject, None)
        name, plan, _, _ = scene.subject
        ancestors = [(name, plan, "item", each) for each in lowering.reopened_ancestors(scene)]
        for task in (*ancestors, *[scene.subject] * (scene.task_before.status in TASK_FINISHED)):
            world.reopened[task] = len(world.test_runs)
    world.shown = scene.shown
