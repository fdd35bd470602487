"""Finds the tables and columns that hold each kind of row, and names all that are missing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...core.options.audit import Tables
from ...spec.errors import CannotCheck, did_you_mean
from .export_files import column_name
from .exports import PLACE, quoted
from .source import Source


@dataclass(frozen=True)
class _Wanted:
    table: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    is_needed: bool = True


_WANTED = {
    "plans": _Wanted(
        "plans",
        ("id", "status", "objective_criteria", "replan_generation"),
        ("project_id", "failure_reason", "updated_at"),
    ),
    "transitions": _Wanted(
        "lifecycle_transitions",
        ("entity_kind", "entity_id", "from_status", "to_status", "requested_by", "occurred_at"),
        ("seq",),
    ),
    "reports": _Wanted(
        "initiative_evaluation_report",
        ("plan_id", "attempt", "verdicts", "created_at"),
        ("seq", "round"),
    ),
    "projects": _Wanted("projects", ("id", "status"), ("updated_at",), is_needed=False),
    "test_runs": _Wanted(
        "code_execution_record",
        ("project_id", "task_id", "command", "passed", "created_at"),
        is_needed=False,
    ),
}
_OTHER_NAMES = {
    ("reports", "created_at"): "evaluated_at",
    ("plans", "updated_at"): "created_at",
    ("projects", "updated_at"): "created_at",
}
_QUERY = re.compile(r"\bselect\s", re.IGNORECASE)
_COMMENT_OR_END = re.compile(r";\s*(--[^\n]*\s*)*$")


@dataclass(frozen=True)
class Relation:
    label: str  # what messages call it
    sql: str  # what follows FROM
    columns: dict[str, str]  # those that it has, as SQL, by their default names
    spares: dict[str, str] = field(default_factory=dict)  # read where those are null


@dataclass(frozen=True)
class Layout:
    plans: Relation
    transitions: Relation
    reports: Relation | None = None
    projects: Relation | None = None
    test_runs: Relation | None = None


def find_layout(source: Source, tables: Tables, *, test_runs: bool) -> Layout:
    found: dict[str, Relation] = {}
    problems: list[str] = []
    for role, wanted in _WANTED.items():
        configured = getattr(tables, role)
        if configured is False or (role == "test_runs" and not test_runs):
            continue
        relation = _relation(source, role, configured or wanted.table)
        if relation is None:
            missing = [_no_table(source, configured or wanted.table)]
        elif not (missing := list(_missing_columns(relation, role, tables))):
            found[role] = relation
        # Another program's table may happen to be called `projects`.
        problems += missing if wanted.is_needed or configured else []
    if problems:
        hint = "map other schemas in [tool.plangate.audit.tables]"
        raise CannotCheck(f"{source.name}: {'; '.join(problems)} ({hint})")
    projects = found.get("projects")
    if projects and not list(source.query(f"select 1 from {projects.sql} limit 1")):
        del found["projects"]  # a table that is never written says nothing of any project
    return Layout(**found)


def _relation(source: Source, role: str, text: str) -> Relation | None:
    wanted, is_query = _WANTED[role], _QUERY.search(text)
    names = [*wanted.required, *wanted.optional]
    if source.exports:
        text = text if is_query else column_name(text)
        words = set(re.findall(r"\w+", text.lower())) if is_query else {text}
        for table in sorted(words & source.exports.files.keys()):
            source.exports.load(table, {*names, *words}, names)
    if is_query:
        label, sql = f"the {role} query", f"(\n{_COMMENT_OR_END.sub('', text)}\n) mapped"
    elif named := source.table_named(text):
        label, sql = text, named
    else:
        return None
    columns = {column_name(name): quoted(name) for name in source.columns(sql)}
    spares = {}
    for name in names:
        if spare := columns.get(_OTHER_NAMES.get((role, name), "")):
            if name in columns:
                spares[name] = spare
            else:
                columns[name] = spare
    if not source.exports:
        columns.pop(PLACE, None)
        if not is_query and source.has_row_numbers(text):
            columns[PLACE] = "_rowid_"
    return Relation(label, sql, columns, spares)


def _no_table(source: Source, name: str) -> str:
    what = f"file {name}.csv or {name}.jsonl" if source.exports else f"table {name}"
    return f"there is no {what}{did_you_mean(name, source.tables())}"


def _missing_columns(relation: Relation, role: str, tables: Tables) -> Iterator[str]:
    spared = ["replan_generation"] if tables.plans else []  # only --explain shows it
    spared += ["objective_criteria"] if tables.reports is False else []
    wanted = _WANTED[role]
    strangers = relation.columns.keys() - {*wanted.required, *wanted.optional, PLACE}
    for name in wanted.required:
        if name not in relation.columns and name not in spared:
            other = _OTHER_NAMES.get((role, name))
            either = f"{name} or {other}" if other else name
            yield f"{relation.label} has no column {either}{did_you_mean(name, sorted(strangers))}"
