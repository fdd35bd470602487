"""One query gives the rows of each id together, so that memory holds those of one at a time."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from .exports import PLACE
from .layout import Layout, Relation
from .source import Source

TRANSITION, REPORT, PLAN, PROJECT = range(4)

# Every row is (id, one of the four above, four values, time, seq, place). `Reader` names them.
Row = tuple[Any, ...]

_COLUMNS = {
    TRANSITION: (
        "entity_id", "entity_kind", "from_status", "to_status", "requested_by", "occurred_at", "seq"
    ),
    REPORT: ("plan_id", "attempt", "round", "verdicts", None, "created_at", "seq"),
    PLAN: ("id", "status", "objective_criteria", None, None, "updated_at", None),
    PROJECT: ("id", "status", None, None, None, "updated_at", None),
}  # fmt: skip
_STRUCTURED = ("occurred_at", "created_at", "updated_at", "verdicts", "objective_criteria")


def relations(layout: Layout) -> dict[int, Relation]:
    listed = (layout.transitions, layout.reports, layout.plans, layout.projects)
    return {table: relation for table, relation in enumerate(listed) if relation}


def scan(
    source: Source, layout: Layout, only: Sequence[str] = ()
) -> Iterator[tuple[str | None, Iterator[Row]]]:
    parts = [_select(source, *each, only) for each in relations(layout).items()]
    return groupby(source.query(f"{' union all '.join(parts)} order by 1"), key=itemgetter(0))


def value(source: Source, relation: Relation, name: str | None) -> str:
    """The SQL for a column, or null if the relation lacks it."""
    if name not in relation.columns:
        return source.plain("null")
    column = relation.columns[str(name)]
    if spare := relation.spares.get(str(name)):
        return f"coalesce(nullif({source.structured(column)}, ''), {source.structured(spare)})"
    return source.structured(column) if name in _STRUCTURED else source.plain(column)


def _select(source: Source, table: int, relation: Relation, only: Sequence[str]) -> str:
    key, *names = _COLUMNS[table]
    key = source.key(relation.columns[str(key)])
    values = ", ".join(value(source, relation, name) for name in (*names, PLACE))
    where = f" where {key} in ({', '.join(map(source.literal, only))})" if only else ""
    return f"select {key}, {table}, {values} from {relation.sql}{where}"
