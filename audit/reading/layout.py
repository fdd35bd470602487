"""Finds the tables and columns that hold each kind of row, and names all that are missing."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ...core.options.audit import EXPORT_SUFFIXES, AuditOptions, Tables
from ...spec.errors import CannotCheck, did_you_mean
from .export_files import column_name
from .exports import PLACE, quoted
from .source import Source

ENGINE_FORMAT = 1  # the newest database of the reference engine that these tables describe


@dataclass(frozen=True)
class _Wanted:
    table: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    is_needed: bool = True
    other_names: Mapping[str, str] = field(default_factory=dict)


_HISTORY = _Wanted("", ("id", "status", "at"), ("previous", "actor", "seq"))
_LIFECYCLE = {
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
        other_names={"created_at": "evaluated_at"},
    ),
    "projects": _Wanted("projects", ("id", "status"), ("updated_at",), is_needed=False),
    "test_runs": _Wanted(
        "code_execution_record",
        ("project_id", "task_id", "command", "passed", "created_at"),
        is_needed=False,
    ),
}
_QUERY = re.compile(r"\bselect[\s*(\"]", re.IGNORECASE)
_COMMENT_OR_END = re.compile(r";\s*(--[^\n]*\s*)*$")


@dataclass(frozen=True)
class Relation:
    label: str  # what messages call it
    sql: str  # what follows FROM
    columns: dict[str, str]  # those that it has, as SQL, by their default names
    spares: dict[str, str] = field(default_factory=dict)  # read where those are null


@dataclass(frozen=True)
class Layout:
    histories: Mapping[str, Relation]  # by machine
    # The lifecycle's tables. With no `transitions` there are none.
    plans: Relation | None = None
    transitions: Relation | None = None
    reports: Relation | None = None
    projects: Relation | None = None
    test_runs: Relation | None = None


def find_layout(source: Source, options: AuditOptions, *, test_runs: bool) -> Layout:
    _refuse_newer_engine(source)
    histories: dict[str, Relation] = {}
    problems: list[str] = []
    for name, text in options.histories.items():
        relation = _relation(source, name, text, _HISTORY, is_only=len(options.histories) == 1)
        if relation is None:
            problems.append(_no_table(source, text))
            continue
        histories[name] = relation
        spared = ["at"] if "seq" in relation.columns and not options.stuck_after else []
        if missing := list(_missing_columns(relation, _HISTORY, spared)):
            held = ", ".join(column for column in relation.columns if column != PLACE)
            problems += [*missing, f"its columns are {held}"]
    if problems:
        example = '"select job_id as id, state as status, created as at from ..."'
        hint = f"in [tool.plangate.audit.histories], a machine's rows may be {example}"
        raise CannotCheck(f"{source.name}: {'; '.join(problems)} ({hint})")
    if not _follows_lifecycle(source, options):
        return Layout(histories)
    return Layout(histories, **_lifecycle(source, options.tables, test_runs))


def _refuse_newer_engine(source: Source) -> None:
    if relation := _relation(source, "", "plangate_format", _Wanted("", ("version",))):
        for (version,) in source.query(f"select version from {relation.sql}"):
            if str(version) != str(ENGINE_FORMAT):
                newer = f"the engine's database has format {version}; upgrade plangate to read it"
                raise CannotCheck(f"{source.name}: {newer}")


def _follows_lifecycle(source: Source, options: AuditOptions) -> bool:
    """Adding a history does not end the audit of the lifecycle's tables beside it."""
    if not options.histories or options.tables.plans or options.tables.transitions:
        return True
    is_there = {"plans", "lifecycle_transitions"} <= set(map(str.lower, source.tables()))
    return is_there and not options.histories.keys() & {"plan", "project"}


def _lifecycle(source: Source, tables: Tables, test_runs: bool) -> dict[str, Relation]:
    spared = ["replan_generation"] if tables.plans else []  # only --explain shows it
    spared += ["objective_criteria"] if tables.reports is False else []
    found: dict[str, Relation] = {}
    problems: list[str] = []
    for role, wanted in _LIFECYCLE.items():
        configured = getattr(tables, role)
        if configured is False or (role == "test_runs" and not test_runs):
            continue
        relation = _relation(source, role, configured or wanted.table, wanted)
        if relation is None:
            missing = [_no_table(source, configured or wanted.table)]
        elif not (missing := list(_missing_columns(relation, wanted, spared))):
            found[role] = relation
        # Another program's table may happen to be called `projects`.
        problems += missing if wanted.is_needed or configured else []
    if problems and source.exports and not source.exports.files:
        raise CannotCheck(f"{source.name}: no CSV or JSON Lines file in this folder")
    if problems:
        hint = "map other schemas in [tool.plangate.audit.tables]"
        if not found:
            hint = "name a plain status log in [tool.plangate.audit.histories], or " + hint
        raise CannotCheck(f"{source.name}: {'; '.join(problems)} ({hint})")
    projects = found.get("projects")
    if projects and not list(source.query(f"select 1 from {projects.sql} limit 1")):
        del found["projects"]  # a table that is never written says nothing of any project
    return found


def _relation(
    source: Source, role: str, text: str, wanted: _Wanted, *, is_only: bool = False
) -> Relation | None:
    """If it `is_only` one, it may call a lone file by any name."""
    names, is_query = [*wanted.required, *wanted.optional], _QUERY.search(text)
    query = f"(\n{_COMMENT_OR_END.sub('', text)}\n) mapped"
    if source.exports:
        source.exports.load_for(query if is_query else quoted(text), names, any_name=is_only)
    if is_query:
        label, sql = f"the {role} query", query
    elif named := source.table_named(text):
        label, sql = text, named
    else:
        return None
    columns: dict[str, str] = {}
    for column in source.columns(sql):
        name, _, copy = column_name(column).partition(":")  # SQLite calls a second id `id:1`
        if copy.isdigit() and name in names:
            raise CannotCheck(f"{source.name}: {label} has two columns named {name}")
        columns.setdefault(column_name(column) or "unnamed", quoted(column))
    spares = {}
    for name, other in wanted.other_names.items():
        if other in columns:
            spares[name] = columns[other]
            columns.setdefault(name, columns[other])
    if not source.exports:
        columns.pop(PLACE, None)
        if not is_query and source.has_row_numbers(text):
            columns[PLACE] = "_rowid_"
    return Relation(label, sql, columns, spares)


def _no_table(source: Source, name: str) -> str:
    files = name if name.lower().endswith(EXPORT_SUFFIXES) else f"{name}.csv or {name}.jsonl"
    what = f"file {files}" if source.exports else f"table {name}"
    return f"there is no {what}{did_you_mean(name, source.tables())}"


def _missing_columns(relation: Relation, wanted: _Wanted, spared: list[str]) -> Iterator[str]:
    strangers = relation.columns.keys() - {*wanted.required, *wanted.optional, PLACE}
    for name in wanted.required:
        if name not in relation.columns and name not in spared:
            other = wanted.other_names.get(name)
            either = f"{name} or {other}" if other else name
            yield f"{relation.label} has no column {either}{did_you_mean(name, sorted(strangers))}"
