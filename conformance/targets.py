"""Turns --engine or --command into something that the driver can start."""

import os
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..spec.errors import CannotCheck
from .adapters import PythonAdapter
from .contracts import contract_for
from .driver.in_process import InProcessLink
from .driver.methods import Factory
from .driver.process import ProcessLink
from .driver.target import Target

REFERENCES = {
    "reference": "plangate.reference_impl.adapter:Adapter",
    "reference-executor": "plangate.reference_impl.executor.adapter:Adapter",
}
_HOST = f"{__package__}.host"


def name_of(engine: str | Factory) -> str:
    if isinstance(engine, str):
        return engine
    return f"{engine.__module__}:{getattr(engine, '__qualname__', 'FACTORY')}"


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
        raise CannotCheck('coverage needs a Python adapter, named by the text "MODULE:FACTORY"')
    if command:
        start = partial(ProcessLink, ["/bin/sh", "-c", command], timeout=timeout, cwd=folder)
        return Target(start, contract_for, f"--command {shlex.quote(command)}", folder)
    if callable(engine):
        flag = f"--engine {shlex.quote(name_of(engine))}"
        link = partial(InProcessLink, partial(PythonAdapter, engine), timeout=timeout)
        return Target(link, contract_for, flag, folder)
    name = REFERENCES.get(str(engine), str(engine))
    if ":" not in name:
        raise CannotCheck(f"--engine {engine}: write MODULE:FACTORY, such as adapter:Adapter")
    inherited = filter(None, [*import_path, os.environ.get("PYTHONPATH")])
    env = {"PYTHONHASHSEED": "0", **os.environ, "PYTHONPATH": os.pathsep.join(inherited)}
    argv = [sys.executable, *python_arguments, "-m", _HOST, name]
    start = partial(ProcessLink, argv, timeout=timeout, cwd=folder, env=env)
    return Target(start, contract_for, f"--engine {shlex.quote(str(engine))}", folder)
