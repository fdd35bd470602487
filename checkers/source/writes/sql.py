"""Whether a statement stores the done state. sqlglot is imported only for one that might."""

import re
from itertools import count

from .strings import DONE, UNKNOWN
from .subject import Subject

_WRITE = re.compile(
    r"(?is)\b(?:update\s+\S.{0,200}?\bset\b|(?:insert|replace|merge)\b.{0,30}?\binto\b"
    r"|(?:create|alter)\s+table\b.{0,5000}?\bdefault\b)"
)
_QUERY = re.compile(r"(?is)\A\W*(?:--[^\n]*\n\s*)*(?:select\b|with\b.*\bselect\b|delete\s+from\b)")
_PLACEHOLDER = re.compile(
    r"""'(?:[^']|'')*'|--[^\n]*|/\*[\s\S]*?\*/|::\w+"""
    r"""|%\((?P<a>\w+)\)[sd]|[?$:](?P<number>\d+)|[:@$](?P<b>[^\W\d]\w*)|(?P<next>\?|%[sd])"""
)


def is_sql(text: str) -> bool:
    return bool(_QUERY.search(text) or _WRITE.search(text))


def bound(sql: str, parameter: int | str | None) -> str:
    """Put the state in the place of a parameter, or of each if it is not known which."""
    position = count()

    def fill(found: re.Match[str]) -> str:
        if found.lastgroup is None:
            return found[0]
        at = int(found["number"]) - 1 if found["number"] else next(position)
        is_it = parameter in (None, at, found["a"] or found["b"] or at)
        return f"'{DONE}'" if is_it else "NULL"

    return _PLACEHOLDER.sub(fill, sql)


def stored_in(subject: Subject, sql: str, *, is_member: bool) -> str | None:
    """The column that gets the state. A bare string counts only in the configured one."""
    if not _WRITE.search(sql) or not (is_member or subject.column):
        return None
    from .sql_places import places

    sql = _PLACEHOLDER.sub(lambda found: "NULL" if found.lastgroup else found[0], sql)
    for table, column in places(subject, sql):
        is_our_table = table == subject.table or (is_member and UNKNOWN in table)
        if not subject.column or (is_our_table and column in (subject.field, UNKNOWN)):
            return subject.column or f"{table}.{column}".replace(UNKNOWN, "?")
    return None
