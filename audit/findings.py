"""Faults as findings, each with its place."""

from collections.abc import Iterable, Iterator, Sequence

from ..core.finding import Finding
from ..core.rules import rule_named
from ..machine.history import on_history
from .judging.judge import Case, Fault
from .ledger import Ledger
from .model.history import Flaw, History, LogRow, Place
from .reading.histories import shortened
from .reading.scan import relations
from .timeline import timeline

MALFORMED = "malformed-row"


def first_of_each_rule(faults: Iterable[Fault]) -> list[Fault]:
    first: dict[str, Fault] = {}
    for fault in faults:
        first.setdefault(fault.rule, fault)
    return sorted(first.values(), key=lambda fault: rule_named(fault.rule).rank)


def fault_findings(ledger: Ledger, case: Case, faults: Sequence[Fault]) -> Iterator[Finding]:
    history, story = case.history, timeline(case) if faults else []
    events, name = history.events(), f"{history.kind} {history.id}"
    for rule, breach, at in faults:
        event = history if at is None else events[at]
        if isinstance(event, Flaw):
            yield _flaw_finding(ledger, history, event)
            continue
        lacks_subject = rule in on_history or rule == "ledger-gap"
        path, line = _located(ledger, event.place)
        repair = _repair(ledger, history, rule, event if isinstance(event, LogRow) else None)
        yield Finding(
            rule=rule,
            message=f"{name} {breach.happened}" if lacks_subject else f"{name}: {breach.happened}",
            path=path,
            line=line,
            entity=history.id,
            story=story,
            notes={"due": breach.due} | ({"repair": repair} if repair else {}),
        )


def _repair(ledger: Ledger, history: History, rule: str, hop: LogRow | None) -> str | None:
    """Some faults are as likely to be in the configuration."""
    stages = ledger.stages[history.kind]
    strangers = [each for each in (hop.move[:2] if hop else ()) if each and not stages.knows(each)]
    if rule == "forbidden-edge" and strangers:
        table = f"[tool.plangate.audit.statuses.{history.kind}]"
        fix = f"add it to the machine {stages.own.name}" if stages.own else f"map it in {table}"
        return f"if {strangers[0]} is a status of yours, {fix}"
    if rule == "sole-writer" and hop and hop.move.actor:
        return "if that actor is your evaluate stage, list it in `actors`"
    if rule == "ledger-gap" and hop and all(each.move.source for each in history.hops):
        return "if your ledger never records creation, set `creation-rows = false`"
    if rule == "ledger-gap" and history.kind == "project" and not history.hops:
        return "if your ledger records no project, set `tables.projects = false`"
    if rule == "report-lost" and any(report.seq is not None for report in history.reports):
        return "if reports have a counter of their own, map them without `seq`"
    return None


def _flaw_finding(ledger: Ledger, history: History, flaw: Flaw) -> Finding:
    path, line = _located(ledger, flaw.place)
    where = "the row cannot be read"
    if flaw.table is not None:
        where = relations(ledger.layout)[flaw.table].label
        where += f", rowid {flaw.place}" if flaw.place is not None and line is None else ""
        where += f", id {history.id}" if history.id else ""
    values = ", ".join(shortened(value) for value in flaw.values if value is not None)
    return Finding(
        rule=MALFORMED,
        message=f"{where}: {flaw.problem}",
        path=path,
        line=line,
        entity=history.id or None,
        notes={"row": values} if values else {},
    )


def _located(ledger: Ledger, place: Place) -> tuple[str, int | None]:
    if ledger.source.exports and isinstance(place, int):
        return ledger.source.exports.locate(place)
    return ledger.source.name, None
