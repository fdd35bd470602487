"""The executor contract. A Python adapter needs at most the names that are exported here."""

from .world import Crash, ExecutorWorld, ProbeError

__all__ = ["Crash", "ExecutorWorld", "ProbeError"]
