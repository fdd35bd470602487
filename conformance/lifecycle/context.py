"""One command as the rules see it: the history, the state before, the command and the reply."""

from collections.abc import Callable
from dataclasses import dataclass

from ...core.registry import Registry
from ...core.results import Result
from ...spec.commands import Command
from ...spec.replies import Initiative, Row, State
from .history import Episode


@dataclass(slots=True)
class StepContext:
    history: Episode  # still holds the state before the command
    command: Command
    op: str
    accepted: bool
    state: State  # after the command
    due: bool | None  # whether it must be accepted; None if either will do
    changed: bool  # whether the state differs from before

    @property
    def took_effect(self) -> bool:
        """An engine that acts on a command and calls it refused has only its reply wrong."""
        if self.due is None:
            return self.accepted
        return self.due and (self.accepted or self.changed)


@dataclass(slots=True)
class InitiativeContext:
    step: StepContext
    name: str
    before: Initiative | None  # None if it is new
    after: Initiative
    op: str | None  # the command's, if it names this initiative
    rows: tuple[Row, ...]  # those that are new


on_step: Registry[Callable[[StepContext], Result]] = Registry()
on_initiative: Registry[Callable[[InitiativeContext], Result]] = Registry()
