"""A schedule on disk."""

from pathlib import Path

import msgspec

from ...core.files import read_text
from ...spec.errors import CannotCheck
from ..driver.trace_file import MOST_BYTES, write_trace
from .records import Patience, Schedule, paused_after

VERSION = 1


class SavedSchedule(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    version: int
    harness: str
    schedule: Schedule
    patient: Patience = False


def save_schedule(folder: Path, rule: str, saved: SavedSchedule) -> Path:
    return write_trace(folder, rule, msgspec.json.format(msgspec.json.encode(saved)) + b"\n")


def load_schedule(path: Path) -> SavedSchedule | None:
    """None for a file that is not one of these, such as a trace of `conform`."""
    try:
        content = msgspec.json.decode(read_text(path, most_bytes=MOST_BYTES))
    except (msgspec.DecodeError, RecursionError):
        return None
    if not (isinstance(content, dict) and "schedule" in content):
        return None
    if (version := content.get("version")) != VERSION:
        raise CannotCheck(f"{path}: the trace has version {version!r}; this reads {VERSION}")
    try:
        saved = msgspec.convert(content, SavedSchedule)
    except msgspec.ValidationError as error:
        raise CannotCheck(f"{path}: {error}") from None
    for index, step in enumerate(saved.schedule):
        if (step.then is None) != (step.at is None):
            raise CannotCheck(f"{path}: step {index + 1} needs both `then` and `at`, or neither")
        if step.resume and step.action not in paused_after(saved.schedule[:index]):
            raise CannotCheck(
                f"{path}: step {index + 1} resumes {step.action}, which is not paused"
            )
    return saved
