"""Rules that need only the graph of tasks."""

from ....spec.errors import did_you_mean
from ..graph import MOST_HINTED, PlanFault
from .subject import Rulings, Subject, on_step_plan


@on_step_plan("duplicate-step")
def duplicate_step(plan: Subject) -> Rulings:
    for at, task in enumerate(plan.graph.tasks):
        message = f"two steps have the id {task.id}, so waiting on it is ambiguous"
        yield plan.graph.places[task.id] == at or PlanFault(
            at, (), message, "give each step its own id"
        )


@on_step_plan("unknown-dependency")
def unknown_dependency(plan: Subject) -> Rulings:
    graph = plan.graph
    for at, task, wanted in graph.edges():
        if wanted in graph.places:
            yield True
            continue
        hinted = isinstance(wanted, str) and len(graph.tasks) <= MOST_HINTED
        near = did_you_mean(str(wanted), map(str, graph.places)) if hinted else ""
        message = f"step {task.id} waits on step {wanted}, which does not exist"
        yield PlanFault(
            at, (task.waits_key,), message, f"add that step or remove the dependency{near}"
        )


@on_step_plan("forward-dependency")
def forward_dependency(plan: Subject) -> Rulings:
    graph = plan.graph
    for at, task, wanted in graph.edges() if graph.order_matters else ():
        if wanted not in graph.places or graph.ranks[graph.places[wanted]] < graph.ranks[at]:
            yield wanted in graph.places
            continue
        whom = "itself" if wanted == task.id else f"the later step {wanted}"
        message = f"step {task.id} waits on {whom}, so a run in order stalls there"
        repair = "remove the dependency" + ("" if wanted == task.id else ", or swap them")
        yield PlanFault(at, (task.waits_key,), message, repair)


@on_step_plan("dependency-cycle")
def dependency_cycle(plan: Subject) -> Rulings:
    graph = plan.graph
    for first, *others in graph.groups:
        if not others and (graph.order_matters or first not in graph.parents[first]):
            yield bool(graph.parents[first])
            continue
        ring = " -> ".join(str(graph.tasks[at].id) for at in graph.ring(first, {first, *others}))
        message = f"steps wait on each other, so none of them can start: {ring}"
        key = (graph.tasks[first].waits_key,)
        yield PlanFault(first, key, message, "remove one of these dependencies")
