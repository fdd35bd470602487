"""Reads a SQL probe: whether it is safe to send, whether it can fail, and what it looks at."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from sqlglot import exp

from ...spec.steps import SqlProbe
from .constants import outcome_is_fixed
from .sql.catalog import EVERY_COLUMN, Name
from .sql.cursor import STRINGS, TOO_DEEP, Cursor, Unreadable, statements, tokenize
from .sql.footprint import ROW_CHANGES, Access, Action, Footprint
from .sql.session import Session
from .sql.statements import MOST_CHARACTERS, QUERIES, is_statement, parse_rows, run_tree

_INSPECTS = re.compile(
    r"\b(to_reg\w+|reg(class|proc\w*|type)|pg_\w+|has_\w+_privilege|\w+_description)\b"
)
_SEES_ROWS = re.compile(
    r"pg_stat|sqlite_s(tat|equence)|tuples|relpages|row_count|_rows|_size|bytes|populated"
    r"|partitions|history|last_(altered|modified|value)|update_time|auto_increment"
)
_LISTS_TABLES = {"tables", "views", "pg_tables", "pg_views", "pg_matviews"}
_READ_ONLY_PRAGMAS = re.compile(r"(table|index|foreign_key)_\w+|\w+_(check|list|count)")
# The columns of system tables that hold the name of a table, a column, or another part.
_FILTERS = {
    **dict.fromkeys(("table_name", "tablename", "tbl_name", "viewname", "matviewname"), "table"),
    **dict.fromkeys(("attrelid", "conrelid", "indrelid", "tgrelid"), "table"),
    **dict.fromkeys(("column_name", "attname"), "column"),
    **dict.fromkeys(("indexname", "index_name", "indexrelid", "conname", "tgname"), "part"),
    **dict.fromkeys(("constraint_name", "trigger_name", "policyname"), "part"),
}


@dataclass(slots=True)
class Sight:
    """What one SQL probe sees. With `writes` or `unreadable` set, it must not be sent."""

    footprint: Footprint
    writes: str | None = None
    unreadable: str | None = None
    fixed: str | None = None  # why its answer is known beforehand
    text: str = ""  # in lower case, without comments or layout
    inspects: bool = False  # it asks the system catalog
    words: set[str] = field(default_factory=set)  # the names in its strings
    filters: dict[str, set[str]] = field(default_factory=dict)

    def mentions(self, name: str, among: set[str] | None = None) -> bool:
        words, name = self.words if among is None else among, name.lower()
        patterns = (word.replace("%", "*") for word in words if "%" in word)
        return name in words or any(fnmatchcase(name, pattern) for pattern in patterns)

    def sees(self, change: Access) -> bool:
        """Whether that change could alter the probe's answer."""
        return self._is_opaque() or self._reads(change) or self._inspects(change)

    def _is_opaque(self) -> bool:
        calls = self.footprint.unknown_calls
        reads = any(access.action == Action.READS for access in self.footprint.accesses)
        return any("." in call for call in calls) or bool(calls and not reads and not self.inspects)

    def _reads(self, change: Access) -> bool:
        accesses, name, part = self.footprint.accesses, change.name, change.part
        if name.kind != "relation":
            return any(access.name == name for access in accesses)
        if Access(Action.READS, name) not in accesses:
            return False
        if part is None:
            return change.action in (*ROW_CHANGES, Action.MAKES, Action.REMOVES)
        read = (Access(Action.READS, name, each) in accesses for each in (part, EVERY_COLUMN))
        return part.kind == "column" and (part == EVERY_COLUMN or any(read))

    def _inspects(self, change: Access) -> bool:
        action, name, part = change
        if not self.inspects or name.kind == "file":
            return False
        if action in ROW_CHANGES and not _SEES_ROWS.search(self.text):
            return False
        if not self.words or (part and part.kind != "column" and self.mentions(part.name)):
            return True
        lists_only_tables = self.footprint.catalogs <= _LISTS_TABLES and not re.search(
            r"pg_get|_description|_privilege|definition|comment|_size", self.text
        )
        if part and part.kind == "column" and part != EVERY_COLUMN:
            return (
                not lists_only_tables
                and self._allows("table", name.name)
                and self._allows("column", part.name)
            )
        if part or action == Action.INDEXES:
            # A name that the server made up begins with the table's.
            named = self.filters.get("part", set())
            is_made_up = any(each.startswith(name.name.lower() + "_") for each in named)
            is_unnamed = not named and self.mentions(name.name) and "column" not in self.filters
            return is_made_up or (is_unnamed and not lists_only_tables)
        if (
            action in (Action.ALTERS, Action.ANNOTATES)
            and lists_only_tables
            and not self.footprint.catalogs
        ):
            return name.kind != "relation" and self.mentions(name.name)
        is_by_column = action != Action.REMOVES and self.filters.keys() == {"column"}
        return self.mentions(name.name) or is_by_column or self._spans(name)

    def _allows(self, kind: str, name: str) -> bool:
        return kind not in self.filters or self.mentions(name, self.filters[kind])

    def _spans(self, name: Name) -> bool:
        """It counts what a whole schema holds, or looks at a type or role by some other name."""
        if name.kind not in ("relation", "schema"):
            return not self.filters and not self.footprint.catalogs <= _LISTS_TABLES
        return self.words <= {
            name.schema.lower(),
            "table",
            "view",
            "index",
            "base",
            "base table",
            "r",
        }


