"""What a probe of the system catalog asks about."""

import re
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from sqlglot import exp

from ...sql.catalog import EVERY_COLUMN, EntryPart, Name
from ...sql.footprint import ROW_CHANGES, Access, Action

_INSPECTS = re.compile(
    r"\b(to_reg\w+|reg(class|proc\w*|type)|pg_\w+|has_\w+_privilege|\w+_description)\b"
)
_SEES_ROWS = re.compile(
    r"pg_stat|sqlite_s(tat|equence)|tuples|relpages|row_count|_rows|_size|bytes|populated"
    r"|partitions|history|last_(altered|modified|value)|update_time|auto_increment"
)
_SEES_DETAILS = re.compile(r"pg_get|_description|_privilege|definition|comment|_size")
_LISTS_TABLES = {"tables", "views", "pg_tables", "pg_views", "pg_matviews"}
_LISTS_COLUMNS = {"pragma_table_info", "pragma_table_xinfo"}
_KINDS_OF_TABLE = {"table", "view", "index", "base", "base table", "r"}
# The columns of system tables that hold the name of a schema, a table, a column, or another part.
_FILTERS = {
    **dict.fromkeys(("table_schema", "schemaname", "nspname"), "schema"),
    **dict.fromkeys(("table_name", "tablename", "tbl_name", "viewname", "matviewname"), "table"),
    **dict.fromkeys(("attrelid", "conrelid", "indrelid", "tgrelid"), "table"),
    **dict.fromkeys(("column_name", "attname"), "column"),
    **dict.fromkeys(("indexname", "index_name", "indexrelid", "conname", "tgname"), "part"),
    **dict.fromkeys(("constraint_name", "trigger_name", "policyname"), "part"),
}
_IDENTIFYING = {*_FILTERS, "oid", "relname", "relnamespace", "attisdropped", "contype"}


@dataclass(frozen=True, slots=True)
class Inspection:
    text: str  # in lower case, without comments or layout
    catalogs: AbstractSet[str] = frozenset()
    words: AbstractSet[str] = frozenset()  # the names in its strings
    filters: dict[str, set[str]] = field(default_factory=dict)  # the names that it looks up
    placed: AbstractSet[str] = frozenset()  # the names that it looks up in a schema that it gives
    only_names: bool = False  # it asks whether things are there, and not what they are like

    def mentions(self, name: str) -> bool:
        return _is_among(name, self.words)

    def sees(self, change: Access) -> bool:
        """Whether that change could alter the answer."""
        action, name, part = change
        if name.kind == "file" or (action in ROW_CHANGES and not _SEES_ROWS.search(self.text)):
            return False
        if self._looks_elsewhere(name) or (part and action == Action.ALTERS and self.only_names):
            return False
        if not self.words or (part and part.kind != "column" and self.mentions(part.name)):
            return True
        if part or action == Action.INDEXES:
            return self._sees_part(name, part)
        is_setting = action in (Action.ALTERS, Action.ANNOTATES)
        if is_setting and not self.catalogs and self._lists_only_tables():
            return name.kind != "relation" and self.mentions(name.name)
        if action == Action.ALTERS and "part" in self.filters and not self.only_names:
            return True  # such as whether a trigger is enabled
        is_by_column = action != Action.REMOVES and self.filters.keys() == {"column"}
        return self.mentions(name.name) or is_by_column or self._spans(name)

    def _looks_elsewhere(self, name: Name) -> bool:
        """It asks for a namesake in another schema. A default schema is only our assumption."""
        schema = name.schema.lower().rpartition(".")[2]
        is_known = schema not in ("", "public", "main")
        return is_known and name.name.lower() in self.placed and not self.mentions(schema)

    def _lists_only_tables(self) -> bool:
        return self.catalogs <= _LISTS_TABLES and not _SEES_DETAILS.search(self.text)

    def _sees_part(self, table: Name, part: EntryPart | None) -> bool:
        if part and part.kind == "column" and part != EVERY_COLUMN:
            is_allowed = self._allows("table", table.name) and self._allows("column", part.name)
            return is_allowed and not self._lists_only_tables()
        # A name that the server made up begins with the table's.
        named = self.filters.get("part", set())
        is_made_up = any(each.startswith(table.name.lower() + "_") for each in named)
        is_unnamed = not named and self.mentions(table.name) and "column" not in self.filters
        return is_made_up or (is_unnamed and not self._lists_only_tables())

    def _allows(self, kind: str, name: str) -> bool:
        return kind not in self.filters or _is_among(name, self.filters[kind])

    def _spans(self, name: Name) -> bool:
        """It counts what a whole schema holds, or looks at a type or role by some other name."""
        if name.kind not in ("relation", "schema"):
            return not self.filters and not self.catalogs <= _LISTS_TABLES
        return self.words <= {name.schema.lower(), *_KINDS_OF_TABLE}


def inspection_of(
    tree: exp.Expr, text: str, strings: Iterable[str], catalogs: AbstractSet[str]
) -> Inspection | None:
    """None if the query does not ask the catalog."""
    if not (catalogs or _INSPECTS.search(text)):
        return None
    literals = [each.lower() for each in strings]
    filters = _filters(tree, catalogs & _LISTS_COLUMNS)
    placed = {each.rpartition(".")[2].strip('"') for each in literals if "." in each}
    if filters.pop("schema", None):
        placed |= filters.get("table", set())
    columns = {each.name.lower() for each in tree.find_all(exp.Column)}
    only_names = bool(columns) and columns <= _IDENTIFYING and not _SEES_DETAILS.search(text)
    words = {word for each in literals for word in _names_in(each)}
    return Inspection(text, catalogs, words, filters, placed, only_names)


def _is_among(name: str, words: AbstractSet[str]) -> bool:
    name = name.lower()
    patterns = (word.replace("%", "*") for word in words if "%" in word)
    return name in words or any(fnmatchcase(name, pattern) for pattern in patterns)


def _names_in(literal: str) -> set[str]:
    pieces = re.findall(r'"([^"]+)"|([\w%$]+)', literal.lower())
    return {literal.lower(), *(quoted or bare for quoted, bare in pieces)}


def _filters(tree: exp.Expr, pragmas: AbstractSet[str]) -> dict[str, set[str]]:
    filters: dict[str, set[str]] = {}
    for test in tree.find_all(exp.EQ, exp.In, exp.Like, exp.ILike):
        tested = test.this.this if isinstance(test.this, exp.Lower | exp.Upper) else test.this
        subject = tested.name.lower() if isinstance(tested, exp.Column) else ""
        kind = "column" if subject == "name" and pragmas else _FILTERS.get(subject)
        if kind and not isinstance(test.parent, exp.Not):
            for literal in test.find_all(exp.Literal):
                filters.setdefault(kind, set()).update(_names_in(literal.name))
    for function in tree.find_all(exp.Anonymous) if pragmas else ():
        if function.name.lower() in pragmas and function.expressions:
            filters.setdefault("table", set()).add(function.expressions[0].name.lower())
    return filters
