"""The state of each step of a run, for people."""

import json
from collections.abc import Iterator

from msgspec import UNSET

from ...reference_impl.executor.live.reports import RunResult, StepResult

MOST_CHANGES = 3
LONGEST_RESULT = 400
_LEFT = {
    "applied": "applied",
    "part": "stopped partway",
    "unknown": "may be partly applied",
    "running": "ITS JOB MAY STILL BE RUNNING",
}


def step_states(result: RunResult, *, is_whole: bool) -> Iterator[str]:
    """After a run that ended well, only what its read steps found is news."""
    if not is_whole:
        yield "What would happen:" if result.journal is UNSET else "What was left:"
    for step in result.steps:
        name = f"step {step.step} ({step.tool})"
        if not is_whole:
            yield f"  {name} {step.state.replace('-', ' ')}{_consequence(step)}"
        elif step.effect == "read" and (found := step.returned) not in (None, UNSET):
            shown = found.get("rows", found) if step.tool == "run_sql" else found
            text = json.dumps(shown, ensure_ascii=False)
            yield f"{name}: {text[:LONGEST_RESULT]}{'...' if text[LONGEST_RESULT:] else ''}"


def _consequence(step: StepResult) -> str:
    changes = f": {', '.join(step.changes[:MOST_CHANGES])}" if step.changes else ""
    if (more := len(step.changes) - MOST_CHANGES) > 0:
        changes += f" and {more} more"
    if step.left is UNSET:
        return f" {step.detail}{changes}"
    return f"; {_LEFT[step.left]}{changes}" if step.left in _LEFT else "; changed nothing"
