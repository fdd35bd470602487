"""`python -m engines [FAULT]` serves the correct engine, or a seeded fault, on stdio."""

import argparse
import json
import sys

from .base import OPS, Engine
from .driver_checks import require
from .faults import FAULTS


def reply_to(engine, line):
    fields = json.loads(line)
    op = fields.pop("op")
    if op == "hello":
        return engine.hello()
    require(op in OPS, f"unknown op {op!r}")
    return {"accepted": getattr(engine, op)(**fields), "state": engine.state()}


def main():
    parser = argparse.ArgumentParser(prog="python -m engines", description=__doc__)
    parser.add_argument("fault", nargs="?", choices=sorted(FAULTS), metavar="FAULT")
    fault = parser.parse_args().fault
    engine = FAULTS[fault]() if fault else Engine()
    for line in sys.stdin.buffer:
        try:
            reply = reply_to(engine, line)
        except Exception as error:  # noqa: BLE001  (the protocol has a reply for any failure)
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
