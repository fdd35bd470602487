"""The rule about what a task file calls done."""

from ..graph import Doubt, PlanFault
from .analysed_plan import AnalysedPlan, Rulings, on_step_plan


@on_step_plan("done-too-early")
def done_too_early(plan: AnalysedPlan) -> Rulings:
    graph = plan.graph
    for at, task in enumerate(graph.tasks):
        if task.state not in ("done", "unclear"):
            continue
        # An id that several tasks have could mean a finished one, and is a finding already.
        waited = [graph.places[id_] for id_ in task.waits_on if graph.counts[id_] == 1]
        awaited = dict.fromkeys(waited, "which it waits on")
        for place, link in (awaited | dict.fromkeys(graph.parts[at], "a part of it")).items():
            other, name = graph.tasks[place], graph.name(place)
            if other.state in ("done", "excused"):
                yield True
            elif "unclear" in (task.state, other.state):
                unclear = at if task.state == "unclear" else place
                status = graph.tasks[unclear].status
                message = f"cannot tell whether the status {status!r} means done"
                yield Doubt(unclear, ("status",), message)
            else:
                status = "" if other.status in ("", "open") else f" ({other.status})"
                message = f"{graph.name(at)} is done while {name}, {link}, is open{status}"
                repair = f"finish or cancel {name}, or reopen {graph.name(at)}"
                yield PlanFault(at, (), message, repair, about=f"before {name}")
