"""Appends records to this process's file, each at once, since the process may be killed."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from os import close, getpid, write  # as they are before a test mocks them
from os import open as open_file
from typing import Any, TypeVar, cast

from . import settings

Function = TypeVar("Function", bound=Callable[..., None])

_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND
_encoded = json.JSONEncoder().encode


def append(kind: str, **fields: object) -> None:
    with suppress(FileNotFoundError):  # this process has outlived the run
        file = open_file(f"{settings.log_folder}/{getpid()}.jsonl", _APPEND, 0o600)
        try:
            write(file, f"\n{_encoded({'type': kind, **fields})}\n".encode())
        finally:
            close(file)


def never_raises(function: Function) -> Function:
    """A fault of the recorder leaves the test alone, and makes the run inconclusive."""

    @wraps(function)
    def guarded(*args: Any, **keywords: Any) -> None:
        try:
            function(*args, **keywords)
        except Exception as error:  # noqa: BLE001
            with suppress(OSError):
                _note_fault(f"{type(error).__name__} in {function.__qualname__}")

    return cast(Function, guarded)


@cache
@never_raises
def note_line(path: str, line: int) -> None:
    """Line 0 says that the file has its probes."""
    append("Ran", path=path, line=line)


@cache
def _note_fault(what: str) -> None:
    append("Fault", what=what)  # not the error's text, which may hold a value
