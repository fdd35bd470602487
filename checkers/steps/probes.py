"""Reads a SQL probe: whether it is safe to send, whether it can fail, and what it looks at."""

import re
from dataclasses import dataclass

from ...spec.steps import SqlProbe
from ...sql.catalog import EVERY_COLUMN
from ...sql.cursor import STRINGS, TOO_DEEP, TokenCursor, UnreadableSql, script
from ...sql.footprint import ROW_CHANGES, Access, Action, Footprint
from ...sql.session import SqlSession
from ...sql.statements import QUERIES, STATEMENT_STARTS, parse_rows, run_tree
from .constants import outcome_is_fixed
from .inspection import Inspection, inspection_of

_READ_ONLY_PRAGMAS = re.compile(r"(table|index|foreign_key)_\w+|\w+_(check|list|count)")


@dataclass(slots=True)
class Sight:
    """What one SQL probe sees. With `writes` or `unreadable` set, it must not be sent."""

    footprint: Footprint
    writes: str | None = None
    unreadable: str | None = None
    fixed: str | None = None  # why its answer is known beforehand
    text: str = ""  # in lower case, without comments or layout
    inspection: Inspection | None = None  # if it asks the system catalog

    def sees(self, change: Access) -> bool:
        """Whether that change could alter the probe's answer."""
        is_listed = self.inspection is not None and self.inspection.sees(change)
        return is_listed or self._is_opaque() or self._reads(change)

    def _is_opaque(self) -> bool:
        return any("." in call or not self.inspection for call in self.footprint.opaque_calls())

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


def look(session: SqlSession, probe: SqlProbe) -> Sight:
    sight = Sight(session.footprint)
    try:
        found = script(session.grammar, probe.sql)
        if not found or found[0].word not in STATEMENT_STARTS:
            raise UnreadableSql("it is not a query")
        if other := next((each for each in found if not _only_asks(each)), None):
            sight.writes = f"runs {other.word}"
            return sight
        for each in found:
            _read(session, each, sight, probe)
        if len(found) > 1:
            raise UnreadableSql("it holds several statements, and a probe is one query")
    except UnreadableSql as error:
        sight.unreadable = str(error)
    except RecursionError:
        sight.unreadable = TOO_DEEP
    return sight


def _only_asks(code: TokenCursor) -> bool:
    if code.word == "PRAGMA":
        is_listed = _READ_ONLY_PRAGMAS.fullmatch(code.ahead(1).lower())
        is_setting = code.ahead(1).endswith(("_VERSION", "_MODE", "_KEYS")) and len(code.words) == 2
        return bool(is_listed) or is_setting
    is_explained = code.word == "EXPLAIN" and code.ahead(1) in ("SELECT", "QUERY")
    return is_explained or code.word in ("SHOW", "DESCRIBE", *QUERIES)


def _read(session: SqlSession, code: TokenCursor, sight: Sight, probe: SqlProbe) -> None:
    code.check_punctuation()
    footprint = session.footprint
    sight.text = " ".join(
        word.lower() or repr(t.text) for t, word in zip(code.tokens, code.words, strict=True)
    )
    if code.word not in QUERIES:
        sight.inspection = Inspection(sight.text)
        footprint.unknown_calls.append("show.")
        return
    tree = parse_rows(code)
    if tree.args.get("into"):
        sight.writes = "stores its result with INTO"
        return
    run_tree(session, tree)
    sight.writes = next(map(str, (*footprint.changes(), *footprint.side_effects)), sight.writes)
    strings = (token.text for token in code.tokens if token.token_type in STRINGS)
    sight.inspection = inspection_of(tree, sight.text, strings, footprint.catalogs)
    if not (footprint.accesses or footprint.missing or footprint.unknown_calls or sight.inspection):
        sight.fixed = "it reads nothing, so its answer is a constant"
    elif not probe.compares:
        sight.fixed = "it has no `equals`, so any answer passes"
    elif outcome_is_fixed(tree):
        sight.fixed = "its answer is the same whatever the tables hold"
