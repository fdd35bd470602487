"""What `--explain` reads beside a plan's own history."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import islice
from typing import Any

from ..result import RecordedTestRun
from . import values
from .layout import Layout, Relation
from .scan import value
from .source import Source
from .times import instant_or_none, shown
from .values import as_text

MOST_PLANS = 200  # of one project
MOST_TEST_RUNS = 10

_TRUTHS = {
    **dict.fromkeys(("1", "1.0", "t", "true", "y", "yes", "passed"), True),
    **dict.fromkeys(("0", "0.0", "f", "false", "n", "no", "failed"), False),
}


def _rows(
    source: Source, relation: Relation | None, names: list[str], **where: str
) -> Iterator[tuple[Any, ...]]:
    [(column, key)] = where.items()
    if relation is None or column not in relation.columns:
        return iter(())
    selected = [
        source.key(relation.columns[name])
        if name.endswith("id") and name in relation.columns
        else value(source, relation, name)
        for name in names
    ]
    condition = f"{source.key(relation.columns[column])} = {source.literal(key)}"
    return source.query(f"select {', '.join(selected)} from {relation.sql} where {condition}")


def _generation(stored: Any) -> int | None:
    try:
        return values.whole(stored)
    except ValueError:
        return None


def plan_details(source: Source, layout: Layout, plan_id: str) -> tuple[Any, int | None, Any]:
    """Its project, its generation and why it failed."""
    names = ["project_id", "replan_generation", "failure_reason"]
    project, generation, reason = next(_rows(source, layout.plans, names, id=plan_id), [None] * 3)
    reason = None if reason is None else as_text(reason)
    return project, _generation(generation), reason


def plans_of(source: Source, layout: Layout, project_id: str) -> list[tuple[str, int | None]]:
    """Each plan's id and generation."""
    rows = _rows(source, layout.plans, ["id", "replan_generation"], project_id=project_id)
    return [(key, _generation(stored)) for key, stored in islice(rows, MOST_PLANS) if key]


def test_runs_of(
    source: Source, layout: Layout, project_id: str, time_format: str | None
) -> list[RecordedTestRun] | None:
    """The newest first; None if runs are not recorded."""
    if layout.test_runs is None:
        return None
    names = ["task_id", "command", "passed", "created_at"]
    rows = _rows(source, layout.test_runs, names, project_id=project_id)
    timed = ((instant_or_none(at, time_format), cells) for *cells, at in rows)
    newest = nlargest(MOST_TEST_RUNS, timed, key=lambda each: each[0] or 0)
    return [
        RecordedTestRun(
            task, as_text(command), _TRUTHS.get(as_text(passed).strip().lower()), shown(time)
        )
        for time, (task, command, passed) in newest
    ]
