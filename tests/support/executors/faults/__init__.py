"""Executors with one seeded fault each."""

from . import jobs, liveness, proof
from .registry import FAULTS

__all__ = ["FAULTS", "jobs", "liveness", "proof"]
