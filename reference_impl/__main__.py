"""Serves the reference engine on standard input and output."""

import argparse
from contextlib import closing
from functools import partial

from pydantic import ValidationError

from ..spec import commands, profile_commands
from ..spec.commands import Command, Json
from ..spec.errors import describe_invalid
from ..spec.stdio import private_stdio, serve
from .adapter import Adapter
from .engine.store import StoreError


def answer(adapter: Adapter, command: Command) -> Json:
    # With no profile on, a profile's field is as unknown as any other, and is ignored.
    profiled = command.get("profiles") or adapter.engine.policy.profiles
    try:
        fields = (profile_commands if profiled else commands).normalised(command)
    except ValidationError as error:
        return {"error": describe_invalid(error)}
    op = fields.pop("op")
    if op == "hello":
        return adapter.hello()
    reply = {"accepted": getattr(adapter, op)(**fields), "state": adapter.state()}
    if adapter.engine.policy.profiles:
        reply["profiles"] = adapter.profile_state()
    return reply


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m plangate.reference_impl", description=__doc__)
    parser.add_argument(
        "--db", metavar="URL", help="use temporary tables on this PostgreSQL server, not SQLite"
    )
    try:
        reference = Adapter(parser.parse_args().db)
    except StoreError as error:
        parser.error(str(error))
    with private_stdio() as streams, closing(reference):
        serve(partial(answer, reference), *streams)


if __name__ == "__main__":
    main()
