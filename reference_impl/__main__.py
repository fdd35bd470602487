"""Serves the reference engine on standard input and output."""

from contextlib import closing
from functools import partial

from pydantic import ValidationError

from ..spec.commands import Command, Json, normalised
from ..spec.errors import describe_invalid
from ..spec.stdio import private_stdio, serve
from .adapter import Adapter


def answer(adapter: Adapter, command: Command) -> Json:
    try:
        fields = normalised(command)
    except ValidationError as error:
        return {"error": describe_invalid(error)}
    op = fields.pop("op")
    if op == "hello":
        return adapter.hello()
    return {"accepted": getattr(adapter, op)(**fields), "state": adapter.state()}


if __name__ == "__main__":
    with private_stdio() as streams, closing(Adapter()) as reference:
        serve(partial(answer, reference), *streams)
