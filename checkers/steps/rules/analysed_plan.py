"""What every rule is given, and how a rule is registered."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property, partial

from ....core.registry import Registry
from ..analysis import Analysed, analyse_plan
from ..existence import Existence
from ..formats.outline import Outline
from ..graph import Doubt, Graph, PlanFault
from ..ordering import unordered_pairs
from ..repairs import probe_advice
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
    def advice(self) -> Callable[[Analysed], str]:
        """The probe to offer for a step. Several rules offer the same."""
        last_first = self.steps[::-1]
        first_users = {use.name: each.at for each in last_first for use in each.footprint.accesses}
        return cache(partial(probe_advice, world=self.world, first_users=first_users))


# For each occasion: a fault or a doubt; or True, a witness; or False if it was none after all.
Rulings = Iterator[PlanFault | Doubt | bool]
on_step_plan = Registry[Callable[[AnalysedPlan], Rulings]]()
