"""The state of each step of a run, for people."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

MOST_CHANGES = 3
LONGEST_RESULT = 400
_LEFT = {
    "applied": "applied",
    "part": "stopped partway",
    "unknown": "may be partly applied",
    "running": "ITS JOB MAY STILL BE RUNNING",
}


def step_states(steps: Sequence[Mapping[str, Any]], *, is_whole: bool) -> Iterator[str]:
    """After a run that ended well, only what its read steps found is news."""
    if not is_whole:
        yield "What would happen:" if "left" not in steps[0] else "What was left:"
    for step in steps:
        name = f"step {step['step']} ({step['tool']})"
        if not is_whole:
            yield f"  {name} {step['state'].replace('-', ' ')}{_consequence(step)}"
        elif step["effect"] == "read" and (returned := step.get("returned")) is not None:
            shown = returned.get("rows", returned) if step["tool"] == "run_sql" else returned
            text = json.dumps(shown, ensure_ascii=False)
            yield f"{name}: {text[:LONGEST_RESULT]}{'...' * (len(text) > LONGEST_RESULT)}"


def _consequence(step: Mapping[str, Any]) -> str:
    changes = ", ".join(step["changes"][:MOST_CHANGES])
    if (more := len(step["changes"]) - MOST_CHANGES) > 0:
        changes += f" and {more} more"
    changes = f": {changes}" if changes else ""
    if "left" not in step:
        return f" {step['detail']}{changes}"
    return f"; {_LEFT[step['left']]}{changes}" if step["left"] in _LEFT else "; changed nothing"
