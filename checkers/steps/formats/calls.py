"""Lists of calls whose arguments name earlier results, as in TaskBench and NESTFUL."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Any

from ..documents import PlacedValue
from .outline import GRAPH_RULES, Outline, PlanTask
from .own import is_own_step

_CALL_LISTS = ("task_nodes", "output", "steps", "nodes", "plan", "calls")
_TOOL_KEYS = ("task", "tool", "name")
_FIELDS = re.compile(r"\.[A-Za-z_][\w.\[\]]{0,200}")
# A number needs a field, and no word after it, or prices and `$1.name$2` would be references.
_NUMBERED = rf"\d{{1,9}}(?={_FIELDS.pattern}\$(?!\w))"
REFERENCE = re.compile(
    rf"<node-(\d{{1,9}})>|\$([A-Za-z_]\w*|{_NUMBERED})((?:[.\[][^$\n]{{0,200}})?)\$"
)


def referent(found: re.Match[str]) -> int | str:
    name = found[1] or found[2]
    return int(name) if name.isdecimal() else name


def references(value: Any, steps: Container[int | str] | None = None) -> Iterator[int | str]:
    """The steps whose results an argument uses: 2 for `<node-2>`, "var1" for `$var1.field$`.

    Given `steps`, a `$word$` that is none of them and picks no field is taken for text.
    """
    if isinstance(value, str):
        for found in REFERENCE.finditer(value):
            name = referent(found)
            is_quoted = value.startswith("$", found.end())  # as in SQL's $$shop.orders$$
            picks_a_field = _FIELDS.fullmatch(found[3] or "") and not is_quoted
            if steps is None or name in steps or found[1] or picks_a_field:
                yield name
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item, steps)


def call_lists(root: PlacedValue) -> Iterator[tuple[PlacedValue, PlacedValue]]:
    """Each list of objects that could be a plan's calls, and what holds it."""
    places = [(root, root), *((root[key], root) for key in _CALL_LISTS)]
    places.append((root["result"]["task_nodes"], root["result"]))  # a model's answer in TaskBench
    return ((listed, holder) for listed, holder in places if listed.objects())


def calls(root: PlacedValue) -> Iterator[Outline]:
    for listed, holder in call_lists(root):
        items = listed.objects()
        if len(items) < len(listed.value) or any(map(is_own_step, items)):
            continue
        is_labelled = any(call.has("label") and call.has("arguments") for call in items)
        has_references = next(references(listed.value), None) is not None
        if is_labelled or has_references or "task_nodes" in listed.pointer:
            tasks = [_call(call, at) for at, call in enumerate(items)]
            rules = [*GRAPH_RULES, "forward-dependency", "unknown-tool"]
            if _add_links(tasks, holder["task_links"]):
                rules.remove("forward-dependency")
            yield Outline("argument references", tasks, rules, "step", read_keys=["task_links"])


def _call(call: PlacedValue, at: int) -> PlanTask:
    key = call.first_of("arguments", "args", "parameters")
    tool = str(call[call.first_of(*_TOOL_KEYS)].value or "")
    named = next((call[k] for k in ("label", "n", "id") if call[k].value is not None), None)
    own = at if named is None else named.id()
    own = own.strip("$") if isinstance(own, str) else own
    if isinstance(own, str) and re.fullmatch(r"node-\d{1,9}", own):
        own = int(own.removeprefix("node-"))
    waits = list(references(call.value.get(key, call.value)))
    # NESTFUL ends with a pseudo-call that gathers the answer.
    return PlanTask(own, waits, call.pointer, key, tool, None if tool == "var_result" else tool)


def _add_links(tasks: list[PlanTask], links: PlacedValue) -> bool:
    """TaskBench links calls by their tools' names. Returns whether a link goes against the list."""
    first = {task.label: at for at, task in reversed(list(enumerate(tasks)))}
    last = {task.label: at for at, task in enumerate(tasks)}
    goes_back = False
    for link in links.items():
        if not (link.has("source") and link.has("target")):
            raise link.error("a link is an object with a 'source' and a 'target'")
        source, target = str(link["source"].value), str(link["target"].value)
        at = last.get(target, first.get(source, 0))
        if lost := [name for name in (source, target) if name not in first]:
            dangling = [*tasks[at].dangling, *(f"is linked to {name!r}" for name in lost)]
            tasks[at] = replace(tasks[at], dangling=dangling)
        elif (parent := tasks[first[source]].id) not in tasks[at].waits_on:
            tasks[at] = replace(tasks[at], waits_on=[*tasks[at].waits_on, parent])
            goes_back |= first[source] >= at
    return goes_back
