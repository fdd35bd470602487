"""Faults and malformed rows as findings, each with its place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..core.finding import Finding
from ..core.rules import rule_named
from .history import Flaw, History
from .judging.rules import Fault
from .ledger import Case, Ledger
from .reading.histories import shortened
from .reading.scan import Row, relations
from .timeline import timeline

MALFORMED = "malformed-row"


def first_of_each_rule(faults: Iterable[Fault]) -> list[Fault]:
    first: dict[str, Fault] = {}
    for fault in faults:
        first.setdefault(fault.rule, fault)
    return sorted(first.values(), key=lambda fault: rule_named(fault.rule).rank)


def row_of(history: History, fault: Fault) -> Row | None:
    if fault.event is None:
        return history.row
    if fault.event < len(history.hops):
        return history.hops[fault.event].row
    return history.reports[fault.event - len(history.hops)].row


def fault_findings(ledger: Ledger, case: Case, faults: Sequence[Fault]) -> Iterator[Finding]:
    history, story = case.history, timeline(case) if faults else []
    for fault in faults:
        name, happened = f"{history.kind} {history.id}", fault.breach.happened
        yield Finding(
            rule=fault.rule,
            message=f"{name} {happened}" if fault.about_subject else f"{name}: {happened}",
            entity=history.id,
            story=story,
            notes={"due": fault.breach.due, **_repair(ledger, history, fault)},
            **_place(ledger, row_of(history, fault)),
        )


def _repair(ledger: Ledger, history: History, fault: Fault) -> dict[str, str]:
    """Some faults are as likely to be in the configuration."""
    machine = ledger.machines[history.kind]
    is_hop = fault.event is not None and fault.event < len(history.hops)
    move = history.hops[fault.event or 0].move if is_hop else None
    strangers = [
        state for state in (move[:2] if move else ()) if state and not machine.knows(state)
    ]
    if fault.rule == "forbidden-edge" and strangers:
        table = f"[tool.plangate.audit.statuses.{history.kind}]"
        fix = f"add it to {machine.own.origin}" if machine.own else f"map it in {table}"
        return {"repair": f"if {strangers[0]} is a status of yours, {fix}"}
    if fault.rule == "sole-writer" and move and move.actor:
        return {"repair": "if that actor is your evaluate stage, list it in `actors`"}
    if fault.rule == "ledger-gap" and move and all(hop.move.origin for hop in history.hops):
        return {"repair": "if your ledger never records creation, set `creation-rows = false`"}
    if fault.rule == "ledger-gap" and history.kind == "project" and not history.hops:
        return {"repair": "if your ledger records no project, set `tables.projects = false`"}
    if fault.rule == "report-lost" and fault.about_subject:
        return {"repair": "if reports have a counter of their own, map them without `seq`"}
    return {}


def flaw_finding(ledger: Ledger, history: History, flaw: Flaw) -> Finding:
    row, place = flaw.row, _place(ledger, flaw.row)
    where = relations(ledger.layout)[row[1]].label
    where += f", rowid {row[8]}" if row[8] is not None and "line" not in place else ""
    where += f", id {history.id}" if history.id else ""
    values = ", ".join(shortened(value) for value in row[2:8] if value is not None)
    return Finding(
        rule=MALFORMED,
        message=f"{where}: {flaw.problem}",
        entity=history.id or None,
        notes={"row": values} if values else {},
        **place,
    )


def unread_findings(ledger: Ledger) -> Iterator[Finding]:
    """The lines of exports that are no row at all."""
    if exports := ledger.source.exports:
        for number, why in exports.unread():
            path, line = exports.locate(number)
            yield Finding(
                rule=MALFORMED, message=f"the row cannot be read: {why}", path=path, line=line
            )


def _place(ledger: Ledger, row: Row | None) -> dict[str, Any]:
    if ledger.source.exports and row and isinstance(row[8], int):
        path, line = ledger.source.exports.locate(row[8])
        return {"path": path, "line": line}
    return {"path": ledger.source.name}
