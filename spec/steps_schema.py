"""JSON Schemas of step plans."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from .steps import SQL_TOOL, Effect, Step, StepPlan

_TEXT = {"type": "string"}


def plan_schema() -> dict[str, Any]:
    """The whole format, for editors and validators."""
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return draft | StepPlan.model_json_schema()


def structured_output_schema(
    tools: Mapping[str, Mapping[str, Any]] | None = None,
) -> dict[str, Any]:
    """The part of the format that a model should write, as strict structured output needs it.

    Every object is closed and every key required, so each tool beside `run_sql` needs the schema
    of its `args` in `tools`. Prose and `returned` probes are left out: neither sees the world.
    """
    count = _nullable("integer")
    probes = [
        _closed(sql=_TEXT, equals=_nullable("boolean", "number", "string")),
        _closed(file=_TEXT, min_bytes=count, min_lines=count, contains=_nullable("string")),
        _closed(http=_TEXT, status={"type": "integer"}),
        _closed(job=_TEXT),
    ]
    definitions: dict[str, Any] = {"probe": {"anyOf": probes}}
    steps = []
    for number, (tool, given) in enumerate({SQL_TOOL: _closed(q=_TEXT), **(tools or {})}.items()):
        place = f"#/properties/steps/items/anyOf/{number}/properties/args"
        prefix = f"tool{number}_"
        args = _embedded(given, prefix, place)
        for key in ("$defs", "definitions"):
            definitions |= {prefix + name: each for name, each in args.pop(key, {}).items()}
        steps.append(_step(tool, args))
    return _closed(steps=_list({"anyOf": steps})) | {"$defs": definitions}


def _embedded(schema: Any, prefix: str, place: str) -> Any:
    """A tool's schema with its objects closed, and its references as seen from the plan's root."""
    if isinstance(schema, list):
        return [_embedded(each, prefix, place) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    copy = {key: _embedded(value, prefix, place) for key, value in schema.items()}
    if isinstance(target := copy.get("$ref"), str) and target.startswith("#"):
        named = re.match(r"#/(\$defs|definitions)/", target)
        copy["$ref"] = f"#/$defs/{prefix}{target[named.end() :]}" if named else place + target[1:]
    if copy.get("type") == "object" and "properties" in copy:
        copy |= _closed(**copy["properties"])
    return copy


def _step(tool: str, args: Mapping[str, Any]) -> dict[str, Any]:
    probes = _list({"$ref": "#/$defs/probe"})
    keys: dict[str, Mapping[str, Any]] = {
        "n": {"type": "integer"},
        "tool": {"type": "string", "enum": [tool]},
        "args": args,
        "effect": {"type": "string", "enum": list(get_args(Effect))},
        **({} if tool == SQL_TOOL else {"reads": _list(_TEXT), "writes": _list(_TEXT)}),
        "depends_on": _list({"type": "integer"}),
        "success": probes,
        "recovery": probes,
    }
    for key, schema in keys.items():
        if description := Step.model_fields[key].description:
            keys[key] = {**schema, "description": description}
    return _closed(**keys)


def _nullable(*types: str) -> dict[str, Any]:
    return {"anyOf": [{"type": name} for name in (*types, "null")]}


def _list(items: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _closed(**keys: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": keys,
        "required": [*keys],
        "additionalProperties": False,
    }
