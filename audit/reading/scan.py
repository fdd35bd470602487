"""One query gives the rows of each id together, so that memory holds those of one at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from .exports import PLACE
from .layout import Layout, Relation
from .source import Source

# Each column costs a twentieth of the scan. So where a transition has its entity_kind, a row of
# the lifecycle's other tables has its table's tag, which no kind is spelt like.
TRANSITION, LOG = "transition", "log"
REPORT, PLAN, PROJECT = TAGS = ("\x1freport", "\x1fplan", "\x1fproject")

Row = tuple[Any, ...]  # its `_COLUMNS` and its place; the readers name the fields

_COLUMNS = {
    TRANSITION: (
        "entity_id", "entity_kind", "from_status", "to_status", "requested_by", "occurred_at", "seq"
    ),
    REPORT: ("plan_id", REPORT, "attempt", "round", "verdicts", "created_at", "seq"),
    PLAN: ("id", PLAN, "status", "objective_criteria", "", "updated_at", ""),
    PROJECT: ("id", PROJECT, "status", "", "", "updated_at", ""),
    LOG: ("id", "previous", "status", "actor", "at", "seq"),
}  # fmt: skip
_STRUCTURED = ("at", "occurred_at", "created_at", "updated_at", "verdicts", "objective_criteria")


def relations(layout: Layout) -> dict[str, Relation]:
    """The lifecycle's."""
    listed = (layout.transitions, layout.reports, layout.plans, layout.projects)
    return {table: each for table, each in zip((TRANSITION, *TAGS), listed, strict=True) if each}


def scan(
    source: Source, tables: Mapping[str, Relation], only: Sequence[str] = ()
) -> Iterator[tuple[str | None, Iterator[Row]]]:
    parts = [_select(source, *each, only) for each in tables.items()]
    order = source.keeping_order("1") if LOG in tables else "1"
    return groupby(source.query(f"{' union all '.join(parts)} order by {order}"), itemgetter(0))


def value(source: Source, relation: Relation, name: str) -> str:
    """The SQL for a column, or null if the relation lacks it."""
    if name not in relation.columns:
        return source.plain(source.literal(name) if name in TAGS else "null")
    column = relation.columns[name]
    if (spare := relation.spares.get(name, column)) != column:
        return f"coalesce(nullif({source.structured(column)}, ''), {source.structured(spare)})"
    return source.structured(column) if name in _STRUCTURED else source.plain(column)


def _select(source: Source, table: str, relation: Relation, only: Sequence[str]) -> str:
    key, *names = _COLUMNS[table]
    key = source.key(relation.columns[key])
    values = ", ".join(value(source, relation, name) for name in (*names, PLACE))
    where = f" where {key} in ({', '.join(map(source.literal, only))})" if only else ""
    return f"select {key}, {values} from {relation.sql}{where}"
