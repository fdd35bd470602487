"""The states of a plan or a project, and which status of the lifecycle each is nearest to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...machine.builtin import LIFECYCLE
from ...machine.history import Occasion, check_history
from ...machine.model import Machine, Transition, folded
from .states import StateNames


class StageMap(StateNames):
    """A *state* is what a row says. Its *stage* is the nearest status of the lifecycle."""

    def __init__(self, kind: str, statuses: Mapping[str, str], own: Machine | None) -> None:
        super().__init__(kind, own)
        self.machine = machine = own or LIFECYCLE[kind]
        self.usual_order = stages = LIFECYCLE[kind].states
        self._states = {folded(word): word.strip().upper() for word in (*statuses, *stages)}
        self._stages = {self.state(stage): stage for stage in stages}
        self._stages[machine.done] = "COMPLETED"
        self._stages |= {self.state(word): str(stage) for word, stage in statuses.items()}
        way_in = machine.done_from or self._way_in()
        for state in way_in:
            self._stages.setdefault(state, "EVALUATING")
        self.machine = replace(machine, done_from=way_in, terminal=machine.ends())
        self._no_completion = replace(self.machine, done_from=None)

    def _way_in(self) -> frozenset[str]:
        judging = (state for state in self.machine.states if self.stage(state) == "EVALUATING")
        listed = (edge[0] for edge in self.machine.edges or () if self.completes(*edge))
        return frozenset(judging) or frozenset(listed)

    def state(self, word: str) -> str:
        word = word.strip()
        return self._own_state(word) or self._states.get(folded(word)) or word.upper()

    def stage(self, state: str) -> str:
        return self._stages.get(state, state)

    def listed(self, state: str) -> str:
        return state if self.own else self.stage(state)

    def is_done(self, state: str) -> bool:
        return self.stage(state) == "COMPLETED"

    def _check(self, source: str, target: str) -> Iterator[Occasion]:
        """A machine has one done state, though several may have that stage."""
        change, machine = Transition(self.listed(source) or None, self.listed(target)), self.machine
        if not self.completes(source, target):
            machine = self._no_completion
        elif change.target != machine.done and self.knows(target):
            machine = replace(machine, done=change.target)
        return check_history(machine, [change])
