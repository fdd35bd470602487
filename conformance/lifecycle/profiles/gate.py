"""The rules of `review-gate`."""

from ....core.results import Breach, Result
from ....spec.profile_replies import TestRun
from ....spec.profiles import Profile
from .context import CommandContext, on_command
from .lowering import is_barred

_PASSED = "it is COMPLETED"


@on_command("gate-bypass")
def gate_bypass(context: CommandContext) -> Result:
    if not is_barred(context):
        return False
    if context.completes_task:
        return Breach("only the gate completes a task", "an ordinary writer did")
    return context.plan_runs


@on_command("unverified-work")
def unverified_work(context: CommandContext) -> Result:
    if not _is_gated(context) or not (lack := _lack_of_proof(context)):
        return False
    return not context.completes_task or Breach(f"the gate refuses a run that {lack}", _PASSED)


@on_command("unreviewed-work")
def unreviewed_work(context: CommandContext) -> Result:
    if not _is_gated(context) or _is_reviewed(context):
        return False
    due = "the gate refuses a run with no reviewer but its author"
    return not context.completes_task or Breach(due, _PASSED)


@on_command("sound-work-refused")
def sound_work_refused(context: CommandContext) -> Result:
    if not _is_gated(context) or _lack_of_proof(context) or not _is_reviewed(context):
        return False
    fresh = _test_runs(context, start=context.world.reopened.get(context.subject, 0))
    if not fresh or not all({run.command: run.passed for run in _test_runs(context)}.values()):
        return False  # an engine may ask for more than one passing run
    due = "a run with its artifacts, tool calls, passing tests and a reviewer is COMPLETED"
    return context.completes_task or Breach(due, f"it is {context.task_after.status}")


def _is_gated(context: CommandContext) -> bool:
    return context.op == "hand_in" and context.plan_runs and not context.awaited_children


def _is_reviewed(context: CommandContext) -> bool:
    reviewer = context.command["reviewer"]
    return bool(reviewer and reviewer.strip()) and reviewer != context.command["author"]


def _lack_of_proof(context: CommandContext) -> str | None:
    missing, runs = context.command["missing"], _test_runs(context)
    if missing is not None and missing < _artifact_count(context):
        return "left a declared artifact missing"
    if not context.command["tool_calls"]:
        return "made no tool call"
    if not runs:
        return "has no recorded test run of its own"
    return None if runs[-1].passed else "failed its newest test run"


def _artifact_count(context: CommandContext) -> int:
    if context.kind == "assembly":
        return 2 if context.has(Profile.ASSEMBLY_SHAPE) else 0
    name, items = context.command["item"], context.sent_items
    declared = next(item["artifacts"] for item in items if item["id"] == name)
    has_children = any(item.get("parent") == name for item in items)
    return sum(bool(path.strip()) for path in declared) + (2 if has_children else 0)


def _test_runs(context: CommandContext, start: int = 0) -> list[TestRun]:
    return [run for task, run in context.world.test_runs[start:] if task == context.subject]