def look(session: Session, probe: SqlProbe) -> Sight:
    sight = Sight(session.footprint)
    try:
        if len(probe.sql) > MOST_CHARACTERS:
            raise Unreadable(f"it is longer than the limit of {MOST_CHARACTERS:,} characters")
        found = list(statements(tokenize(session.grammar, probe.sql)))
        if not found or not is_statement(found[0]):
            raise Unreadable("it is not a query")
        if other := next((each for each in found if not _only_asks(each)), None):
            sight.writes = f"runs {other.word}"
        elif len(found) > 1:
            for each in found:
                _read(session, each, sight, probe)
            raise Unreadable("it holds several statements, and a probe is one query")
        else:
            _read(session, found[0], sight, probe)
    except Unreadable as error:
        sight.unreadable = str(error)
    except RecursionError:
        sight.unreadable = TOO_DEEP
    return sight


def _only_asks(code: Cursor) -> bool:
    if code.word == "PRAGMA":
        is_listed = _READ_ONLY_PRAGMAS.fullmatch(code.ahead(1).lower())
        is_setting = code.ahead(1).endswith(("_VERSION", "_MODE", "_KEYS")) and len(code.words) == 2
        return bool(is_listed) or is_setting
    return code.word in ("SHOW", "DESCRIBE", *QUERIES) or (
        code.word == "EXPLAIN" and code.ahead(1) in ("SELECT", "QUERY")
    )


def _read(session: Session, code: Cursor, sight: Sight, probe: SqlProbe) -> None:
    code.check_brackets()
    footprint = session.footprint
    sight.text = " ".join(
        word.lower() or repr(t.text) for t, word in zip(code.tokens, code.words, strict=True)
    )
    if code.word not in QUERIES:
        sight.inspects = True
        footprint.unknown_calls.append("show.")
        return
    for token in code.tokens:
        if token.token_type in STRINGS:
            sight.words |= _names_in(token.text)
    tree = parse_rows(code)
    if tree.args.get("into"):
        sight.writes = "stores its result with INTO"
        return
    run_tree(session, tree)
    sight.writes = next(map(str, (*footprint.changes(), *footprint.side_effects)), sight.writes)
    sight.inspects = bool(footprint.catalogs or _INSPECTS.search(sight.text))
    if sight.inspects:
        _note_filters(tree, sight)
    if not (footprint.accesses or footprint.missing or footprint.unknown_calls or sight.inspects):
        sight.fixed = "it reads nothing, so its answer is a constant"
    elif not probe.compares:
        sight.fixed = "it has no `equals`, so any answer passes"
    elif outcome_is_fixed(tree):
        sight.fixed = "its answer is the same whatever the tables hold"


def _names_in(literal: str) -> set[str]:
    pieces = re.findall(r'"([^"]+)"|([\w%$]+)', literal.lower())
    return {literal.lower(), *(quoted or bare for quoted, bare in pieces)}


def _note_filters(tree: exp.Expr, sight: Sight) -> None:
    by_column = sight.footprint.catalogs & {"pragma_table_info", "pragma_table_xinfo"}
    for test in tree.find_all(exp.EQ, exp.In, exp.Like, exp.ILike):
        subject = test.this.name.lower() if isinstance(test.this, exp.Column) else ""
        kind = "column" if subject == "name" and by_column else _FILTERS.get(subject)
        if kind and not isinstance(test.parent, exp.Not):
            for literal in test.find_all(exp.Literal):
                sight.filters.setdefault(kind, set()).update(_names_in(literal.name))
    for function in tree.find_all(exp.Anonymous) if by_column else ():
        if function.name.lower() in by_column and function.expressions:
            sight.filters.setdefault("table", set()).add(function.expressions[0].name.lower())
