"""Simpler ways to tell a lifecycle trace, for the reducer to try."""

from collections.abc import Iterator

import msgspec

from ...spec.commands import DEFAULT_SETTINGS, OPTIONAL_FIELDS, Command
from ...spec.lifecycle import Collaborator
from ..driver.outcome import Trace
from .profiles import rewrites as profile_rewrites

_LOWER = {"auto_replan": (False,), "max_generations": (0, 1), "max_attempts": (1, 2)}


def size(trace: Trace) -> tuple[int, ...]:
    """Fewer commands first, then a set-up nearer the default, then less to read."""
    unusual = 0
    for reset in (command for command in trace if command["op"] == "reset"):
        unusual += len(Collaborator) - len(reset["wired"])
        unusual += len(reset["settings"].items() - DEFAULT_SETTINGS.items())
    text = msgspec.json.encode([command for command in trace if command["op"] != "reset"])
    return len(trace), *profile_rewrites.size(trace), unusual, len(text)


def rewrites(trace: Trace) -> Iterator[Trace]:
    yield from profile_rewrites.rewrites(trace)
    for name in sorted({command["initiative"] for command in trace if "initiative" in command}):
        yield [command for command in trace if command.get("initiative") != name]
    for position, command in enumerate(trace):
        for simpler in _simpler(command):
            yield [*trace[:position], simpler, *trace[position + 1 :]]
        if command["op"] == "submit":
            yield from _with_fewer_criteria(trace, command)
        elif command["op"] in ("replan", "planner") and command["items"]:
            yield _begun_at_successor(trace, position)
        elif command["op"] in ("wire", "set"):
            yield _folded_into_reset(trace, position)
    yield from _with_other_settings(trace)


def _simpler(command: Command) -> Iterator[Command]:
    op, items = command["op"], command.get("items") or []
    for position, item in enumerate(items):
        yield command | {"items": items[:position] + items[position + 1 :]}
        if item["kind"] == "work":
            plain = item | {"artifacts": ["out.md"]}
            yield command | {"items": [*items[:position], plain, *items[position + 1 :]]}
    for field in OPTIONAL_FIELDS.get(op, ()):
        yield {key: value for key, value in command.items() if key != field}
    if op == "verdict":
        yield command | {"verdicts": [each | {"evidence": "seen"} for each in command["verdicts"]]}
    elif op == "planner":
        yield command | {"items": None}
        if items:
            yield {key: command[key] for key in command if key != "request"} | {"op": "replan"}
    elif op == "reset":
        for each in Collaborator:
            yield command | {"wired": sorted(set(command["wired"]) ^ {each.value})}


def _with_fewer_criteria(trace: Trace, submit: Command) -> Iterator[Trace]:
    def without(criterion: str, command: Command) -> Command:
        if command is submit:
            return command | {"criteria": [c for c in command["criteria"] if c != criterion]}
        if command["op"] == "verdict" and command["initiative"] == submit["initiative"]:
            kept = [entry for entry in command["verdicts"] if entry["criterion"] != criterion]
            return command | {"verdicts": kept}
        return command

    for criterion in submit["criteria"]:
        yield [without(criterion, command) for command in trace]


def _begun_at_successor(trace: Trace, position: int) -> Trace:
    """Submit the successor's items, and leave out the plans before it."""
    replan = trace[position]
    name, gone = replan["initiative"], replan["plan"] + 1
    result = []
    for command in trace:
        if command.get("initiative") != name or command["op"] == "cancel":
            result.append(command)
        elif command["op"] == "submit":
            result.append(command | {"items": replan["items"]})
        elif command["plan"] >= gone:
            result.append(command | {"plan": command["plan"] - gone})
    return result


def _folded_into_reset(trace: Trace, position: int) -> Trace:
    reset, command = trace[0], trace[position]
    if command["op"] == "set":
        reset = reset | {"settings": command["settings"]}
    else:
        reset = reset | {"wired": sorted({*reset["wired"], command["collaborator"]})}
    return [reset, *trace[1:position], *trace[position + 1 :]]


def _with_other_settings(trace: Trace) -> Iterator[Trace]:
    for name, lower in _LOWER.items():
        for value in (*lower, DEFAULT_SETTINGS[name]):
            yield [
                command | {"settings": command["settings"] | {name: value}}
                if "settings" in command
                else command
                for command in trace
            ]
