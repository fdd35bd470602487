"""The configured machines as a diagram, with their faults marked."""

from typing import Literal

from ...core.diagram import Arrow, Diagram, DiagramNode
from ...machine.table import starts
from ...spec.errors import CannotCheck, did_you_mean
from .job import LintJob, open_project
from .machine import SourceMachine, whole_machine
from .reading.limits import with_deep_stack

Shape = Literal["box", "start", "end"]
Style = Literal["faulty", "solid", "dotted"]


def draw_machines(job: LintJob, only: str | None = None) -> Diagram:
    configured = job.options.machines
    if only is not None and only not in configured:
        raise CannotCheck(f"there is no machine {only!r}{did_you_mean(only, configured)}")
    chosen = [
        name for name, each in configured.items() if each.transitions and only in (None, name)
    ]
    if not chosen:
        hint = "" if configured else "; `plangate init` writes a configuration"
        raise CannotCheck(f"there is no machine with `transitions` to draw{hint}")
    references = open_project(job)
    parts = with_deep_stack(lambda: [diagram_of(whole_machine(job, references, n)) for n in chosen])
    return Diagram(
        [n for part in parts for n in part.nodes], [e for part in parts for e in part.edges]
    )


def diagram_of(machine: SourceMachine) -> Diagram:
    model = machine.model
    broken: dict[tuple[str, str | None], list[str]] = {}
    for rule, judged in machine.judged.items():
        for each in (each for each in judged if each.fault):
            broken.setdefault((each.state, each.target), []).append(rule)
    first, ends = starts(model), model.ends()

    def node(state: str) -> DiagramNode:
        shape: Shape = "start" if state in first else "end" if state in ends else "box"
        rules = broken.get((state, None), ())
        return DiagramNode(f"{model.name} {state}", state, model.name, shape, rules)
        return DiagramNode(
            f"{model.name} {state}", state, model.name, shape, broken.get((state, None), ())
        )

    def edge(source: str, target: str) -> Arrow:
        is_certain = all((source, target) in (each.edges or ()) for each in machine.variants)
        rules = ", ".join(broken.get((source, target), ()))
        style: Style = "faulty" if rules else "solid" if is_certain else "dotted"
        return Arrow(f"{model.name} {source}", f"{model.name} {target}", rules, style)

    return Diagram(list(map(node, model.states)), [edge(*e) for e in sorted(model.edges or ())])
