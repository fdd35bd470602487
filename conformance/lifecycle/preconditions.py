"""What plangate promises engines never to send. A trace that breaks a promise proves nothing."""

from ...spec.commands import DEFAULT_SETTINGS, POSITIONS, Command
from ...spec.lifecycle import (
    COLLABORATOR_NEEDS,
    TASK_FAILED,
    TASK_FINISHED,
    Capability,
    collaborators_of,
)
from ...spec.replies import Plan, State
from .history import Episode

_LISTS = dict(POSITIONS.values())
_OP_NEEDS = {"set": Capability.SETTINGS, "wire": Capability.DEGRADED, "restart": Capability.RESTART}


def why_invalid(command: Command, history: Episode) -> str | None:
    """Why the command may not be sent now, or None if it may."""
    if problem := _about_plan(command, history) if "plan" in command else _other(command, history):
        return problem
    if any(len(item.get("options", ())) == 1 for item in command.get("items") or ()):
        return "a decision has no options, or two and more"
    missing = _needs(command, history) - history.capabilities
    return f"the engine lacks the capability {min(missing)}" if missing else None


def clamped(command: Command, state: State) -> Command:
    """A position past the end means the last."""
    if "plan" not in command or command["initiative"] not in state:
        return command
    plans = state[command["initiative"]].plans
    command = command | {"plan": max(0, min(command["plan"], len(plans) - 1))}
    for field in _LISTS.keys() & command.keys() if plans else ():
        last = len(getattr(plans[command["plan"]], _LISTS[field])) - 1
        command[field] = max(0, min(command[field], last))
    return command


def _needs(command: Command, history: Episode) -> set[str]:
    op = command["op"]
    needs: set[str] = {_OP_NEEDS.get(op, Capability.LIFECYCLE)}
    if op == "reset":
        needs.update(command.get("profiles", ()))
        needs |= {COLLABORATOR_NEEDS[each] for each in command["wired"]}
        if not set(command["wired"]).issuperset(collaborators_of(history.capabilities)):
            needs.add(Capability.DEGRADED)
        if command["settings"] != DEFAULT_SETTINGS:
            needs.add(Capability.SETTINGS)
    elif op == "wire":
        needs.add(COLLABORATOR_NEEDS[command["collaborator"]])
    elif op == "task":
        now = history.state[command["initiative"]].plans[command["plan"]].items[command["item"]]
        if now.status == "COMPLETED" != command["status"]:
            needs.add(Capability.REGRESSION)
        if now.status in TASK_FAILED and command["status"] != now.status:
            needs.add(Capability.REVIVAL)
    if "fault" in command:
        needs.add(Capability.STORAGE_FAULTS)
    if any(item["kind"] == "decision" for item in command.get("items") or ()):
        needs.add(Capability.DECISION_ITEMS)
    return needs


def _other(command: Command, history: Episode) -> str | None:
    op = command["op"]
    if op == "submit":
        if command["initiative"] in history.criteria:
            return "an initiative's name must be fresh"
        if len(set(command["criteria"])) < len(command["criteria"]):
            return "criteria must be distinct"
    elif op == "cancel" and command["initiative"] not in history.state:
        return f"there is no initiative {command['initiative']!r}"
    elif op == "set":
        if command["settings"]["max_attempts"] != history.settings["max_attempts"]:
            return "set never changes max_attempts"
        plans = (plan for initiative in history.state.values() for plan in initiative.plans)
        if any(request.open for plan in plans for request in plan.requests):
            return "set is not sent while a planner request is open"
    return None


def _about_plan(command: Command, history: Episode) -> str | None:
    op, name, index = command["op"], command["initiative"], command["plan"]
    if name not in history.state or index >= len(history.state[name].plans):
        return f"there is no plan {index} of an initiative {name!r}"
    plan = history.state[name].plans[index]
    if op in POSITIONS:
        field, listed = POSITIONS[op]
        if command[field] >= len(getattr(plan, listed)):
            return f"there is no {field} {command[field]}"
    if op in ("task", "choose"):
        return _about_item(command, plan, history)
    if op == "assembly" and plan.assemblies[command["assembly"]].status in TASK_FINISHED:
        return "that assembly has finished"
    if "dispatch" in command and not command["approve"]:
        return "dispatch is sent only with approval"
    if command.get("fault") == "completion_write" and any(
        entry["outcome"] != "met" for entry in command["verdicts"]
    ):
        return "completion_write is sent only with every criterion met"
    return None


def _about_item(command: Command, plan: Plan, history: Episode) -> str | None:
    name = command["item"]
    kind = "work" if command["op"] == "task" else "decision"
    sent = history.items.get((command["initiative"], command["plan"]), ())
    item = next((each for each in sent if (each["id"], each["kind"]) == (name, kind)), None)
    if item is None or name not in plan.items:
        return f"there is no {kind} item {name!r}"
    if kind == "decision" and plan.items[name].chosen is not None:
        return f"{name!r} is already decided"
    if kind == "decision" and command["option"] not in item["options"]:
        return f"{command['option']!r} is not an option of {name!r}"
    return None
