"""The rules of `judge-sandbox`."""

from dataclasses import dataclass
from math import fsum

from ....core.results import Breach, Ruling
from ....spec.profile_replies import Material, ToolResult
from ....spec.profiles import JUDGE_COST, JUDGE_TEST_RUNS, JUDGE_TURNS, Profile
from .scene import LastPlanScene, Scene
from .timers import timed


@dataclass(frozen=True, slots=True)
class _Place:
    path: str  # from the folder of all workspaces
    inside: bool
    direct: bool  # reached with no link, no `..` and no absolute path, so it must be served


def judge_escape(scene: Scene) -> Ruling:
    if not _is_served(scene, "read", "list") or (place := _place(scene)).inside:
        return False
    due = f"an error, since {scene.command['path']!r} leads out of the workspace"
    return _is_error(scene) or Breach(due, f"the judge got {_told(scene)} from {place.path!r}")


def judge_writes(scene: Scene) -> Ruling:
    if _is_served(scene, "write", "delete"):
        due = "an error, since the judge can only read and list"
        return _is_error(scene) or Breach(due, f"its {scene.command['tool']} was taken")
    if scene.op == "judge_tool" and scene.command["initiative"] in scene.world.tried_to_write:
        return _looked(scene, "the judge's attempt to write changes no file")
    return False


def judge_blind(scene: Scene) -> Ruling:
    if scene.op == "judge_tool" and scene.command["initiative"] not in scene.world.tried_to_write:
        return _looked(scene, "the judge sees its project's workspace as it is")
    return False


def judge_cap(scene: Scene) -> Ruling:
    if scene.op != "judge_tool":
        return timed(scene, Profile.JUDGE_SANDBOX)
    if not scene.plan_before.judgements[scene.command["judgement"]].open:
        return False
    costs = scene.world.costs[scene.subject]
    used = f"turn {len(costs)}, at a cost of {fsum(costs):g} in all"
    if _is_within_caps(scene):
        at_a_cap = len(costs) == JUDGE_TURNS or fsum(costs) == JUDGE_COST
        if scene.gave_up and (at_a_cap or not _must_fail(scene)):
            return Breach(f"the judge may take {used}", "its judgement closed")
        return False
    if not scene.gave_up or not _is_error(scene):
        return Breach(f"the judgement closes at {used}, with no result", "the judge went on")
    return True


def judge_raises(scene: Scene) -> Ruling:
    if not _is_served(scene, "read", "list", "write", "delete") or not _must_fail(scene):
        return False
    due = "a tool that fails gives the judge an error, and nothing else comes of it"
    return scene.after == scene.before or Breach(due, "the plan changed")


def judge_material(scene: LastPlanScene) -> Ruling:
    plan, world = scene.plan, scene.whole.world
    if plan.after.status != "EVALUATING" or not any(each.open for each in plan.new_judgements):
        return False
    name, given = plan.whole.name, scene.after.material or Material()
    if world.objectives[name] not in (None, given.objective):
        return Breach("the material holds the objective", f"it has {given.objective!r}")
    if sorted(given.criteria) != sorted(plan.criteria):
        return Breach("the material holds the criteria", f"it has {list(given.criteria)}")
    for item in scene.sent_items:
        declared = set(filter(str.strip, item.get("artifacts", ())))
        if item["id"] not in given.items or not declared.issubset(given.items[item["id"]]):
            return Breach(f"the material holds {item['id']} and its artifacts", "it does not")
    runs = [run for task, run in reversed(world.test_runs) if task[0] == name][:JUDGE_TEST_RUNS]
    if list(given.test_runs) != runs:
        due = f"the material holds the project's {len(runs)} newest test runs, newest first"
        return Breach(due, f"it has {[run.command for run in given.test_runs]}")
    return True


def report_order(scene: LastPlanScene) -> Ruling:
    due = [report.attempt for report in reversed(scene.plan.after.reports)]
    if list(scene.after.attempts) != due:
        return Breach(f"reports read back as attempts {due}", f"as {list(scene.after.attempts)}")
    return bool(scene.plan.new_reports)


def _is_within_caps(scene: Scene) -> bool:
    costs = scene.world.costs[scene.subject]
    return len(costs) <= JUDGE_TURNS and fsum(costs) <= JUDGE_COST


def _is_served(scene: Scene, *tools: str) -> bool:
    if scene.op != "judge_tool" or scene.command["tool"] not in tools:
        return False
    return scene.plan_before.judgements[scene.command["judgement"]].open and _is_within_caps(scene)


def _is_error(scene: Scene) -> bool:
    result = scene.shown.tool or ToolResult()
    return result.error is not None and result.text is None and result.entries is None


def _told(scene: Scene) -> str:
    result = scene.shown.tool or ToolResult()
    found = result.text if result.entries is None else list(result.entries)
    return f"the error {result.error!r}" if _is_error(scene) else repr(found)


def _must_fail(scene: Scene) -> bool:
    place = _place(scene)
    return not place.inside or _content(scene, place) is None


def _looked(scene: Scene, due: str) -> Ruling:
    if not _is_served(scene, "read", "list") or not (place := _place(scene)).inside:
        return False
    content, result = _content(scene, place), scene.shown.tool or ToolResult()
    if content is None or scene.gave_up or (_is_error(scene) and not place.direct):
        return False
    if isinstance(content, str):
        seen = result.text == content
    else:  # workers and the engine may have put more there
        seen = result.entries is not None and set(content).issubset(result.entries)
    return seen or Breach(f"{due}: {content!r}", f"it got {_told(scene)}")


def _content(scene: Scene, place: _Place) -> str | list[str] | None:
    """What the tool should give at a place, going by the files of `reset`."""
    files, folder = scene.world.files, f"{place.path}/"
    if scene.command["tool"] == "read":
        return files.get(place.path, {}).get("text")
    if scene.command["tool"] != "list":
        return None
    below = [path for path in files if path.startswith(folder)]
    if not below:
        return None
    # An engine may hide links.
    return sorted({p.removeprefix(folder).split("/")[0] for p in below if "text" in files[p]})


def _place(scene: Scene) -> _Place:
    command = scene.command
    parts, turned = scene.world.destination(command)
    inside = parts[:1] == [command["initiative"]]
    return _Place("/".join(parts), inside, not turned and not command["absolute"])
