"""An exploration as a report."""

import json
import linecache
import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec import to_builtins

from ...conformance.explore.explorer import Found
from ...conformance.explore.records import Point, Site
from ...conformance.explore.verdict import ExploreReporter, outline
from ...core.diagram import Arrow, Diagram, DiagramNode
from ...core.finding import Finding, Report
from ...core.words import counted
from .edges import as_transitions
from .schedule import as_columns, as_sequence, raced_reads, rows_of

_COMPARE_AND_SWAP = (
    "make the write test the status that it expects, in the same statement or under a lock"
    " (UPDATE ... WHERE status = ...; WATCH or a script in Redis), and stop if nothing matched"
)
_REPAIRS = {
    "terminal-has-exit": f"{_COMPARE_AND_SWAP}. If the action may do this, list it in `reopens`",
    "forbidden-edge": _COMPARE_AND_SWAP,
    "single-predecessor": _COMPARE_AND_SWAP,
    "no-exit": "give the claim a lease, written with it, and have a sweeper take back expired ones."
    " If there is a sweeper, make it an auto action that first ages the leases; if a person ends"
    " this status, list it in `resting`",
    "done-without-work": "store done after the work, and only on the path where it succeeded",
    "effect-repeated": "claim the job in one atomic write, and give the effect an idempotency key",
    "never-returns": "end the wait at every terminal status, or give it a timeout",
    "action-raised": "handle the lost race; if this is how it says no, list it in `refuses`",
}


@dataclass(frozen=True, slots=True)
class ExploreResult:
    harness: str
    executions: int
    databases: list[str]
    bounds: str
    outside_calls: int
    edges: list[dict[str, int | str | None]]


def as_report(
    verdict: ExploreReporter,
    harness: str,
    root: Path,
    *,
    unchecked: list[str],
    bounds: str,
    traces: dict[int, Path],
) -> Report[ExploreResult]:
    """`traces` has each finding's saved file, by the finding's position."""
    tally, machine = verdict.tally, verdict.terms.machine
    findings = [
        _finding(found, verdict, root, traces.get(index))
        for index, found in enumerate(verdict.standing())
    ]
    faulty = tally.faulty_edges
    lawful = {edge: times for edge, times in tally.edges.items() if edge not in faulty}
    details = []
    if lawful and machine.edges is None:
        details = ["The edges that were seen, less those at fault:"]
        if verdict.terms.configured is None and verdict.reached_done():
            terminal = sorted(machine.ends() & {target for _, target in lawful})
            details += [f"[tool.plangate.machines.{machine.name}]"]
            details += [f"done = {json.dumps(machine.done)}", f"terminal = {json.dumps(terminal)}"]
        details += as_transitions(machine.name, lawful)
    if tally.outside_calls:
        calls = counted(tally.outside_calls, "storage call")
        details.append(f"Not scheduled: {calls}, from no action or through no point.")
    states = dict.fromkeys(state for edge in tally.edges for state in edge if state is not None)
    diagram = Diagram(
        [
            DiagramNode(state, state, shape="end" if state in machine.ends() else "box")
            for state in states
        ],
        [
            Arrow(a, b, faulty.get((a, b), "seen"), "faulty" if (a, b) in faulty else "solid")
            for a, b in tally.edges
            if a is not None
        ],
    )
    edges = [{"from": a, "to": b, "seen": times} for (a, b), times in tally.edges.items()]
    return Report(
        summary=f"{verdict.summary()} ({bounds})",
        findings=findings,
        rules=verdict.rules(),
        unchecked=unchecked,
        details=details,
        diagrams={f"{harness}: the edges that were seen": diagram} if states else {},
        result=ExploreResult(
            harness, tally.executions, sorted(tally.stores), bounds, tally.outside_calls, edges
        ),
        root=root,
    )


def _finding(found: Found, verdict: ExploreReporter, root: Path, trace: Path | None) -> Finding:
    violation, site = found.violation, found.violation.site
    rows = rows_of(found, verdict.terms, lambda it: f"{_short(it.path, root)}:{it.line}")
    edges = sorted(
        f"{a or '(none)'} -> {b}" for a, b in found.edges or filter(None, [violation.edge])
    )
    notes = {"schedule": outline(found.schedule)}
    if len(edges) > 1:
        notes["edges of this line"] = ", ".join(edges)
    if note := next(_races_in_harness(found, verdict, root), None):
        notes["note"] = note
    notes["repair"] = _REPAIRS[violation.rule]
    if trace is not None:
        notes["replay"] = f"plangate replay {shlex.quote(os.path.relpath(trace))}"
    return Finding(
        rule=violation.rule,
        message=violation.message,
        path=_relative(site.path, root),
        line=site.line,
        source=linecache.getline(site.path, site.line).strip() or None,
        trace=[to_builtins(step) for step in found.schedule] or [{"action": "(quiet rounds)"}],
        story=as_columns(rows),
        figure=as_sequence(rows, violation.message) if rows else None,
        notes=notes,
        edge=violation.edge,
        identity=f"{site.function}: {', '.join(edges) or violation.message.partition(':')[0]}",
    )


def _races_in_harness(found: Found, verdict: ExploreReporter, root: Path) -> Iterator[str]:
    harness: Site = verdict.terms.description.site
    events = found.execution.events
    for read in raced_reads(events):
        # Or through a getter of the system's, in a statement of the harness that stores nothing.
        is_lone_read = not any(
            isinstance(each, Point) and each.stored
            for each in events
            if each.actor == read.actor and getattr(each, "harness_line", 0) == read.harness_line
        )
        if read.harness_line and (read.site.path == harness.path or is_lone_read):
            place = f"{_short(harness.path, root)}:{read.harness_line}"
            yield f"the raced read was made by the harness, at {place}; does your system?"


def _relative(path: str, root: Path) -> str:
    file, folder = Path(path), root.resolve()
    return str(file.relative_to(folder)) if file.is_relative_to(folder) else path


def _short(path: str, root: Path) -> str:
    shown = _relative(path, root).rpartition("-packages/")[2]
    return "/".join(Path(shown).parts[-2:]) if os.path.isabs(shown) else shown
