"""Simpler ways to tell a trace that uses profiles, for the reducer to try."""

from collections.abc import Iterator

from ....spec.commands import Command, Json
from ....spec.profiles import Profile
from ....strategies.profile_values import SOUND_RUN
from ...driver.outcome import Trace
from ...driver.reducer import each_replaced
from .definitions import FIELDS

_PLAIN = {"hand_in": SOUND_RUN, "judge_tool": {"cost": 0}}


def size(trace: Trace) -> tuple[int, ...]:
    """Fewer profiles first, then fewer files, then less that is unusual."""
    return (
        sum(len(command.get("profiles", ())) for command in trace),
        sum(len(command.get("files", ())) for command in trace),
        sum(len(_unusual(command)) for command in trace),
    )


def rewrites(trace: Trace) -> Iterator[Trace]:
    for profile in sorted({each for command in trace for each in command.get("profiles", ())}):
        yield [_without(profile, command) for command in trace]
    yield from each_replaced(trace, _simpler)


def _unusual(command: Command) -> Json:
    """The plain values of those fields that have others."""
    return {k: v for k, v in _PLAIN.get(command["op"], {}).items() if command[k] != v}


def _simpler(command: Command) -> Iterator[Command]:
    for field, value in _unusual(command).items():
        yield command | {field: value}
    if files := command.get("files"):
        yield _less(command, "files")
        for file in files if len(files) > 1 else ():
            yield command | {"files": [each for each in files if each is not file]}
    if "objective" in command:
        yield _less(command, "objective")
    for items in each_replaced(command.get("items") or [], _plainer_items):
        yield command | {"items": items}


def _plainer_items(item: Json) -> list[Json]:
    return [_less(item, field) for field in sorted(FIELDS.keys() & item.keys())]


def _without(profile: str, command: Command) -> Command:
    fields = [field for field, needs in FIELDS.items() if needs == profile]
    command = _less(command, *fields)
    if command.get("items"):
        command["items"] = [_less(item, *fields) for item in command["items"]]
    if profile in command.get("profiles", ()):
        left = [each for each in command["profiles"] if each != profile]
        return command | {"profiles": left} if left else _less(command, "profiles")
    if profile == Profile.REVIEW_GATE and command["op"] == "hand_in":
        op = "task" if "item" in command else "assembly"
        return _less(command, *SOUND_RUN) | {"op": op, "status": "COMPLETED"}
    return command


def _less(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}
