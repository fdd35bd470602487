"""Seeded faults and lawful variants of the profiles. Each replaces a function of the reference."""

from runpy import run_path

from programs import ROOT

from plangate.spec.lifecycle import Capability

from . import judge, lawful, stalls, waits, work  # noqa: F401
from .registry import FAULTS, VARIANTS

__all__ = ["FAULTS", "VARIANTS", "declaring"]

MemoryAdapter = run_path(ROOT / "ci" / "benchmarks" / "memory_reference.py")["MemoryAdapter"]


def declaring(*profiles, capabilities=tuple(Capability)):
    """The reference engine over a dict, which is quicker to reset than a database."""

    class Declares(MemoryAdapter):
        def hello(self):
            return super().hello() | {"capabilities": [*capabilities, *profiles]}

    return Declares
