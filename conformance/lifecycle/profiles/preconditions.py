"""What plangate promises never to send under profiles."""

from ....spec.commands import SUBJECTS, Command
from ....spec.lifecycle import RUNNING, TASK_FINISHED
from ....spec.profile_commands import is_plain_path
from ....spec.profiles import Profile
from ....spec.replies import Plan
from .. import preconditions
from ..history import Episode
from .definitions import DEFINITIONS, FIELDS, OPS
from .history import ProfileHistory


def why_invalid(command: Command, history: Episode, world: ProfileHistory) -> str | None:
    op = command["op"]
    on = command.get("profiles", ()) if op == "reset" else history.profiles
    for part in (command, *(command.get("items") or ())):
        for field in FIELDS.keys() & part.keys():
            if FIELDS[field] not in on:
                return f"{field} needs the profile {FIELDS[field]}"
    if op not in OPS:
        return preconditions.why_invalid(command, history)
    if not any(each in on for each in OPS[op]):
        return f"it needs the profile {' or '.join(sorted(OPS[op]))}"
    if "plan" not in command:
        return None
    name = command["initiative"]
    if name not in history.state or command["plan"] != len(history.state[name].plans) - 1:
        return f"it is sent only for the last plan of an initiative {name!r}"
    kinds = [kind for kind in SUBJECTS["age"] if kind in command]
    if len(kinds) != 1:
        return f"it names exactly one of {', '.join(SUBJECTS[op])}"
    if op == "age" and not any(kinds[0] in DEFINITIONS[each].timed for each in on):
        return f"no profile that is on times a {kinds[0]}"
    plan = history.state[name].plans[-1]
    if op == "age" and plan.status not in RUNNING:
        return "the plan is not running"
    if op == "judge_tool" and (
        command["path"].startswith("/") or world.destination(command)[0] == [".."]
    ):
        return "a tool's path stays within the folder of all workspaces"
    if "item" in command:
        return _about_item(command, plan, history, world)
    if "assembly" in command:
        if command.get("missing") is not None and Profile.ASSEMBLY_SHAPE not in on:
            return "an assembly's artifacts are known only with the profile assembly-shape"
        return _about_assembly(command["assembly"], plan)
    return _about_judgement(command, plan) if "judgement" in command else _request(command, plan)


def _about_item(
    command: Command, plan: Plan, history: Episode, world: ProfileHistory
) -> str | None:
    op, name = command["op"], command["item"]
    sent = history.items.get((command["initiative"], command["plan"]), ())
    item = next((each for each in sent if (each["id"], each["kind"]) == (name, "work")), None)
    if item is None or name not in plan.items:
        return f"there is no work item {name!r}"
    status = plan.items[name].status
    if op in SUBJECTS and (status in TASK_FINISHED or (op == "age" and status is None)):
        return f"{name!r} has no unfinished task"
    laid = {path.split("/")[1] for path in world.files}
    for path in filter(str.strip, item["artifacts"] if op == "hand_in" else ()):
        if not is_plain_path(path) or path.split("/")[0] in laid:
            return f"the artifact {path!r} is not a plain path apart from the files of reset"
    return None


def _about_assembly(position: int, plan: Plan) -> str | None:
    current = plan.status == "INTEGRATING" and position == len(plan.assemblies) - 1
    if not current or plan.assemblies[position].status in TASK_FINISHED:
        return f"assembly {position} is not this round's, or has finished"
    return None


def _about_judgement(command: Command, plan: Plan) -> str | None:
    position = command["judgement"]
    if position >= len(plan.judgements):
        return f"there is no judgement {position}"
    if not plan.judgements[position].open:
        return "that judgement is closed" if command["op"] == "age" else None
    current = plan.status == "EVALUATING" and position == len(plan.judgements) - 1
    return None if current else f"judgement {position} is of a round that has ended"


def _request(command: Command, plan: Plan) -> str | None:
    is_open = any(each.open for each in plan.requests[command["request"] :][:1])
    return None if is_open else f"there is no open request {command['request']}"
