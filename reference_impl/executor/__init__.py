"""The reference step executor: a core with no threads or real time, and the ports that it needs."""

from .outcome import Limits, Outcome, StepOutcome
from .ports import Answer, Attempt, Clock, Ended, Event, Journal, Probes, Running, Tools, lost
from .scheduler import Executor

__all__ = [
    "Answer",
    "Attempt",
    "Clock",
    "Ended",
    "Event",
    "Executor",
    "Journal",
    "Limits",
    "Outcome",
    "Probes",
    "Running",
    "StepOutcome",
    "Tools",
    "lost",
]
