"""plangate's own format."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ....spec.errors import CannotCheck, did_you_mean
from ....spec.steps import PROBE_MODELS, SQL_TOOL, Step, StepPlan
from ..documents import PlacedValue
from .outline import Outline, PlanTask

MOST_PROBLEMS = 20


def is_own_step(item: PlacedValue) -> bool:
    """Whether it is meant for one of ours, perhaps with a mistake."""
    return item.has("effect", "depends_on", "success") or item["tool"].value == SQL_TOOL


def outline_of(plan: StepPlan) -> Outline:
    tasks = [
        PlanTask(s.n, s.depends_on, ("steps", at), "depends_on", s.sql or s.tool, s.tool)
        for at, s in enumerate(plan.steps)
    ]
    return Outline("plangate", tasks, (), "step", plan)


def validated(root: PlacedValue) -> StepPlan:
    """Names all that is wrong with its shape at once."""
    try:
        return StepPlan.model_validate(root.value)
    except ValidationError as error:
        problems = [each for each in error.errors() if each["type"] != "too_short"]
    lines = [_described(root, problem) for problem in problems[:MOST_PROBLEMS]]
    if more := len(problems) - len(lines):
        lines.append(f"and {more} more")
    raise CannotCheck("\n".join(lines))


def _described(root: PlacedValue, problem: ErrorDetails) -> str:
    where, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
    model = Step if len(where) > 1 else StepPlan
    is_probe = len(where) > 4 and where[2] in ("success", "recovery")
    fields = (PROBE_MODELS.get(str(where[4]), model) if is_probe else model).model_fields
    # Pydantic puts the kind of probe in the path, and the member of a union.
    keys = [*where[:4], *where[5:6]] if is_probe else list(where)
    node = root
    for key in keys:
        is_alone = key == 0 and not isinstance(node.value, list)  # one item in place of a list
        node = node if is_alone else node[key]
    if problem["type"] == "extra_forbidden":
        known, key = [field.alias or name for name, field in fields.items()], keys.pop()
        hint = did_you_mean(str(key), known) or f"; the keys are {', '.join(known)}"
        message = f"unknown key {key!r}{hint}"
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return str(node.error(f"{path[1:] or 'plan'}: {message}"))
