"""An initiative as rows: reading one whole, and writing what changed."""

import json
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from .dialects import SqlConnection
from .model import Hop, Initiative, Plan
from .store import Conflict

_PARTS = ("items", "assemblies", "judgements", "requests", "decisions", "extensions")
_INITIATIVE = TypeAdapter(Initiative)


def read(db: SqlConnection, name: str) -> Initiative:
    (project,) = _select(db, "SELECT * FROM projects WHERE id = ?", name)
    project["test_runs"] = _select(
        db,
        "SELECT task_id, command, passed FROM code_execution_record"
        " WHERE project_id = ? ORDER BY position",
        name,
    )
    plans = _select(
        db,
        "SELECT id, status, objective_criteria, replan_generation AS generation, failure_reason,"
        " round, notifications, disposition, refusals"
        " FROM plans WHERE project_id = ? ORDER BY position",
        name,
    )
    for plan in plans:
        _read_lists(db, plan)
    ledger = _select(
        db,
        'SELECT t.seq, p.position AS plan, from_status AS origin, to_status AS "to",'
        " requested_by AS actor FROM lifecycle_transitions t"
        " LEFT JOIN plans p ON entity_kind = 'plan' AND p.id = entity_id"
        " WHERE t.project_id = ? ORDER BY t.seq",
        name,
    )
    criteria = json.loads(plans[0]["objective_criteria"])
    return _INITIATIVE.validate_python(
        project | {"name": name, "criteria": criteria, "plans": plans, "ledger": ledger}
    )


def _read_lists(db: SqlConnection, plan: dict[str, Any]) -> None:
    parts = "SELECT list, body FROM plan_parts WHERE plan_id = ? ORDER BY list, position"
    for part, body in db.execute(parts, (plan["id"],)):
        plan.setdefault(part, []).append(json.loads(body))
    reports = _select(
        db,
        "SELECT seq, attempt, round, judgement, verdicts, summary"
        " FROM initiative_evaluation_report WHERE plan_id = ? ORDER BY attempt",
        plan["id"],
    )
    plan["reports"] = [row | {"verdicts": json.loads(row["verdicts"])} for row in reports]


def _select(db: SqlConnection, query: str, key: str) -> list[dict[str, Any]]:
    cursor = db.execute(query, (key,))
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]


def write(db: SqlConnection, before: Initiative | None, after: Initiative) -> None:
    """Call inside a transaction. Statuses are only ever written by compare-and-set."""
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    changing = (after.status, after.seq, after.revision, after.retro_captured)
    if before is None:
        _swap(
            db,
            "INSERT INTO projects (status, seq, revision, retro_captured, id, objective)"
            " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (*changing, after.name, after.objective),
        )
    else:
        _swap(
            db,
            "UPDATE projects SET status = ?, seq = ?, revision = ?, retro_captured = ?"
            " WHERE id = ? AND status = ? AND revision = ?",
            (*changing, after.name, before.status, before.revision),
        )
    for position, plan in enumerate(after.plans):
        old = before.plans[position] if before and position < len(before.plans) else None
        if plan is not old:
            _write_plan(db, after, position, old)
            _write_lists(db, _plan_id(after.name, position), old, plan, now)
    for hop in after.ledger[len(before.ledger) if before else 0 :]:
        _append_hop(db, after.name, hop, now)
    for position in range(len(before.test_runs) if before else 0, len(after.test_runs)):
        run = after.test_runs[position]
        db.execute(
            "INSERT INTO code_execution_record (project_id, position, task_id, command, passed,"
            " created_at) VALUES (?, ?, ?, ?, ?, ?)",
            (after.name, position, run.task_id, run.command, run.passed, now),
        )


def _plan_id(name: str, position: int) -> str:
    return f"{name}/{position}"


def _swap(db: SqlConnection, statement: str, values: tuple[object, ...]) -> None:
    if db.execute(statement, values).rowcount != 1:
        raise Conflict("another writer changed the initiative")


def _write_plan(db: SqlConnection, initiative: Initiative, position: int, old: Plan | None) -> None:
    plan, plan_id = initiative.plans[position], _plan_id(initiative.name, position)
    changing = (
        plan.status,
        plan.failure_reason,
        plan.round,
        plan.notifications,
        plan.disposition,
        plan.refusals,
    )
    if old is None:
        criteria = json.dumps(initiative.criteria)
        db.execute(
            "INSERT INTO plans (status, failure_reason, round, notifications, disposition,"
            " refusals, id, project_id, position, objective_criteria, replan_generation)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*changing, plan_id, initiative.name, position, criteria, plan.generation),
        )
    else:
        _swap(
            db,
            "UPDATE plans SET status = ?, failure_reason = ?, round = ?, notifications = ?,"
            " disposition = ?, refusals = ? WHERE id = ? AND status = ?",
            (*changing, plan_id, old.status),
        )


def _write_lists(db: SqlConnection, plan_id: str, old: Plan | None, plan: Plan, now: str) -> None:
    for part in _PARTS:
        stored = getattr(old, part) if old else ()
        for position, value in enumerate(getattr(plan, part)):
            if position >= len(stored) or value != stored[position]:
                body = json.dumps({each.name: getattr(value, each.name) for each in fields(value)})
                db.execute(
                    "INSERT INTO plan_parts (plan_id, list, position, body) VALUES (?, ?, ?, ?)"
                    " ON CONFLICT (plan_id, list, position) DO UPDATE SET body = excluded.body",
                    (plan_id, part, position, body),
                )
    for report in plan.reports[len(old.reports) if old else 0 :]:
        verdicts = json.dumps([verdict.model_dump() for verdict in report.verdicts])
        place = (plan_id, report.attempt, report.seq, report.round, report.judgement)
        db.execute(
            "INSERT INTO initiative_evaluation_report (plan_id, attempt, seq, round, judgement,"
            " verdicts, summary, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, verdicts, report.summary, now),
        )


def _append_hop(db: SqlConnection, name: str, hop: Hop, now: str) -> None:
    entity = ("project", name) if hop.plan is None else ("plan", _plan_id(name, hop.plan))
    db.execute(
        "INSERT INTO lifecycle_transitions (project_id, seq, entity_kind, entity_id, from_status,"
        " to_status, requested_by, occurred_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (name, hop.seq, *entity, hop.origin, hop.to, hop.actor, now),
    )
