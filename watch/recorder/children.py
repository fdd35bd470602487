"""Follows Python children that are given an environment of their own. The others inherit ours."""

from __future__ import annotations

import os
from functools import wraps
from typing import Any

_OWN_PATH = "PLANGATE_WATCH_OWN_PYTHONPATH"
OURS = {name: value for name, value in os.environ.items() if name.startswith("PLANGATE_WATCH_")}


def hook_subprocess(startup_folder: str, subprocess: Any) -> None:
    original = subprocess.Popen.__init__

    @wraps(original)
    def __init__(self: Any, args: Any, *rest: Any, **keywords: Any) -> None:
        given = keywords.get("env")
        environment = os.environ if given is None else given
        path = str(environment.get("PYTHONPATH", ""))
        is_followed = startup_folder in path and "PLANGATE_WATCH_FOLDER" in environment
        if len(rest) < 10 and not is_followed and (path or _starts_python(args)):
            ours = os.pathsep.join(filter(None, [startup_folder, path]))
            keywords["env"] = {**environment, **OURS, "PYTHONPATH": ours, _OWN_PATH: path}
        original(self, args, *rest, **keywords)

    subprocess.Popen.__init__ = __init__


def restore_environment() -> None:
    """The child sees the one that its parent meant it to have."""
    if _OWN_PATH in OURS:
        for name in (*OURS, "PYTHONPATH"):
            del os.environ[name]
        if path := OURS.pop(_OWN_PATH):
            os.environ["PYTHONPATH"] = path


def _starts_python(args: object) -> bool:
    program = args[0] if isinstance(args, (list, tuple)) and args else args
    return os.path.basename(str(program).partition(" -")[0]).startswith("py")
