"""What lint learnt of a machine, as the JSON report gives it."""

from .edge_rules import reachable, starts
from .machine import Machine, flow_of, writer_of
from .writes.worklist import Write


def facts_of(machine: Machine) -> dict[str, object]:
    expected, tables = machine.expected, machine.tables
    return {
        "states": list(machine.states.by_name) if machine.states else [],
        "done": expected.done if expected else None,
        "initial": [*starts(tables[-1], expected)] if tables and expected else [],
        "edges": _edges(machine),
        "writes": [_write(*each) for each in machine.writes],
    }


def _edges(machine: Machine) -> list[dict[str, object]]:
    if machine.expected is None:
        return []
    edges: dict[tuple[str, str], dict[str, object]] = {}
    for table in machine.tables:
        reached = reachable(table, machine.expected)
        for (source, target), at in table.edges.items():
            edges[source, target] = {"from": source, "to": target, "reachable": source in reached}
            edges[source, target] |= {"path": at.module.path, "line": at.line} if at else {}
    return [edges[key] for key in sorted(edges)]


def _write(write: Write, is_licensed: bool) -> dict[str, object]:
    module, stored = write.site.module, flow_of(write)[-1]
    start, end = map(module.line_at, module.statement_at(write.site.offset))
    return {
        "path": module.path,
        "line": start,
        "end_line": end,
        "writer": writer_of(write.site),
        "licensed": is_licensed,
        "certain": write.is_certain,
        "stored_at": {"path": stored.path, "line": stored.line},
    }
