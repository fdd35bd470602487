"""Lifecycle traces with some profiles on: a plain recipe's commands, among the profiles' own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from hypothesis import strategies as st

from ..spec.commands import Command, Json
from ..spec.lifecycle import RUNNING, TASK_FINISHED, Capability
from ..spec.profiles import Profile, Stakes
from ..spec.replies import State
from .moves import Move
from .profile_moves import MOVES
from .profile_values import OBJECTIVE, handed_in, with_profiles
from .recipes import Recipe, traces
from .turn import Turn

_ALIKE = {"w2": "W1", "w3": "w1.", "w4": "../w1"}  # ids that a careless slug would run together
_STAKES = [each.value for each in Stakes]


@dataclass(frozen=True)
class ProfileRecipe(Recipe):
    """The profiles that are on stand among its stock's capabilities."""

    def next_command(self, state: State, position: int) -> Command:
        turn = Turn(self.stock, state, position, self._more_luck[position])
        names = [name for name in state if name in self.stock.criteria and state[name].plans]
        if position and names and self._moves and not turn.roll(2):
            busy = [name for name in names if state[name].plans[-1].status in RUNNING]
            turn.name = turn.pick(busy if busy and turn.roll(8) else names)
            turn.index = len(state[turn.name].plans) - 1
            for _ in range(2):
                if command := turn.pick(self._moves)(turn):
                    return command
        return self._adapted(super().next_command(state, position), turn)

    def _adapted(self, command: Command, turn: Turn) -> Command:
        on = self.stock.capabilities
        if command["op"] == "reset":
            return with_profiles(command, on)
        if command["op"] == "submit" and Profile.JUDGE_SANDBOX in on:
            command = command | {"objective": f"{OBJECTIVE} ({command['initiative']})"}
        if command.get("items"):
            return command | {"items": _shaped(command["items"], turn)}
        if Profile.REVIEW_GATE in on and _can_hand_in(command, turn.state) and turn.roll(8):
            return handed_in(command)
        return command

    @cached_property
    def _moves(self) -> list[Move]:
        return [
            m for name, moves in MOVES.items() if name in self.stock.capabilities for m in moves
        ]

    @cached_property
    def _more_luck(self) -> list[int]:
        random = Random(f"profiles/{self.seed}")
        return [random.getrandbits(128) for _ in range(self.length)]


def _shaped(items: list[Json], turn: Turn) -> list[Json]:
    shaped: list[Json] = []
    for item in map(dict, items):
        if Profile.ASSEMBLY_SHAPE in turn.stock.capabilities and turn.roll(2):
            item["stakes"] = turn.pick(_STAKES)
        if Profile.TREES in turn.stock.capabilities:
            item["id"] = _ALIKE.get(item["id"], item["id"])
            parents = [each["id"] for each in shaped if each["kind"] == "work"]
            if parents and turn.roll(4):
                item["parent"] = turn.pick(parents[-2:])
        shaped.append(item)
    return shaped


def _can_hand_in(command: Command, state: State) -> bool:
    if command["op"] not in ("task", "assembly"):
        return False
    plans = state[command["initiative"]].plans
    if command["plan"] != len(plans) - 1:
        return False
    plan = plans[-1]
    if command["op"] == "task":
        return plan.items[command["item"]].status not in TASK_FINISHED
    return plan.status == "INTEGRATING" and command["assembly"] == len(plan.assemblies) - 1


@st.composite
def profile_traces(
    draw: st.DrawFn, *, capabilities: Iterable[str] = (*Capability, *Profile), length: int = 250
) -> Recipe:
    """Recipes like those of `traces`, each with some of the profiles in `capabilities` on."""
    has = frozenset(capabilities)
    declared = [each for each in Profile if each in has]
    if not declared:
        raise ValueError("name at least one profile among the capabilities")
    on = draw(st.permutations(declared))[: draw(st.integers(1, len(declared)))]
    plain = draw(traces(capabilities=has.difference(declared), length=length))
    stock = replace(plain.stock, capabilities=plain.stock.capabilities.union(on))
    return ProfileRecipe(stock, plain.swarm, plain.dawdles, plain.seed, length)
