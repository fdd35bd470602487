"""The executor contract. A Python adapter needs at most the names that are exported here."""

from .world import Crash, ProbeError, World

__all__ = ["Crash", "ProbeError", "World"]
