"""One command as it bears on one plan, with the facts that several rules need."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...core.registry import Registry
from ...core.results import Result
from ...machine.verdicts import falls_short
from ...spec.commands import Json
from ...spec.lifecycle import (
    ABANDONED,
    LIVE,
    PLAN_EDGES,
    RUNNING,
    TAIL,
    TASK_FAILED,
    PlanStatus,
    Stall,
)
from ...spec.profiles import Profile
from ...spec.replies import Item, Plan, Row
from .context import InitiativeContext
from .history import PlanFacts, Round
from .terms import flaw_of, holds, item_stall, not_done

_NO_FACTS = PlanFacts()
_FORWARD = ("PENDING_REVIEW", "EXECUTING", "INTEGRATING", "EVALUATING", "COMPLETED")


class PlanContext:
    def __init__(self, whole: InitiativeContext, index: int) -> None:
        step = whole.step
        self.whole, self.index, self.step, self.command = whole, index, step, step.command
        self.history = history = step.history
        self.after = after = whole.after.plans[index]
        if whole.before and index < len(whole.before.plans):
            self.is_new = False
            self.before = before = whole.before.plans[index]
        else:
            self.is_new = True
            self.before = before = Plan(PlanStatus.PENDING_REVIEW, after.generation, after.items)
        self.criteria = history.criteria.get(whole.name, [])

        # `sent` is the op if the command names this plan, and `op` if it also took effect.
        named = whole.op and not self.is_new and step.command.get("plan", index) == index
        self.sent = step.op if named else None
        self.op = self.sent if named and step.took_effect else None

        self.rows = [row for row in whole.rows if row.plan == index and row.entity == "plan"]
        # The statuses entered, in order.
        self.entered: Sequence[str] = (
            self._entered() if self.rows or before.status != after.status else ()
        )
        self.new_assemblies = after.assemblies[len(before.assemblies) :]
        self.new_judgements = after.judgements[len(before.judgements) :]
        self.new_reports = after.reports[len(before.reports) :]
        self.new_requests = after.requests[len(before.requests) :]
        self.new_decisions = after.decisions[len(before.decisions) :]

        self.ended = before.status in LIVE and after.status not in LIVE
        self.items = self._items() if self.ended and after.status in ABANDONED else after.items
        self.not_done = not_done(self.items)
        facts = history.facts.get((whole.name, index), _NO_FACTS)
        self.round = self._round(facts.round)
        self.planner_errors = facts.planner_errors
        if self.op == "planner" and flaw_of(self.command["items"]):
            self.planner_errors += 1
        self.assembly = self._assembly_status()
        self.stall = self._stall()

    @property
    def facts(self) -> PlanFacts:
        """The facts that hold after the command."""
        return PlanFacts(self.round if self.after.status in TAIL else None, self.planner_errors)

    @property
    def is_bystander(self) -> bool:
        """The command was refused or names another initiative, so nothing can have come due."""
        return "initiative" in self.command and not (self.whole.op and self.step.accepted)

    @property
    def regressed(self) -> bool:
        return self.before.status in TAIL and bool(self.not_done)

    @property
    def moved(self) -> bool:
        return bool(self.entered or self.new_requests or self.new_decisions)

    @property
    def reason_held(self) -> bool:
        """Whether the reason of the request or decision that the command names still holds."""
        if self.sent == "planner":
            return holds(self.before.requests[self.command["request"]].reason, self.stall)
        return holds(self.before.decisions[self.command["decision"]].reason, self.stall)

    @property
    def replan_due(self) -> bool:
        if self.sent == "planner" and self.step.due:
            return self.reason_held and not flaw_of(self.command["items"])
        return self.sent == "replan" and bool(self.step.due)

    @property
    def successors(self) -> tuple[Plan, ...]:
        """The plans that the command added to the initiative."""
        return self.whole.after.plans[len(self.whole.before.plans) if self.whole.before else 0 :]

    @property
    def sent_items(self) -> list[Json]:
        return self.history.items[self.whole.name, self.index]

    def named(self, field: str) -> object:
        """Which item, assembly, judgement, request or decision the command acted on, if any."""
        return self.command.get(field) if self.op else None

    def is_this_rounds(self, judgement: int) -> bool:
        return self.round is not None and judgement >= self.round.first_judgement

    def _entered(self) -> list[str]:
        start, end = self.before.status, self.after.status
        entered = [row.to for row in self.rows if row.origin != row.to]
        if self.is_new and entered[:1] == [start]:
            del entered[0]
        recorded = [row.origin for row in self.rows if row.origin not in (None, row.to)]
        if [*recorded, end] == [start, *entered]:
            return entered
        # The rows do not add up, which is ledger-gap's to say. Assume the lawful way, if any.
        if end in PLAN_EDGES[start] or start not in _FORWARD or end not in _FORWARD:
            return [end] if end != start else []
        first, last = _FORWARD.index(start), _FORWARD.index(end)
        return list(_FORWARD[first + 1 : last + 1]) if first <= last else [end]

    def _items(self) -> dict[str, Item]:
        """The items as they stood before the plan's ending cancelled any."""
        items, command = self.before.items, self.command
        if self.op == "task":
            return items | {command["item"]: Item(command["status"], command.get("reason"))}
        if self.op == "choose":
            return items | {command["item"]: Item(chosen=command["option"])}
        return items

    def _round(self, known: Round | None) -> Round | None:
        """The round that the command fell in or began, even if the command then ended it."""
        if known is None:
            if TAIL.isdisjoint(self.entered):
                return None
            return Round(len(self.before.assemblies), len(self.before.judgements))
        if self.op != "verdict" or self.command["judgement"] < known.first_judgement:
            return known
        fault = self.command.get("fault")
        if fault == "completion_write" and self.after.status != PlanStatus.COMPLETED:
            return known  # as if the round had no report
        if fault == "report_write" and not self.new_reports:
            return known
        unmet = falls_short(entry["outcome"] for entry in self.command["verdicts"])
        return replace(known, outcome="unmet" if unmet else "met")

    def _assembly_status(self) -> str | None:
        """The status of this round's assembly. One just made has not run, whatever it says."""
        if self.round is None or len(self.after.assemblies) <= self.round.first_assembly:
            return None
        last = len(self.before.assemblies) - 1
        if last < self.round.first_assembly:
            return "CREATED"
        if not self.ended:
            return self.after.assemblies[last].status
        if self.op == "assembly" and self.command["assembly"] == last:
            return str(self.command["status"])
        return self.before.assemblies[last].status

    def _stall(self) -> Stall | None:
        """Why the plan is stalled, or was just before the command ended it."""
        if self.before.status not in RUNNING:
            return None
        if self.not_done:
            return item_stall([self.items[name] for name in self._deciding()])
        if self.round and self.round.outcome == "unmet":
            return Stall.EVALUATION_UNMET
        if self.assembly in TASK_FAILED and "EVALUATING" not in (self.before.status, *self.entered):
            return Stall.INTEGRATION_FAILED
        return None

    def _deciding(self) -> list[str]:
        """The items not done, less those that wait for a child."""
        if Profile.TREES not in self.history.profiles:
            return self.not_done
        waiting = {item.get("parent") for item in self.sent_items if item["id"] in self.not_done}
        return [name for name in self.not_done if name not in waiting]

    def completing_row(self) -> Row | None:
        return next((row for row in self.rows if row.to == "COMPLETED"), None)


on_plan: Registry[Callable[[PlanContext], Result]] = Registry()
