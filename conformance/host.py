"""Serves the Python adapter MODULE:FACTORY on stdio.

In a process of its own, an adapter that hangs, prints or exits cannot spoil the verdict.
"""

import pkgutil
import sys
from contextlib import closing
from functools import partial
from typing import BinaryIO

import msgspec

from ..spec.commands import Json
from ..spec.stdio import private_stdio, serve
from .adapters import PythonAdapter
from .driver.link import ErrorReply


def make_adapter(name: str) -> object:
    try:
        factory = pkgutil.resolve_name(name)
    except (ModuleNotFoundError, AttributeError, ValueError) as error:
        raise ErrorReply(f"cannot import {name}: {error}") from None
    if not callable(factory):
        raise ErrorReply(f"{name} is not a class or a function that makes an adapter")
    return factory()


def ask(commands: BinaryIO, replies: BinaryIO, call: Json) -> Json:
    replies.write(msgspec.json.encode(call) + b"\n")
    replies.flush()
    line = commands.readline()
    return msgspec.json.decode(line, type=Json) if line else {"crash": True}


if __name__ == "__main__":
    with private_stdio() as streams:
        factory = partial(make_adapter, sys.argv[1])
        with closing(PythonAdapter(factory, partial(ask, *streams))) as adapter:
            serve(adapter.answer, *streams)
