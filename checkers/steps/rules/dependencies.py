"""Rules that need only the graph of tasks."""

from ....spec.errors import did_you_mean
from ..graph import MOST_HINTED, PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan


@on_step_plan("duplicate-step")
def duplicate_step(plan: AnalysedPlan) -> Rulings:
    graph, said = plan.graph, set()
    for at, task in enumerate(graph.tasks):
        if graph.places[task.id] == at or task.id in said:
            yield graph.counts[task.id] == 1
            continue
        said.add(task.id)
        count, noun = graph.counts[task.id], task.group or graph.noun
        message = f"{count} {noun}s have the id {task.id}, so waiting on it is ambiguous"
        yield PlanFault(at, (), message, f"give each {noun} its own id", about=str(count))


@on_step_plan("unknown-dependency")
def unknown_dependency(plan: AnalysedPlan) -> Rulings:
    graph = plan.graph
    for at, task, wanted in graph.edges():
        if wanted in graph.places:
            yield True
            continue
        hinted = isinstance(wanted, str) and len(graph.tasks) <= MOST_HINTED
        near = did_you_mean(str(wanted), map(str, graph.places)) if hinted else ""
        noun = task.group or graph.noun
        message = f"{graph.name(at)} waits on {noun} {wanted}, which does not exist"
        repair = f"add that {noun} or remove the dependency{near}"
        yield PlanFault(at, (task.waits_key,), message, repair, about=str(wanted))
    for at, task in enumerate(graph.tasks):
        for link in task.dangling:
            message = f"{graph.name(at)} {link}, which does not exist"
            yield PlanFault(at, (), message, "add it or remove the link", about=link)


@on_step_plan("forward-dependency")
def forward_dependency(plan: AnalysedPlan) -> Rulings:
    graph = plan.graph
    for at, task, wanted in graph.edges() if graph.order_matters else ():
        if wanted not in graph.places or graph.ranks[graph.places[wanted]] < graph.ranks[at]:
            yield wanted in graph.places
            continue
        whom = "itself" if wanted == task.id else f"the later step {wanted}"
        message = f"step {task.id} waits on {whom}, so a run in order stalls there"
        repair = "remove the dependency" + ("" if wanted == task.id else ", or swap them")
        yield PlanFault(at, (task.waits_key,), message, repair, about=str(wanted))


@on_step_plan("dependency-cycle")
def dependency_cycle(plan: AnalysedPlan) -> Rulings:
    graph = plan.graph
    for first, *others in graph.groups:
        if not others and (graph.order_matters or first not in graph.parents[first]):
            yield bool(graph.parents[first])
            continue
        ring = " -> ".join(str(graph.tasks[at].id) for at in graph.ring(first, {first, *others}))
        message = f"{graph.noun}s wait on each other, so none of them can start: {ring}"
        members = " ".join(sorted(str(graph.tasks[at].id) for at in (first, *others)))
        key = (graph.tasks[first].waits_key,)
        yield PlanFault(first, key, message, "remove one of these dependencies", about=members)
