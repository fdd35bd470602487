"""Recognises a plan's format by its shape, and reduces each to tasks that wait on each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from ...spec.errors import CannotCheck, did_you_mean
from ...spec.steps import MOST_STEPS, SQL_TOOL, StepPlan, step_id
from .documents import Document, Pointer

_GRAPH_RULES = ("duplicate-step", "unknown-dependency", "dependency-cycle")
_OUR_KEYS = {"effect", "depends_on", "success"}
_CALL_LISTS = ("task_nodes", "output", "steps", "nodes", "plan", "calls")
_REFERENCE = re.compile(r"<node-(\d{1,9})>|\$([A-Za-z_]\w*)(?:[.\[][^$\n]{0,200})?\$")


@dataclass(frozen=True, slots=True)
class PlanTask:
    id: int | str
    waits_on: Sequence[int | str]
    pointer: Pointer
    waits_key: str  # the key under which its dependencies are written
    label: str
    tool: str | None = None


@dataclass(frozen=True, slots=True)
class Outline:
    """One graph of tasks. Only plangate's own format has a `plan`, and can answer every rule."""

    format: str
    tasks: Sequence[PlanTask]
    rules: Sequence[str] = ()
    plan: StepPlan | None = None
    tag: str | None = None


def outlines(document: Document) -> list[Outline]:
    data = document.data
    found = list(_task_master(document)) or _calls(document)
    if not found:
        if not data or (isinstance(data, dict) and data.get("steps", True) in ([], None)):
            raise CannotCheck(f"{document.name}: the plan is empty")
        if not isinstance(data, dict) or "steps" not in data:
            keys = map(str, data if isinstance(data, dict) else ())
            near = next((key for key in keys if did_you_mean(key, ["steps"])), None)
            hint = f", not {near!r}" if near else ""
            raise document.error(document.root.key, f"a plan is an object with 'steps'{hint}")
        return [outline_of(_validated(document))]
    count = sum(len(outline.tasks) for outline in found)
    if not 0 < count <= MOST_STEPS:
        problem = f"more steps than the limit of {MOST_STEPS:,}" if count else "the plan is empty"
        raise CannotCheck(f"{document.name}: {problem}")
    return [outline for outline in found if outline.tasks]


def outline_of(plan: StepPlan) -> Outline:
    tasks = [
        PlanTask(
            step.n, step.depends_on, ("steps", at), "depends_on", step.sql or step.tool, step.tool
        )
        for at, step in enumerate(plan.steps)
    ]
    return Outline("plangate", tasks, plan=plan)


def references(value: Any) -> Iterator[int | str]:
    """The steps whose results an argument uses: 2 for `<node-2>`, "var1" for `$var1.field$`."""
    if isinstance(value, str):
        for node, variable in _REFERENCE.findall(value):
            yield int(node) if node else variable
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)


def _validated(document: Document) -> StepPlan:
    try:
        return StepPlan.model_validate(document.data)
    except ValidationError as error:
        problems = [each for each in error.errors() if each["type"] != "too_short"]
    lines = []
    for problem in problems[:10]:
        message, pointer = problem["msg"].removeprefix("Value error, "), _real(problem["loc"])
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in pointer)
        unknown = re.match(r"unknown key '(.*?)'", message)
        span = document.find([*pointer, unknown[1]] if unknown else pointer)
        lines.append(str(document.error(span.key, f"{path[1:] or 'plan'}: {message}")))
    raise CannotCheck(
        "\n".join([*lines, f"and {len(problems) - 10} more"] if problems[10:] else lines)
    )


def _real(location: Pointer) -> Pointer:
    """Leave out the kind of probe, which pydantic puts in the path, and the member of a union."""
    is_probe = len(location) > 4 and location[2] in ("success", "recovery")
    return [*location[:4], *location[5:6]] if is_probe else location


def _task_master(document: Document) -> Iterator[Outline]:
    data = document.data
    if not isinstance(data, dict) or "steps" in data:
        return
    is_bare = isinstance(data.get("tasks"), list)
    for tag, body in ({None: data} if is_bare else data).items():
        if isinstance(body, dict) and isinstance(body.get("tasks"), list):
            base = ("tasks",) if tag is None else (tag, "tasks")
            tasks = list(_task_master_tasks(document, body["tasks"], base))
            yield Outline("Task Master", tasks, _GRAPH_RULES, tag=tag)


