"""Traces on disk: a JSON list of commands, or the versioned file that a run writes."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError

from ..spec.commands import normalised
from ..spec.errors import CannotCheck, describe_invalid
from ..spec.files import read_text
from .session import Trace

VERSION = 1
MOST_BYTES = 50_000_000


def save_trace(folder: Path, label: str, trace: Trace) -> Path:
    """Named by its content, so that a later run never overwrites a trace that someone kept."""
    lines = ",\n".join("  " + json.dumps(command, ensure_ascii=False) for command in trace)
    data = f'{{"version": {VERSION}, "commands": [\n{lines}\n]}}\n'.encode()
    path = folder / f"{label}-{hashlib.sha256(data).hexdigest()[:8]}.json"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def load_trace(path: Path) -> Trace:
    text = read_text(path, most_bytes=MOST_BYTES)
    try:
        content = json.loads(text)
        json.dumps(content, ensure_ascii=False).encode()  # half a surrogate pair cannot be sent
    except json.JSONDecodeError as error:
        raise CannotCheck(f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise CannotCheck(f"{path}: not a trace: {error}") from None
    if isinstance(content, dict) and "commands" in content:
        if content.get("version") != VERSION:
            found = content.get("version")
            raise CannotCheck(f"{path}: the trace has version {found!r}; this reads {VERSION}")
        content = content["commands"]
    if not isinstance(content, list):
        raise CannotCheck(f"{path}: a trace is a JSON list of commands, or a file that a run saved")
    trace = []
    for number, command in enumerate(content, start=1):
        try:
            trace.append(normalised(command))
        except ValidationError as error:
            raise CannotCheck(f"{path}: command {number}: {describe_invalid(error)}") from None
    trace = [command for command in trace if command["op"] != "hello"]
    if not trace or trace[0]["op"] != "reset":
        raise CannotCheck(f"{path}: a trace begins with a reset command")
    return trace
