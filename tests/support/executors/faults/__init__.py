"""Executors with one seeded fault each."""

from . import jobs, proof
from .registry import FAULTS

__all__ = ["FAULTS", "jobs", "proof"]
