"""The rules of `review-gate`."""

from ....core.results import Breach, Ruling
from ....spec.profile_replies import TestRun
from ....spec.profiles import Profile
from .lowering import is_barred
from .scene import Scene

_PASSED = "it is COMPLETED"


def gate_bypass(scene: Scene) -> Ruling:
    if not is_barred(scene):
        return False
    if scene.completes_task:
        return Breach("only the gate completes a task", "an ordinary writer did")
    return scene.plan_runs


def unverified_work(scene: Scene) -> Ruling:
    if not _is_gated(scene) or not (lack := _lack_of_proof(scene)):
        return False
    return not scene.completes_task or Breach(f"the gate refuses a run that {lack}", _PASSED)


def unreviewed_work(scene: Scene) -> Ruling:
    if not _is_gated(scene) or _is_reviewed(scene):
        return False
    due = "the gate refuses a run with no reviewer but its author"
    return not scene.completes_task or Breach(due, _PASSED)


def sound_work_refused(scene: Scene) -> Ruling:
    if not _is_gated(scene) or _lack_of_proof(scene) or not _is_reviewed(scene):
        return False
    fresh = _test_runs(scene, start=scene.world.reopened.get(scene.subject, 0))
    if not fresh or not all({run.command: run.passed for run in _test_runs(scene)}.values()):
        return False  # an engine may ask for more than one passing run
    due = "a run with its artifacts, tool calls, passing tests and a reviewer is COMPLETED"
    return scene.completes_task or Breach(due, f"it is {scene.task_after.status}")


def _is_gated(scene: Scene) -> bool:
    return scene.op == "hand_in" and scene.plan_runs and not scene.awaited_children


def _is_reviewed(scene: Scene) -> bool:
    reviewer = scene.command["reviewer"]
    return bool(reviewer and reviewer.strip()) and reviewer != scene.command["author"]


def _lack_of_proof(scene: Scene) -> str | None:
    missing, runs = scene.command["missing"], _test_runs(scene)
    if missing is not None and missing < _artifact_count(scene):
        return "left a declared artifact missing"
    if not scene.command["tool_calls"]:
        return "made no tool call"
    if not runs:
        return "has no recorded test run of its own"
    return None if runs[-1].passed else "failed its newest test run"


def _artifact_count(scene: Scene) -> int:
    if scene.kind == "assembly":
        return 2 * scene.has(Profile.ASSEMBLY_SHAPE)
    name, items = scene.command["item"], scene.sent_items
    declared = next(item["artifacts"] for item in items if item["id"] == name)
    has_children = any(item.get("parent") == name for item in items)
    return sum(bool(path.strip()) for path in declared) + 2 * has_children


def _test_runs(scene: Scene, start: int = 0) -> list[TestRun]:
    return [run for task, run in scene.world.test_runs[start:] if task == scene.subject]
