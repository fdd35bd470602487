"""The names that an expression can see."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlglot import exp

from .catalog import CatalogEntry

_UNIT = re.compile(r"(?i)(iso)?(year|quarter|month|week|day|date|hour|minute|\w*second)s?$")


@dataclass(slots=True)
class QueryScope:
    outer: "QueryScope | None" = None
    sources: list[tuple[str, CatalogEntry]] = field(default_factory=list)  # by alias
    ctes: dict[str, CatalogEntry] = field(default_factory=dict)
    aliases: set[str] = field(default_factory=set)

    def entries(self, alias: str | None = None) -> list[CatalogEntry]:
        """Its sources, or those that go by that alias."""
        return [entry for label, entry in self.sources if alias in (None, label)]

    def chain(self) -> Iterable["QueryScope"]:
        scope: QueryScope | None = self
        while scope:
            yield scope
            scope = scope.outer


def may_be_a_value(node: exp.Column, dialect: str) -> bool:
    """Whether something that parses as a column, and names none, is lawful all the same."""
    if node.table or dialect == "postgres":
        return False
    if dialect == "sqlite":  # which takes "x" for a string
        is_operand = node.arg_key in ("expression", "expressions")
        is_quoted = bool(node.this.args.get("quoted"))
        return is_quoted and is_operand and not isinstance(node.parent, exp.Select)
    return isinstance(node.parent, exp.Anonymous) and bool(_UNIT.match(node.name))
