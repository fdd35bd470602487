"""Traces on disk: a JSON list of commands, or the versioned file that a run writes."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ...core.files import read_text
from ...spec.errors import CannotCheck, describe_invalid
from .contract import Contract
from .outcome import Trace

VERSION = 1
MOST_BYTES = 50_000_000
_IMPLIED = "lifecycle"  # the contract of a saved file that names none


@dataclass(frozen=True, slots=True)
class LoadedTrace:
    path: Path
    contract: object  # None for a plain list, which is read as the engine's contract has it
    commands: list[object]

    def commands_for(self, contract: Contract) -> Trace:
        path = self.path
        if self.contract not in (None, contract.name):
            raise CannotCheck(
                f"{path}: the trace is of the {self.contract} contract,"
                f" and the engine declares {contract.name!r}"
            )
        trace = []
        for number, command in enumerate(self.commands, start=1):
            try:
                trace.append(contract.normalised(command))
            except ValidationError as error:
                raise CannotCheck(f"{path}: command {number}: {describe_invalid(error)}") from None
        trace = [command for command in trace if command["op"] != "hello"]
        if not trace or trace[0]["op"] != "reset":
            raise CannotCheck(f"{path}: a trace begins with a reset command")
        return trace


def save_trace(folder: Path, label: str, trace: Trace, contract: str = _IMPLIED) -> Path:
    lines = ",\n".join("  " + json.dumps(command, ensure_ascii=False) for command in trace)
    named = "" if contract == _IMPLIED else f' "contract": "{contract}",'
    data = f'{{"version": {VERSION},{named} "commands": [\n{lines}\n]}}\n'.encode()
    return write_trace(folder, label, data)


def write_trace(folder: Path, label: str, data: bytes) -> Path:
    """Named by its content, so that a later run never overwrites a trace that someone kept."""
    path = folder / f"{label}-{hashlib.sha256(data).hexdigest()[:8]}.json"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def load_trace(path: Path) -> LoadedTrace:
    text = read_text(path, most_bytes=MOST_BYTES)
    try:
        content = json.loads(text)
        json.dumps(content, ensure_ascii=False).encode()  # half a surrogate pair cannot be sent
    except json.JSONDecodeError as error:
        raise CannotCheck(f"{path}:{error.lineno}:{error.colno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise CannotCheck(f"{path}: not a trace: {error}") from None
    contract = None
    if isinstance(content, dict) and "commands" in content:
        if content.get("version") != VERSION:
            found = content.get("version")
            raise CannotCheck(f"{path}: the trace has version {found!r}; this reads {VERSION}")
        contract, content = content.get("contract", _IMPLIED), content["commands"]
    if not isinstance(content, list):
        raise CannotCheck(f"{path}: a trace is a JSON list of commands, or a file that a run saved")
    return LoadedTrace(path, contract, content)
