"""What lint learnt of a machine, for its JSON report and for other commands."""

from itertools import groupby

from ...core.finding import FlowStep
from ...machine.declared import DeclaredEdge, DeclaredMachine, Place, WriteSite
from ...machine.table import reachable, starts
from .machine import SourceMachine
from .reading.tree import Node, qualified
from .writes.worklist import SourceWrite


def declared(machine: SourceMachine) -> DeclaredMachine:
    return DeclaredMachine(
        states=list(machine.model.states),
        done=machine.model.done,
        initial=starts(machine.model) if machine.variants else [],
        edges=_edges(machine),
        writes=[] if machine.options.writers is None else write_sites(machine),
    )


def write_sites(machine: SourceMachine) -> list[WriteSite]:
    return [_site(machine, write) for write in machine.writes]


def _edges(machine: SourceMachine) -> list[DeclaredEdge]:
    reached = {state for variant in machine.variants for state in reachable(variant)}
    edges = []
    for source, target in sorted(machine.model.edges or ()):
        at = machine.places.get((source, target))
        path, line = (at.module.path, at.line) if at else (None, None)
        edges.append(DeclaredEdge(source, target, source in reached, path, line))
    return edges


def _site(machine: SourceMachine, write: SourceWrite) -> WriteSite:
    module, stored = write.site.module, flow_of(write)[-1]
    start, end = map(module.line_at, module.statement_at(write.site.offset))
    return WriteSite(
        path=module.path,
        line=start,
        end_line=end,
        writer=writer_of(write.site),
        licensed=machine.is_licensed(write),
        certain=write.is_certain,
        stored_at=Place(stored.path, stored.line),
    )


def writer_of(site: Node) -> str:
    """The outermost function round a write, else its class or module."""
    functions = [each for each in site.ancestors() if each.kind == "def"]
    return qualified(functions[-1] if functions else site)


def flow_of(write: SourceWrite) -> list[FlowStep]:
    """One step for each line in a row: the first of all, else the last on its line."""
    steps = [FlowStep(node.module.path, node.line, note) for node, note in write.trail]
    lines = [list(each) for _, each in groupby(steps, key=lambda step: (step.path, step.line))]
    flow = [each[-1] for each in lines]
    if len(lines) > 1 and flow[0].note.startswith("held"):
        return [steps[0], *flow[1:]]
    return flow if flow[0] is steps[0] else [steps[0], *flow]
