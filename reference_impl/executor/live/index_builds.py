"""Clears up after PostgreSQL's concurrent index builds.

An interrupted one leaves an invalid index, over which IF NOT EXISTS then reports success.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ....sql.cursor import UnreadableSql, tokenize
from ....sql.dialects import grammar
from .backend import StepSession

_INDEXES = """
select coalesce(json_agg(found), '[]') as found from (
  select indexrelid::bigint as id, indexrelid::regclass::text as name, indisvalid as is_valid,
    indrelid in (select relid from pg_stat_progress_create_index where relid is not null) as is_busy
  from pg_index join pg_class c on c.oid = indexrelid where relkind = 'i' and {}) found
"""
_REINDEX_LEFTOVERS = "not indisvalid and relname ~ '_cc(new|old)[0-9]*$'"


class IndexBuild:
    """The indexes that one statement may leave behind."""

    def __init__(self, condition: str, *, is_named: bool = False) -> None:
        self._condition, self._is_named = condition, is_named

    @classmethod
    def of(cls, sql: str) -> "IndexBuild | None":
        try:
            code = tokenize(grammar("postgres"), sql)
            if code.word == "REINDEX" and code.has("CONCURRENTLY"):
                return cls(_REINDEX_LEFTOVERS)
            if not code.take("CREATE INDEX CONCURRENTLY", "CREATE UNIQUE INDEX CONCURRENTLY"):
                return None
            code.take("IF NOT EXISTS")
            name = None if code.word == "ON" else code.column()
            code.expect("ON")
            code.take("ONLY")
            table = ".".join('"' + part.replace('"', '""') + '"' for part in code.name())
        except UnreadableSql:
            return None
        condition = f"indrelid = to_regclass({_literal(table)})"
        if name is None:
            return cls(condition)
        return cls(f"{condition} and relname = {_literal(name)}", is_named=True)

    def present(self, link: StepSession) -> list[int]:
        return [index["id"] for index in self._find(link)]

    def repair(
        self, link: StepSession, before: Sequence[int] | None, tell: Callable[[str], None]
    ) -> bool:
        """Drop what an earlier build left invalid, and say whether one finished after all.

        `before` is what was `present` when that build began, if the journal knows of one.
        """
        found = self._find(link)
        new = [index for index in found if before is not None and index["id"] not in before]
        for index in found if self._is_named else new:
            if not index["is_valid"] and not index["is_busy"]:
                tell(f"drops the invalid index {index['name']}, left by an interrupted build")
                link.execute(f"drop index concurrently {index['name']}")
        return any(index["is_valid"] for index in new)

    def _find(self, link: StepSession) -> list[dict[str, Any]]:
        return list(link.execute(_INDEXES.format(self._condition))["rows"][0]["found"])


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
