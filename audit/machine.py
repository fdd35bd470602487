"""The states and edges that a plan or a project is held to, and how its rows spell them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..machine.records import EDGES, Edge
from ..spec.lifecycle import LIVE, PROJECT_TERMINAL, PlanStatus, ProjectStatus

STAGES: Mapping[str, tuple[str, ...]] = {
    "plan": tuple(each.value for each in PlanStatus),
    "project": tuple(each.value for each in ProjectStatus),
}
_TERMINAL = {"plan": frozenset(PlanStatus) - LIVE, "project": PROJECT_TERMINAL}


def folded(word: str) -> str:
    """What pending_review, Pending Review and PendingReview have in common."""
    return re.sub(r"(?<=[^\W_])[\s_-]+", "", word.strip().upper())


@dataclass(frozen=True)
class OwnTable:
    """A team's own transition table, by the names of its states."""

    origin: str  # where it is from
    spellings: Mapping[str, str]  # a state's name, by each way in which it may be stored
    edges: frozenset[Edge]
    terminal: frozenset[str]
    done: str | None = None
    done_from: tuple[str, ...] | None = None


@dataclass(eq=False)
class Machine:
    """A *state* is what a row says. Its *stage* is the nearest status of the lifecycle."""

    kind: str
    statuses: Mapping[str, str] = field(default_factory=dict)
    own: OwnTable | None = None

    def __post_init__(self) -> None:
        own = self.own
        words = [*self.statuses, *STAGES[self.kind]]
        self._states = {folded(word): word.strip().upper() for word in words}
        self._states |= {folded(word): name for word, name in own.spellings.items()} if own else {}
        self._stages = {self.state(stage): stage for stage in STAGES[self.kind]}
        if own and own.done:
            self._stages[own.done] = "COMPLETED"
        self._stages |= {self.state(word): str(stage) for word, stage in self.statuses.items()}
        self.edges = own.edges if own else EDGES[self.kind]
        self.terminal: frozenset[str] = own.terminal if own else _TERMINAL[self.kind]
        self.way_in = self._way_in(own) if own else ("EVALUATING",)
        for state in self.way_in:
            self._stages.setdefault(state, "EVALUATING")

    def _way_in(self, own: OwnTable) -> tuple[str, ...]:
        def named(stage: str) -> Iterable[str]:
            return (name for name in set(own.spellings.values()) if self.stage(name) == stage)

        done = set(named("COMPLETED"))
        listed = {origin for origin, to in own.edges if origin and to in done} - done
        return own.done_from or tuple(sorted(named("EVALUATING")) or sorted(listed))

    def state(self, word: str) -> str:
        return self._states.get(folded(word)) or word.strip().upper()

    def stage(self, state: str) -> str:
        return self._stages.get(state, state)

    def listed(self, state: str) -> str:
        """The name under which the table lists a state."""
        return state if self.own else self.stage(state)

    def knows(self, state: str) -> bool:
        return state in (self.own.spellings.values() if self.own else self._stages)
