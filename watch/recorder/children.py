"""Follows Python children that are given an environment of their own. The others inherit ours."""

from __future__ import annotations

import os
from functools import wraps
from typing import Any

_OWN_PATH = "PLANGATE_OWN_PYTHONPATH"


def hook_subprocess(startup_folder: str, subprocess: Any) -> None:
    original = subprocess.Popen.__init__

    @wraps(original)
    def __init__(self: Any, args: Any, *rest: Any, **keywords: Any) -> None:
        given = keywords.get("env")
        environment = os.environ if given is None else given
        path = str(environment.get("PYTHONPATH", ""))
        if len(rest) < 10 and startup_folder not in path and (path or _starts_python(args)):
            ours = os.pathsep.join(filter(None, [startup_folder, path]))
            keywords["env"] = {**environment, "PYTHONPATH": ours, _OWN_PATH: path}
        original(self, args, *rest, **keywords)

    subprocess.Popen.__init__ = __init__


def restore_path() -> None:
    """The child sees the environment that its parent meant it to have."""
    if path := os.environ.get(_OWN_PATH):
        os.environ["PYTHONPATH"] = path
    elif path is not None:
        os.environ.pop("PYTHONPATH", None)
    os.environ.pop(_OWN_PATH, None)


def _starts_python(args: object) -> bool:
    program = args[0] if isinstance(args, (list, tuple)) and args else args
    return os.path.basename(str(program).partition(" -")[0]).startswith("py")
