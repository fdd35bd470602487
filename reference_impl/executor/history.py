"""Folds a journal's events into what is known of each step."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...spec.steps import Step
from .ports import Ended, Event, StepId


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def action_of(step: Step) -> str:
    """Tells one call of a tool from another, whatever becomes of the step's probes."""
    return short_hash(json.dumps(step.model_dump(include={"tool", "args"}), sort_keys=True))


@dataclass(slots=True)
class Past:
    attempts: int = 0
    action: str | None = None  # of the last attempt; the oldest journals do not say
    handle: Any = None  # of the last attempt
    earlier: Any = None  # the last handle before that attempt
    ended: Ended | None = None
    done: bool = False

    @property
    def in_flight(self) -> bool:
        """It was started, and nobody saw it end: its job may be running still."""
        return self.attempts > 0 and self.ended is None

    @property
    def has_left_a_mark(self) -> bool:
        return self.done or self.in_flight or bool(self.ended and self.ended.trace != "nothing")

    def take(self, event: Event) -> None:
        match event.kind:
            case "started":
                self.attempts += 1
                self.earlier = self.earlier if self.handle is None else self.handle
                if self.action not in (None, event.data):  # the step has been corrected
                    self.earlier = None
                self.action, self.handle, self.ended, self.done = event.data, None, None, False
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
