"""Folds a journal's events into what is known of each step."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .ports import Ended, Event, StepId


@dataclass(slots=True)
class Past:
    attempts: int = 0
    handle: Any = None  # of the last attempt
    earlier: Any = None  # the last handle before that attempt
    ended: Ended | None = None
    done: bool = False

    @property
    def in_flight(self) -> bool:
        """It was started, and nobody saw it end: its job may be running still."""
        return self.attempts > 0 and self.ended is None

    def take(self, event: Event) -> None:
        match event.kind:
            case "started":
                self.attempts += 1
                self.earlier = self.earlier if self.handle is None else self.handle
                self.handle = self.ended = None
            case "handle":
                self.handle = event.data
            case "ended":
                self.ended = Ended(**event.data)
            case "done":
                self.done = True


def fold(events: Iterable[Event]) -> defaultdict[StepId, Past]:
    pasts: defaultdict[StepId, Past] = defaultdict(Past)
    for event in events:
        pasts[event.step].take(event)
    return pasts
