"""Whole lifecycle traces. Commands name positions in the live state, so a trace is a recipe."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random

from hypothesis import strategies as st

from ..spec.commands import DEFAULT_SETTINGS, Command
from ..spec.lifecycle import LIVE, Capability, PlanStatus
from ..spec.replies import Plan, State
from . import moves, values
from .moves import Move
from .turn import Stock, Turn

# How likely each move is in each situation, before a recipe's swarm scales it.
_WEIGHTS: dict[Move, tuple[int, ...]] = {
    # columns: in review, executing, integrating, evaluating, stalled, ended
    moves.approve: (120, 1, 1, 1, 1, 3),
    moves.reject_or_fail_dispatch: (6, 1, 1, 1, 1, 3),
    moves.finish_item: (2, 100, 0, 0, 12, 3),
    moves.kill_item: (1, 20, 0, 0, 4, 2),
    moves.stir_item: (1, 20, 16, 16, 16, 4),
    moves.finish_assembly: (0, 8, 70, 8, 3, 12),
    moves.fail_assembly: (0, 4, 14, 4, 2, 3),
    moves.stir_assembly: (0, 4, 14, 3, 2, 3),
    moves.pass_verdict: (0, 8, 8, 12, 4, 20),
    moves.fail_verdict: (0, 6, 6, 24, 3, 6),
    moves.malformed_verdict: (0, 2, 2, 14, 1, 2),
    moves.judge_error: (0, 3, 3, 22, 2, 4),
    moves.lose_report: (0, 1, 1, 8, 1, 1),
    moves.lose_completion: (0, 1, 1, 8, 1, 1),
    moves.planner_plans: (0, 6, 6, 6, 24, 24),
    moves.planner_errs: (0, 6, 6, 6, 40, 4),
    moves.grant: (0, 6, 6, 6, 50, 20),
    moves.deny: (0, 4, 4, 4, 8, 20),
    moves.replan: (4, 2, 2, 2, 6, 3),
    moves.replan_invalid: (2, 1, 1, 1, 1, 1),
    moves.force_completed: (2, 1, 2, 2, 2, 3),
    moves.force_failed: (2, 1, 1, 1, 1, 3),
    moves.cancel: (2, 1, 1, 1, 1, 4),
    moves.submit: (4, 3, 2, 2, 3, 3),
    moves.submit_invalid: (2, 1, 1, 0, 0, 1),
    moves.recompute: (3, 3, 4, 4, 4, 4),
    moves.restart: (3, 4, 6, 8, 8, 3),
    moves.wire: (1, 1, 6, 5, 3, 1),
    moves.change_settings: (2, 3, 2, 2, 6, 2),
    moves.reset: (0, 1, 1, 1, 0, 20),
}
_NEEDS: dict[Move, Capability] = {
    moves.lose_report: Capability.STORAGE_FAULTS,
    moves.lose_completion: Capability.STORAGE_FAULTS,
    moves.restart: Capability.RESTART,
    moves.wire: Capability.DEGRADED,
    moves.change_settings: Capability.SETTINGS,
}
# A swarm leaves some moves out and favours others, but without these no walk gets anywhere.
_ALWAYS = (moves.approve, moves.finish_item, moves.finish_assembly, moves.reset)
_SCALES = (1, 1, 1, 1, 0, 0, 2, 4)

_STAGES = {
    PlanStatus.PENDING_REVIEW: 0,
    PlanStatus.EXECUTING: 1,
    PlanStatus.INTEGRATING: 2,
    PlanStatus.EVALUATING: 3,
}
_STALLED, _ENDED = 4, 5
_MOST_ROWS = 60  # every reply holds the whole state, so long histories are dear
_LUCK_BITS = 192
_TRIES = 12


@dataclass(frozen=True)
class Recipe:
    """A trace of `length` commands, made one at a time against an engine's live state."""

    stock: Stock
    swarm: Mapping[str, int]  # by the name of each move, how strongly it is favoured
    dawdles: bool  # works on while requests and decisions wait, so that their reasons lapse
    seed: int
    length: int

    def next_command(self, state: State, position: int) -> Command:
        """The command at `position`, from 0, given the last reply's state. The first is `reset`.

        This is pure, and gives only commands that the contract allows in that state.
        """
        turn = Turn(self.stock, state, position, self._luck[position])
        if position == 0:
            return moves.reset(turn)
        names = [name for name in state if name in self.stock.criteria and state[name].plans]
        if not names:
            return moves.submit(turn) or moves.reset(turn)
        busy = [name for name in names if state[name].plans[-1].status in LIVE]
        turn.name = turn.pick(busy if busy and turn.roll(5) else names)
        initiative = state[turn.name]
        if len(initiative.ledger) > _MOST_ROWS:
            return moves.reset(turn)
        plans = initiative.plans
        turn.index = len(plans) - 1 if turn.roll(8) else turn.roll(len(plans))
        bag = self._bags[_situation(plans[turn.index], self.dawdles)]
        for _ in range(_TRIES):
            move = turn.pick(bag)
            if move is moves.reset and busy and plans[turn.index].status not in LIVE:
                continue
            if command := move(turn):
                return command
        return moves.recompute(turn)

    @cached_property
    def _luck(self) -> list[int]:
        random = Random(self.seed)
        return [random.getrandbits(_LUCK_BITS) for _ in range(self.length)]

    @cached_property
    def _bags(self) -> list[list[Move]]:
        """For each situation, every move as often as its weight says."""
        bags: list[list[Move]] = [[] for _ in range(_ENDED + 1)]
        for move, weights in _WEIGHTS.items():
            for bag, weight in zip(bags, weights, strict=True):
                bag += [move] * (weight * self.swarm.get(move.__name__, 0))
        return bags


def _situation(plan: Plan, dawdles: bool) -> int:
    if plan.status not in LIVE:
        return _ENDED
    asked = (plan.requests and plan.requests[-1].open) or (
        plan.decisions and plan.decisions[-1].open
    )
    return _STALLED if asked and not dawdles else _STAGES[plan.status]


@st.composite
def traces(
    draw: st.DrawFn, *, capabilities: Iterable[str] = tuple(Capability), length: int = 250
) -> Recipe:
    """Recipes for traces that ask nothing of an engine beyond `capabilities`."""
    has = frozenset(capabilities) | {Capability.LIFECYCLE}
    settings = [dict(DEFAULT_SETTINGS)]
    if Capability.SETTINGS in has:
        settings = [draw(_settings) for _ in range(3)]
        settings = [each | {"max_attempts": settings[0]["max_attempts"]} for each in settings]
    criteria = {name: draw(_criteria) for name in "abcd"}
    decisions = Capability.DECISION_ITEMS in has
    plans = [draw(values.items(decisions=decisions, max_size=size)) for size in (1, 2, 4)]
    swarm = {
        move.__name__: 1 if move in _ALWAYS else draw(_scales)
        for move in _WEIGHTS
        if _NEEDS.get(move, Capability.LIFECYCLE) in has
    }
    stock = Stock(has, settings, criteria, plans)
    return Recipe(stock, swarm, draw(st.booleans()), draw(_seeds), length)


_settings = values.settings()
_criteria = st.sampled_from([1, 2, 3, 1, 2, 3, 5, 0]).flatmap(
    lambda size: values.criteria(min_size=size, max_size=size)
)
_scales = st.sampled_from(_SCALES)
_seeds = st.integers(0, 2**32 - 1)
