"""An audit's summary, and the edges that its logs hold."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ...audit.result import AuditResult, LogCounts
from ...core.finding import Report
from ...core.words import counted
from ...machine.builtin import PLAN
from ..audit_machines import likely_done
from .edges import as_transitions

_WAY_TO_DONE = PLAN.states[: PLAN.states.index(PLAN.done) + 1]

Seen = dict[tuple[str | None, str], int]


def with_summary(report: Report[AuditResult]) -> Report[AuditResult]:
    if (result := report.result) is None:
        return report
    parts = list(_lifecycle(result)) if any(e.is_ledger for e in result.histories.values()) else []
    tables: list[str] = []
    for name, log in result.histories.items():
        edges = sorted((e for e in result.edges if e.machine == name), key=lambda e: -e.count)
        seen: Seen = {(edge.source, edge.target): edge.count for edge in edges}
        if not log.is_ledger:
            parts += _log(name, log, seen)
        if seen and (log.machine or not log.is_ledger):
            tables += ["", *_table(name, log, seen)]
    if result.since:
        parts.append(f"since {result.since}, leaving out {result.left_out:,} older")
    listed = Counter(finding.rule for finding in report.findings)
    for rule, number in (Counter(result.findings_by_rule) - listed).items():
        parts.append(f"{counted(number, f'more {rule} finding')}")
    return replace(report, summary="; ".join(parts), details=tables[1:])


def _lifecycle(result: AuditResult) -> Iterator[str]:
    nouns = {name.replace("_", " ").removesuffix("s"): n for name, n in result.counts.items()}
    yield ", ".join(counted(number, noun) for noun, number in nouns.items())
    yield "plans that reached " + ", ".join(f"{e} {result.reached[e]:,}" for e in _WAY_TO_DONE)
    if tied := result.plans_with_equal_times:
        yield f"{counted(tied, 'plan')} with equal times, taken in the innocent order"
    if late := result.plans_with_late_reports:
        yield f"{counted(late, 'plan')} with a report taken as an ended round's"
    if result.first_round == 0:
        yield "rounds counted from 0"
    if result.counts["projects"] and not result.projects_table:
        yield "projects' current statuses not checked, as no table holds them"
    for kind, number in result.passed_over.items():
        yield f"{counted(number, f'{kind} row')} passed over"
    for kind, log in result.histories.items():
        if log.is_ledger and log.machine:
            yield f"{kind}s held to your machine {log.machine}"


def _log(name: str, log: LogCounts, seen: Seen) -> Iterator[str]:
    hops = sum(count for (source, _), count in seen.items() if source)
    counts = [counted(log.entities, "id"), counted(log.rows, "row"), counted(hops, "hop")]
    if log.done_state:
        born = seen.get((None, log.done_state))
        counts.append(f"{log.done:,} {log.done_state}" + (f" ({born:,} began so)" if born else ""))
    yield f"{name}: {', '.join(counts)}"
    if log.equal_times:
        ids = ", ".join(log.reordered_ids)
        moved = f", and {log.reordered:,} ({ids}) read in a more lawful order than the stored one"
        told = f"{log.equal_times:,} with equal times{moved if log.reordered else ''}"
        yield f"{told}, which `seq` would settle"


def _table(name: str, log: LogCounts, seen: Seen) -> list[str]:
    """Pasted as it stands, it makes every edge that was seen lawful."""
    header, *rows = as_transitions(log.machine or name, seen)
    first = {target: count for (source, target), count in seen.items() if source is None}
    entered = {target for source, target in seen if source}
    keys = []
    if not log.done_state:
        states = [target for _, target in seen]
        left = {source for source, _ in seen}
        done = likely_done(states) or next((each for each in states if each not in left), states[0])
        keys.append(f"done = {json.dumps(done, ensure_ascii=False)}  # a guess")
    if entered.intersection(list(first)[1:]):  # the table alone would not tell that these begin
        counts = "; ".join(f"{count:,}" for count in first.values())
        keys.append(f"initial = {json.dumps(list(first), ensure_ascii=False)}  # seen {counts}")
    if not keys:
        return [header, *rows]
    machine = header.removesuffix(".transitions]") + "]"
    if log.done_state:  # the machine's own table is there already
        return [f"# in {machine}: {keys[0]}", header, *rows]
    return [machine, *keys, header, *rows]
