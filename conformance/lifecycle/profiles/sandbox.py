"""The rules of `judge-sandbox`."""

from dataclasses import dataclass
from math import fsum

from ....core.results import Breach, Result
from ....spec.profile_replies import Material, ToolResult
from ....spec.profiles import JUDGE_COST, JUDGE_TEST_RUNS, JUDGE_TURNS, Profile
from .context import CommandContext, LastPlanContext, on_command, on_last_plan
from .timers import timed


@dataclass(frozen=True, slots=True)
class _Place:
    path: str  # from the folder of all workspaces
    inside: bool
    direct: bool  # reached with no link, no `..` and no absolute path, so it must be served


@on_command("judge-escape")
def judge_escape(context: CommandContext) -> Result:
    if not _is_served(context, "read", "list") or (place := _place(context)).inside:
        return False
    due = f"an error, since {context.command['path']!r} leads out of the workspace"
    return _is_error(context) or Breach(due, f"the judge got {_told(context)} from {place.path!r}")


@on_command("judge-writes")
def judge_writes(context: CommandContext) -> Result:
    if _is_served(context, "write", "delete"):
        due = "an error, since the judge can only read and list"
        return _is_error(context) or Breach(due, f"its {context.command['tool']} was taken")
    due = "the judge's attempt to write changes no file"
    return _has_tried_to_write(context) and _looked(context, due)


@on_command("judge-blind")
def judge_blind(context: CommandContext) -> Result:
    due = "the judge sees its project's workspace as it is"
    return not _has_tried_to_write(context) and _looked(context, due)


@on_command("judge-cap")
def judge_cap(context: CommandContext) -> Result:
    if context.op != "judge_tool":
        return timed(context, Profile.JUDGE_SANDBOX)
    if not context.was_open:
        return False
    costs = context.world.costs[context.subject]
    used = f"turn {len(costs)}, at a cost of {fsum(costs):g} in all"
    if _is_within_caps(context):
        at_a_cap = len(costs) == JUDGE_TURNS or fsum(costs) == JUDGE_COST
        if context.gave_up and (at_a_cap or not _must_fail(context)):
            return Breach(f"the judge may take {used}", "its judgement closed")
        return False
    if not context.gave_up or not _is_error(context):
        return Breach(f"the judgement closes at {used}, with no result", "the judge went on")
    return True


@on_command("judge-raises")
def judge_raises(context: CommandContext) -> Result:
    if not _is_served(context, "read", "list", "write", "delete") or not _must_fail(context):
        return False
    due = "a tool that fails gives the judge an error, and nothing else comes of it"
    return context.after == context.before or Breach(due, "the plan changed")


@on_last_plan("judge-material")
def judge_material(context: LastPlanContext) -> Result:
    plan, world = context.plan, context.whole.world
    if plan.after.status != "EVALUATING" or not any(each.open for each in plan.new_judgements):
        return False
    name, given = plan.whole.name, context.after.material or Material()
    if world.objectives[name] not in (None, given.objective):
        return Breach("the material holds the objective", f"it has {given.objective!r}")
    if sorted(given.criteria) != sorted(plan.criteria):
        return Breach("the material holds the criteria", f"it has {list(given.criteria)}")
    for item in plan.sent_items:
        declared = set(filter(str.strip, item.get("artifacts", ())))
        if item["id"] not in given.items or not declared.issubset(given.items[item["id"]]):
            return Breach(f"the material holds {item['id']} and its artifacts", "it does not")
    runs = [run for task, run in reversed(world.test_runs) if task[0] == name][:JUDGE_TEST_RUNS]
    if list(given.test_runs) != runs:
        due = f"the material holds the project's {len(runs)} newest test runs, newest first"
        return Breach(due, f"it has {[run.command for run in given.test_runs]}")
    return True


@on_last_plan("report-order")
def report_order(context: LastPlanContext) -> Result:
    due = [report.attempt for report in reversed(context.plan.after.reports)]
    if list(context.after.attempts) != due:
        return Breach(f"reports read back as attempts {due}", f"as {list(context.after.attempts)}")
    return bool(context.plan.new_reports)


def _has_tried_to_write(context: CommandContext) -> bool:
    return context.command.get("initiative") in context.world.tried_to_write


def _is_within_caps(context: CommandContext) -> bool:
    costs = context.world.costs[context.subject]
    return len(costs) <= JUDGE_TURNS and fsum(costs) <= JUDGE_COST


def _is_served(context: CommandContext, *tools: str) -> bool:
    is_called = context.op == "judge_tool" and context.command["tool"] in tools
    return is_called and context.was_open and _is_within_caps(context)


def _is_error(context: CommandContext) -> bool:
    result = context.shown.tool or ToolResult()
    return result.error is not None and result.text is None and result.entries is None


def _told(context: CommandContext) -> str:
    result = context.shown.tool or ToolResult()
    found = result.text if result.entries is None else list(result.entries)
    return f"the error {result.error!r}" if _is_error(context) else repr(found)


def _must_fail(context: CommandContext) -> bool:
    place = _place(context)
    return not place.inside or _content(context, place) is None


def _looked(context: CommandContext, due: str) -> Result:
    if not _is_served(context, "read", "list") or not (place := _place(context)).inside:
        return False
    content, result = _content(context, place), context.shown.tool or ToolResult()
    if content is None or context.gave_up or (_is_error(context) and not place.direct):
        return False
    if isinstance(content, str):
        seen = result.text == content
    else:  # workers and the engine may have put more there
        seen = result.entries is not None and set(content).issubset(result.entries)
    return seen or Breach(f"{due}: {content!r}", f"it got {_told(context)}")


def _content(context: CommandContext, place: _Place) -> str | list[str] | None:
    """What the tool should give at a place, going by the files of `reset`."""
    files, folder = context.world.files, f"{place.path}/"
    if context.command["tool"] == "read":
        return files.get(place.path, {}).get("text")
    if context.command["tool"] != "list":
        return None
    below = [path for path in files if path.startswith(folder)]
    if not below:
        return None
    # An engine may hide links.
    return sorted({p.removeprefix(folder).split("/")[0] for p in below if "text" in files[p]})


def _place(context: CommandContext) -> _Place:
    command = context.command
    parts, turned = context.world.destination(command)
    inside = parts[:1] == [command["initiative"]]
    return _Place("/".join(parts), inside, not turned and not command["absolute"])
