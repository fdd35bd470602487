"""Faults as findings, each with its place and its identity."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from ..core.finding import Finding
from ..core.rules import rule_named
from ..machine.history import on_history
from .judging.course import Suspicion
from .judging.judge import Case, RowFault
from .judging.stays import Overrun, on_stay
from .ledger import Ledger
from .model.history import Flaw, History, LogRow, Move, RowPlace, StoredReport
from .reading.times import shown
from .reading.values import as_text, shortened
from .timeline import Timeline

MALFORMED = "malformed-row"
_LACK_A_SUBJECT = {*on_history, *on_stay, "ledger-gap"}


def in_telling_order(faults: Iterable[RowFault]) -> list[RowFault]:
    """Malformed rows, then each row's faults in turn. A cause ranks before its consequences."""

    def turn(fault: RowFault) -> tuple[bool, bool, int, int]:
        rule, _, event, _ = fault
        return rule != MALFORMED, event is None, event or 0, rule_named(rule).rank

    return sorted(faults, key=turn)


def fault_findings(ledger: Ledger, case: Case, faults: Sequence[RowFault]) -> Iterator[Finding]:
    history, timeline, moves = case.history, Timeline(case, faults), dict(case.judged.course.rows)
    events, name = history.events(), f"{history.kind} {history.id}"
    for rule, breach, at, leap in faults:
        event = history if at is None else events[at]
        if isinstance(event, Flaw):
            yield flaw_finding(ledger, history.id, event)
            continue
        move = None if at is None else moves.get(at)
        edge = leap or (move and move[:2])
        path, line = _located(ledger, event.place)
        repair = _repair(case, rule, move)
        yield Finding(
            rule=rule,
            message=f"{name}{'' if rule in _LACK_A_SUBJECT else ':'} {breach.happened}",
            path=path,
            line=line,
            entity=history.id,
            edge=(edge[0] or None, edge[1]) if edge else None,
            identity=f"{name}: {_identity(case, event, move)}",
            story=timeline.around(at),
            notes={"due": breach.due} | ({"repair": repair} if repair else {}),
            doubtful=isinstance(breach, Suspicion),
            enforced=isinstance(breach, Overrun),
        )


def _identity(case: Case, event: History | LogRow | StoredReport, move: Move | None) -> str:
    if isinstance(event, History):
        entries = case.judged.entries
        last = f" after {entries[-1][1]} {_when(event.hops[entries[-1][0]])}" if entries else ""
        return f"is {event.status or 'gone'}{last}"
    if isinstance(event, StoredReport):
        return f"report {event.attempt} {_when(event)}"
    source, target, _ = move or event.move
    return f"{source or '(new)'} -> {target} {_when(event)}"


def _when(row: LogRow | StoredReport) -> str:
    return f"#{row.seq}" if row.time is None else f"at {shown(row.time)}"


def _repair(case: Case, rule: str, move: Move | None) -> str | None:
    """Some faults are as likely to be in the configuration."""
    history, standard = case.history, case.judged.course.standard
    states = standard.states
    strangers = [each for each in (move[:2] if move else ()) if each and not states.knows(each)]
    if rule == "forbidden-edge" and strangers:
        table = f"[tool.plangate.audit.statuses.{history.kind}]"
        fix = f"add it to the machine {states.own.name}" if states.own else f"map it in {table}"
        return f"if {strangers[0]} is a status of yours, {fix}"
    if rule == "forbidden-edge" and move and not move.source and states.own:
        cut = "" if standard.is_ledger else "; if the log began later, set `creation-rows = false`"
        return f"if it may begin so, list {move.target} in the machine's `initial`{cut}"
    if rule == "sole-writer" and move and move.actor:
        return "if that actor may complete it, list it in `actors`"
    if not standard.is_ledger:
        return None
    if rule == "ledger-gap" and move and case.judged.course.rows[0][1] == move and move.source:
        return "if your ledger never records creation, set `creation-rows = false`"
    if rule == "ledger-gap" and history.kind == "project" and not history.hops:
        return "if your ledger records no project, set `tables.projects = false`"
    if rule == "report-lost" and any(report.seq is not None for report in history.reports):
        return "if reports have a counter of their own, map them without `seq`"
    return None


def flaw_finding(ledger: Ledger, entity: str, flaw: Flaw) -> Finding:
    path, line = _located(ledger, flaw.place)
    where = flaw.table or "the row cannot be read"
    where += f", rowid {flaw.place}" if flaw.place is not None and line is None else ""
    where += f", id {entity}" if entity else ""
    values = [value for value in flaw.values if value is not None]
    content = ascii([entity, *map(as_text, values)]).encode()
    return Finding(
        rule=MALFORMED,
        message=f"{where}: {flaw.problem}",
        path=path,
        line=line,
        entity=entity or None,
        identity=f"{entity} row {sha256(content).hexdigest()[:12]}".lstrip(),
        notes={"row": ", ".join(map(shortened, values))} if values else {},
    )


def _located(ledger: Ledger, place: RowPlace) -> tuple[str, int | None]:
    if ledger.source.exports and isinstance(place, int):
        return ledger.source.exports.locate(place)
    return ledger.source.name, None
