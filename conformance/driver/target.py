"""The engine that a user named: how to start it, and how to name it again."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...spec.errors import CannotCheck
from .in_process import InProcessLink
from .link import Link
from .methods import Factory
from .process import ProcessLink

_REFERENCES = {
    "reference": "plangate.reference_impl.adapter:Adapter",
    "reference-executor": "plangate.reference_impl.executor.adapter:Adapter",
}
_HOST = f"{__package__}.host"


@dataclass(frozen=True, slots=True)
class Target:
    start: Callable[[], Link]
    flag: str  # names it on a command line
    folder: Path  # where that command line works


def target_of(
    *,
    engine: str | Factory | None,
    command: str | None,
    timeout: float,
    folder: Path,
    import_path: Sequence[str] = (),
    python_arguments: Sequence[str] = (),
) -> Target:
    if (engine is None) == (not command):
        raise CannotCheck(
            "name one engine: --engine MODULE:FACTORY for a Python adapter, --command CMD for"
            " a program, or --engine reference (or reference-executor) for plangate's own"
        )
    if python_arguments and not isinstance(engine, str):
        raise CannotCheck("coverage needs a Python adapter, named as MODULE:FACTORY")
    if command:
        start = partial(ProcessLink, ["/bin/sh", "-c", command], timeout=timeout, cwd=folder)
        return Target(start, f"--command {shlex.quote(command)}", folder)
    if callable(engine):
        name = f"{engine.__module__}:{getattr(engine, '__qualname__', 'FACTORY')}"
        flag = f"--engine {shlex.quote(name)}"
        return Target(partial(InProcessLink, engine, timeout=timeout), flag, folder)
    name = _REFERENCES.get(str(engine), str(engine))
    if ":" not in name:
        raise CannotCheck(f"--engine {engine}: write MODULE:FACTORY, such as adapter:Adapter")
    inherited = filter(None, [*import_path, os.environ.get("PYTHONPATH")])
    env = {"PYTHONHASHSEED": "0", **os.environ, "PYTHONPATH": os.pathsep.join(inherited)}
    argv = [sys.executable, *python_arguments, "-m", _HOST, name]
    start = partial(ProcessLink, argv, timeout=timeout, cwd=folder, env=env)
    return Target(start, f"--engine {shlex.quote(str(engine))}", folder)
