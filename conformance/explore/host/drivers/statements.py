"""Tells from its first words what a SQL statement does. A doubtful one is taken to write."""

import re
from functools import lru_cache

from ...records import Kind

_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
_TABLE = re.compile(r'(?i)\b(?:update(?:\s+or\s+\w+)?|into|from)\s+(?!set\b)([\w."`]+)')
_WRITE = re.compile(r"(?i)\b(?:insert\s+into|delete\s+from|update\s+\S+(?:\s+\w+){0,2}\s+set)\b")
_CALLED = re.compile(r"(\w+)\s*\(")
_HARMLESS = frozenset(
    "all and any array as avg by cast coalesce count exists extract from in join lower max min"  # noqa: SIM905
    " not now on or over select sum using values version where".split()
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("BEGIN", "START"), "begin"),
    **dict.fromkeys(("COMMIT", "END"), "commit"),
    **dict.fromkeys(("ROLLBACK", "ABORT"), "rollback"),
    **dict.fromkeys(("SAVEPOINT", "RELEASE", "SET", "SHOW", "PRAGMA", "DEALLOCATE", ""), "other"),
    **dict.fromkeys(("LISTEN", "UNLISTEN", "RESET", "DISCARD"), "other"),
    "LOCK": "read",
}


@lru_cache(maxsize=2048)
def classify(statement: str, *, functions_write: bool) -> tuple[str, Kind]:
    """A short label, such as "UPDATE jobs", and the kind."""
    text = _COMMENT.sub(" ", statement).strip().rstrip("; \n")
    verb = first[0].upper() if (first := re.search(r"\w+", text)) else ""
    if verb in _KINDS and ";" not in text:
        return verb, _KINDS[verb]
    called = [name for name in _CALLED.findall(text) if name.lower() not in _HARMLESS]
    is_read = verb in ("SELECT", "WITH", "VALUES") and not _WRITE.search(text)
    table = _TABLE.search(text)
    subject = table[1].strip('"`') if table else "".join(called[:1])
    kind: Kind = "read" if is_read and not (functions_write and called) else "write"
    return f"{verb} {subject}".strip(), kind
