"""The engine's end of the protocol's framing: one JSON object a line."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import msgspec

from .commands import Command
from .errors import CannotCheck


@contextmanager
def private_stdio() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Take standard input and output for the protocol, so that a stray print goes to the logs."""
    with open(os.dup(0), "rb") as commands, open(os.dup(1), "wb") as replies:
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        yield commands, replies


def serve(answer: Callable[[Command], object], commands: BinaryIO, replies: BinaryIO) -> None:
    """Answer each command until the input ends. An exception becomes an error reply."""
    for line in commands:
        try:
            reply = msgspec.json.encode(answer(msgspec.json.decode(line, type=Command)))
        except (CannotCheck, msgspec.DecodeError) as error:
            reply = msgspec.json.encode({"error": str(error)})
        except Exception:  # noqa: BLE001 (the protocol has a reply for it)
            reply = msgspec.json.encode({"error": traceback.format_exc(limit=-6).rstrip()})
        replies.write(reply + b"\n")
        replies.flush()