def _task_master_tasks(document: Document, items: Any, base: Pointer) -> Iterator[PlanTask]:
    parents = list(_items(document, items, base))
    parent_ids = {parent.id for parent, _ in parents}
    for parent, item in parents:
        subtasks = list(_items(document, item.get("subtasks") or [], (*parent.pointer, "subtasks")))
        full = {sub.id: _within(parent.id, sub.id) for sub, _ in subtasks}
        parts = []
        for sub, raw in subtasks:
            waits: list[int | str] = []
            for named, written in zip(sub.waits_on, raw.get("dependencies") or (), strict=True):
                # A bare id is a sibling's if there is one. As text, it may also be a task's.
                means_task = isinstance(written, str) and named == sub.id and named in parent_ids
                waits.append(named if means_task else full.get(named, named))
            if parent.id not in waits:
                parts.append(full[sub.id])
            yield PlanTask(full[sub.id], waits, sub.pointer, sub.waits_key, sub.label)
        waits = [*parent.waits_on, *parts]  # a task is done when its subtasks are
        yield PlanTask(parent.id, waits, parent.pointer, parent.waits_key, parent.label)


def _within(parent: int | str, sub: int | str) -> str:
    return str(sub) if str(sub).startswith(f"{parent}.") else f"{parent}.{sub}"


def _items(document: Document, items: Any, base: Pointer) -> Iterator[tuple[PlanTask, Any]]:
    if not isinstance(items, list):
        raise document.error(document.find(base).key, f"{base[-1]} must be a list")
    for at, item in enumerate(items):
        pointer = (*base, at)
        if not isinstance(item, dict) or "id" not in item:
            raise document.error(document.find(pointer).key, "a task is an object with an 'id'")
        for key in item.keys() - {"dependencies"}:
            if re.match(r"dep(s|end)", str(key), re.IGNORECASE) and "dependencies" not in item:
                message = f"unknown key {key!r}; did you mean 'dependencies'?"
                raise document.error(document.find((*pointer, key)).key, message)
        waits, where = item.get("dependencies") or [], (*pointer, "dependencies")
        if not isinstance(waits, list):
            raise document.error(document.find(where).key, "dependencies must be a list")
        ids = [_id(document, value, (*where, index)) for index, value in enumerate(waits)]
        own = _id(document, item["id"], (*pointer, "id"))
        yield PlanTask(own, ids, pointer, "dependencies", str(item.get("title", ""))), item


def _id(document: Document, value: Any, pointer: Pointer) -> int | str:
    if isinstance(value, float):  # as written: 3.10 is not 3.1
        span = document.find(pointer)
        return document.text[span.start : span.end]
    try:
        return step_id(value)
    except ValueError as error:
        raise document.error(document.find(pointer).key, str(error)) from None


def _calls(document: Document) -> list[Outline]:
    """Lists of calls whose arguments name earlier results, as in TaskBench and NESTFUL."""
    data = document.data
    lists: list[tuple[tuple[str, ...], Any]] = [((), data)]
    if isinstance(data, dict):
        lists = [((key,), data.get(key)) for key in _CALL_LISTS]
        if isinstance(result := data.get("result"), dict):  # as TaskBench saves a model's answer
            lists.append((("result", "task_nodes"), result.get("task_nodes")))
    for base, calls in lists:
        if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
            continue
        if any(call.keys() & _OUR_KEYS or call.get("tool") == SQL_TOOL for call in calls):
            continue  # ours, perhaps with a mistake
        labelled = any("label" in call and "arguments" in call for call in calls)
        if labelled or "task_nodes" in base or next(references(calls), None) is not None:
            tasks = [_call(document, call, at, base) for at, call in enumerate(calls)]
            rules = (*_GRAPH_RULES, "forward-dependency", "unknown-tool")
            return [Outline("argument references", tasks, rules)]
    return []


def _call(document: Document, call: dict[str, Any], at: int, base: Pointer) -> PlanTask:
    key = next((key for key in ("arguments", "args", "parameters") if key in call), "arguments")
    tool = next((str(call[key]) for key in ("task", "tool", "name") if key in call), "")
    named = next((key for key in ("label", "n", "id") if call.get(key) is not None), None)
    own = at if named is None else _id(document, call[named], (*base, at, named))
    own = own.strip("$") if isinstance(own, str) else own
    if isinstance(own, str) and re.fullmatch(r"node-\d{1,9}", own):
        own = int(own.removeprefix("node-"))
    waits = list(dict.fromkeys(references(call.get(key, call))))
    # NESTFUL ends with a pseudo-call that gathers the answer.
    return PlanTask(own, waits, (*base, at), key, tool, None if tool == "var_result" else tool)
