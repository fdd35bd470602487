"""What the commands so far amount to: the facts that an engine's state does not show."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from ...spec.commands import Command, Json
from ...spec.replies import State


class Round(Struct, frozen=True):
    """Where the round's own assemblies and judgements begin in the plan's lists."""

    first_assembly: int
    first_judgement: int
    outcome: Literal["met", "unmet"] | None = None  # of the report that counts


class PlanFacts(Struct, frozen=True):
    round: Round | None = None  # None unless the plan is in the tail
    planner_errors: int = 0


@dataclass(slots=True)
class Episode:
    capabilities: frozenset[str]
    state: State = field(default_factory=dict)
    settings: Json = field(default_factory=dict)
    wired: frozenset[str] = frozenset()
    profiles: frozenset[str] = frozenset()
    planner_away: bool = False
    criteria: dict[str, list[str]] = field(default_factory=dict)  # of every name submitted
    items: dict[tuple[str, int], list[Json]] = field(default_factory=dict)  # as they were sent
    facts: dict[tuple[str, int], PlanFacts] = field(default_factory=dict)

    def note(self, command: Command) -> None:
        """Take in what a command changes whatever the engine replies."""
        match command["op"]:
            case "reset":
                self.state, self.criteria, self.items, self.facts = {}, {}, {}, {}
                self.settings, self.wired = command["settings"], frozenset(command["wired"])
                self.profiles, self.planner_away = frozenset(command.get("profiles", ())), False
            case "set":
                self.settings = command["settings"]
            case "wire":
                self.wired |= {command["collaborator"]}
            case "submit":
                self.criteria[command["initiative"]] = command["criteria"]
