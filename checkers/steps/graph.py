"""Which task waits on which."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .documents import Pointer
from .formats.outline import Outline, PlanTask

MOST_HINTED = 200  # looking for a near name costs a pass over all names


@dataclass(frozen=True, slots=True)
class PlanFault:
    """A finding before it is given its file and line."""

    at: int | None  # the task's place in the graph's order
    key: Pointer  # within the task
    message: str
    repair: str
    edge_from: int | None = None  # the place of a task that this one should wait on
    proven: bool = False  # whether data flow proves that edge
    about: str = ""  # what tells it from the task's other faults under the same rule


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a rule could not be judged."""

    at: int | None
    key: Pointer
    message: str


class Graph:
    """Tasks in the order in which they are meant to run: as numbered, but each after its parents.

    A task is known by its place in that order. A set of tasks is an int with a bit for each, which
    keeps the ancestors of 5,000 steps in 2 MB.
    """

    def __init__(self, outline: Outline) -> None:
        written, self.noun = list(outline.tasks), outline.noun
        self.numbered = all(isinstance(task.id, int) for task in written) and bool(outline.plan)
        self.order_matters = self.numbered or "forward-dependency" in outline.rules
        if self.numbered:
            written.sort(key=lambda task: task.id)
        by_id: dict[int | str, list[int]] = {}
        for rank, task in enumerate(written):
            by_id.setdefault(task.id, []).append(rank)
        parents = [[p for id_ in t.waits_on for p in by_id.get(id_, ())[:8]] for t in written]
        rank_at = {task.pointer: rank for rank, task in enumerate(written)}
        parts: list[list[int]] = [[] for _ in written]
        for rank, task in enumerate(written):
            for whole in map(rank_at.__getitem__, task.part_of):
                parts[whole].append(rank)
                if outline.waits_on_parts:
                    parents[whole].append(rank)
        groups = _in_running_order(parents)
        self.ranks = [rank for group in groups for rank in group]  # by place
        place_of = {rank: place for place, rank in enumerate(self.ranks)}
        self.tasks = [written[rank] for rank in self.ranks]
        self.parents = [[place_of[parent] for parent in parents[rank]] for rank in self.ranks]
        self.parts = [[place_of[part] for part in parts[rank]] for rank in self.ranks]
        self.counts = Counter(task.id for task in written)
        self.groups = [[place_of[rank] for rank in group] for group in groups]
        self.places = {id_: place_of[ranks[0]] for id_, ranks in by_id.items()}
        self.ancestors = [0] * len(written)
        for group in self.groups:
            mask = 0
            for place in group:
                for parent in self.parents[place]:
                    mask |= self.ancestors[parent] | 1 << parent
            for place in group:
                self.ancestors[place] = mask

    def waits(self, place: int, on: int) -> bool:
        return bool(self.ancestors[place] >> on & 1)

    def edges(self) -> Iterator[tuple[int, PlanTask, int | str]]:
        """Each task's place, the task, and an id that it waits on."""
        for at, task in enumerate(self.tasks):
            yield from ((at, task, wanted) for wanted in dict.fromkeys(task.waits_on))

    def name(self, place: int) -> str:
        task = self.tasks[place]
        return "the plan" if task.group == "plan" else f"{task.group or self.noun} {task.id}"

    def may_wait(self, place: int, on: int) -> bool:
        """Whether that edge could be added as it is, without renumbering or a cycle."""
        in_order = self.ranks[on] < self.ranks[place] or not self.numbered
        return in_order and not self.waits(on, place)

    def add_edge_advice(self, place: int, on: int) -> str:
        return f"add {json.dumps(self.tasks[on].id)} to the depends_on of {self.name(place)}"

    def ring(self, first: int, group: set[int]) -> list[int]:
        """A shortest cycle through `first`, in which each waits on the next."""
        came_from, queue = {first: first}, [first]
        for place in queue:
            for parent in self.parents[place]:
                if parent in group and parent not in came_from:
                    came_from[parent] = place
                    queue.append(parent)
        path = [first, next(p for p in [*queue[1:], first] if first in self.parents[p])]
        while path[-1] != first:
            path.append(came_from[path[-1]])
        return path[::-1]


def _in_running_order(parents: Sequence[Sequence[int]]) -> list[list[int]]:
    """Ranks in groups: the members of a cycle together, and any other alone."""
    if all(parent <= rank for rank, each in enumerate(parents) for parent in each):
        return [[rank] for rank in range(len(parents))]
    import networkx  # a tenth of a second, which plans in order never need

    waits: networkx.DiGraph[int] = networkx.DiGraph(dict(enumerate(parents)))
    condensed = networkx.condensation(waits.reverse(copy=False))
    groups = {node: sorted(condensed.nodes[node]["members"]) for node in condensed}
    order = networkx.lexicographical_topological_sort(condensed, key=lambda node: groups[node][0])
    return [groups[node] for node in order]
