"""One command as the profiles' rules see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ....core.registry import Registry
from ....core.results import Result
from ....spec.commands import Command, Json
from ....spec.lifecycle import RUNNING, TAIL
from ....spec.profile_replies import AssemblyBrief, LastPlan, Shown
from ....spec.profiles import Profile
from ....spec.replies import Item, Plan, State
from ..history import Episode
from ..plan_context import PlanContext
from ..terms import not_done
from .history import ProfileHistory, Subject, subject_of

NOTHING_SHOWN = LastPlan()


@dataclass
class CommandContext:
    history: Episode
    world: ProfileHistory  # has taken in the command, and still holds what was shown before it
    command: Command
    op: str
    accepted: bool
    before: State
    after: State
    shown: Shown

    def has(self, profile: Profile) -> bool:
        return profile in self.history.profiles

    # The rest is for commands that name a plan.

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.command)

    @property
    def kind(self) -> str:
        return self.subject[2]

    @property
    def plan_before(self) -> Plan:
        return self.before[self.command["initiative"]].plans[self.command["plan"]]

    @property
    def plan_after(self) -> Plan:
        return self.after[self.command["initiative"]].plans[self.command["plan"]]

    @property
    def plan_runs(self) -> bool:
        return self.plan_before.status in RUNNING

    @property
    def sent_items(self) -> list[Json]:
        return self.history.items[self.command["initiative"], self.command["plan"]]

    @property
    def task_before(self) -> Item:
        return self._task(self.plan_before)

    @property
    def task_after(self) -> Item:
        return self._task(self.plan_after)

    @property
    def completes_task(self) -> bool:
        return self.task_before.status != "COMPLETED" == self.task_after.status

    @property
    def awaited_children(self) -> list[str]:
        """Those children of the named item that were not done."""
        if self.kind != "item":
            return []
        left = not_done(self.plan_before.items)
        item = self.command["item"]
        return [e["id"] for e in self.sent_items if e.get("parent") == item and e["id"] in left]

    @property
    def is_this_rounds_assembly(self) -> bool:
        plan = self.plan_before
        return plan.status in TAIL and self.command["assembly"] == len(plan.assemblies) - 1

    @property
    def dispatches(self) -> tuple[int, int]:
        """Of the named assembly, before and after."""
        name, position = self.command["initiative"], self.command["assembly"]
        before, after = (
            shown.plans.get(name, NOTHING_SHOWN).assemblies[position:] or (AssemblyBrief(),)
            for shown in (self.world.shown, self.shown)
        )
        return before[0].dispatches, after[0].dispatches

    @property
    def was_open(self) -> bool:
        """Of the named judgement or request."""
        return self._is_open(self.plan_before)

    @property
    def gave_up(self) -> bool:
        """Whether the named thing closed, changed its status or was dispatched again."""
        if self.kind in ("judgement", "request"):
            return self.was_open and not self._is_open(self.plan_after)
        again = self.kind == "assembly" and len(set(self.dispatches)) > 1
        return again or self.task_after.status != self.task_before.status

    def _is_open(self, plan: Plan) -> bool:
        return bool(getattr(plan, f"{self.kind}s")[self.command[self.kind]].open)

    def _task(self, plan: Plan) -> Item:
        if self.kind == "item":
            return plan.items.get(self.command["item"], Item())
        return Item(plan.assemblies[self.command["assembly"]].status)


@dataclass(slots=True)
class LastPlanContext:
    """The command as it bears on one initiative's last plan."""

    whole: CommandContext
    plan: PlanContext
    before: LastPlan  # empty for a new plan
    after: LastPlan

    @property
    def new_assemblies(self) -> list[AssemblyBrief]:
        """One that the engine does not show counts as empty."""
        shown = dict(enumerate(self.after.assemblies))
        made = range(len(self.plan.before.assemblies), len(self.plan.after.assemblies))
        return [shown.get(position, AssemblyBrief()) for position in made]


# A rule's catalogue entry names its profile.
on_command: Registry[Callable[[CommandContext], Result]] = Registry()
on_last_plan: Registry[Callable[[LastPlanContext], Result]] = Registry()
