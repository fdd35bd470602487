"""One query gives the rows of each id together, so that memory holds those of one at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from .exports import PLACE
from .layout import Layout, Relation
from .source import Source

TRANSITION, REPORT, PLAN, PROJECT, LOG = range(5)

# Every row is (id, one of the above, its `_COLUMNS`, place). The readers name the fields.
Row = tuple[Any, ...]

_COLUMNS = {
    TRANSITION: (
        "entity_id", "entity_kind", "from_status", "to_status", "requested_by", "occurred_at", "seq"
    ),
    REPORT: ("plan_id", "attempt", "round", "verdicts", None, "created_at", "seq"),
    PLAN: ("id", "status", "objective_criteria", None, None, "updated_at", None),
    PROJECT: ("id", "status", None, None, None, "updated_at", None),
    LOG: ("id", "previous", "status", "actor", "at", "seq"),
}  # fmt: skip
_STRUCTURED = ("at", "occurred_at", "created_at", "updated_at", "verdicts", "objective_criteria")


def relations(layout: Layout) -> dict[int, Relation]:
    listed = (layout.transitions, layout.reports, layout.plans, layout.projects)
    return {table: relation for table, relation in enumerate(listed) if relation}


def scan(
    source: Source, tables: Mapping[int, Relation], only: Sequence[str] = ()
) -> Iterator[tuple[str | None, Iterator[Row]]]:
    parts = [_select(source, *each, only) for each in tables.items()]
    order = source.keeping_order("1") if LOG in tables else "1"
    return groupby(source.query(f"{' union all '.join(parts)} order by {order}"), itemgetter(0))


def value(source: Source, relation: Relation, name: str | None) -> str:
    """The SQL for a column, or null if the relation lacks it."""
    if name not in relation.columns:
        return source.plain("null")
    column = relation.columns[str(name)]
    if (spare := relation.spares.get(str(name), column)) != column:
        return f"coalesce(nullif({source.structured(column)}, ''), {source.structured(spare)})"
    return source.structured(column) if name in _STRUCTURED else source.plain(column)


def _select(source: Source, table: int, relation: Relation, only: Sequence[str]) -> str:
    key, *names = _COLUMNS[table]
    key = source.key(relation.columns[str(key)])
    values = ", ".join(value(source, relation, name) for name in (*names, PLACE))
    where = f" where {key} in ({', '.join(map(source.literal, only))})" if only else ""
    return f"select {key}, {table}, {values} from {relation.sql}{where}"
