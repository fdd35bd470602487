"""The protocol's "accepted when" column."""

from ...machine.verdicts import malformation_of
from ...spec.commands import POSITIONS, Command
from ...spec.lifecycle import ABANDONED, LIVE, PROJECT_TERMINAL, RUNNING, PlanStatus
from .history import Episode
from .terms import flaw_of


def due_acceptance(command: Command, history: Episode) -> bool | None:
    """Whether the command must be accepted, or None if the engine may go either way."""
    op = command["op"]
    if op == "submit":
        return flaw_of(command["items"]) is None
    if op == "cancel":
        return history.state[command["initiative"]].project not in PROJECT_TERMINAL
    if "plan" not in command:
        return True
    name, index = command["initiative"], command["plan"]
    plan = history.state[name].plans[index]
    if op in ("task", "choose"):
        return plan.status in RUNNING
    if op == "review":
        return plan.status == PlanStatus.PENDING_REVIEW
    if op == "replan":
        return plan.status in LIVE and flaw_of(command["items"]) is None
    if op == "force":
        return plan.status in LIVE and command["status"] == "FAILED"

    this_round = history.facts[name, index].round
    if op == "assembly":
        if plan.status in ABANDONED:
            return False
        return True if this_round and command["assembly"] >= this_round.first_assembly else None
    field, listed = POSITIONS[op]
    if not getattr(plan, listed)[command[field]].open:
        return False
    if op != "verdict":
        return True
    if malformation_of(command["verdicts"], history.criteria[name]):
        return False
    return True if this_round and command["judgement"] >= this_round.first_judgement else None
