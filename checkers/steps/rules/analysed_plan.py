"""What every rule is given, and how a rule is registered."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from ....core.registry import Registry
from ....sql.catalog import Name
from ..analysis import analyse_plan
from ..existence import Existence
from ..formats.outline import Outline
from ..graph import Doubt, Graph, PlanFault
from ..ordering import unordered_pairs
from ..world import World


class AnalysedPlan:
    """One plan, with all that is worked out once for several rules."""

    def __init__(
        self,
        outline: Outline,
        world: World | None,
        tools: Collection[str] | None = None,
        protected: Sequence[str] = (),
    ) -> None:
        self.outline, self.tools, self.protected = outline, tools, protected
        self.world = world = world or World.unknown()
        self.graph = graph = Graph(outline)
        self.steps = steps = analyse_plan(outline.plan, graph, world) if outline.plan else []
        self.existence = existence = Existence(steps, graph, world)
        self.pairs = [*unordered_pairs(steps, graph.parents, graph.ancestors, existence.explained)]

    @cached_property
    def first_users(self) -> dict[Name, int]:
        """The place of the first step to touch each thing."""
        return {use.name: each.at for each in self.steps[::-1] for use in each.footprint.accesses}


# For each occasion: a fault or a doubt; or True, a witness; or False if it was none after all.
Rulings = Iterator[PlanFault | Doubt | bool]
on_step_plan = Registry[Callable[[AnalysedPlan], Rulings]]()
