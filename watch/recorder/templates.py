"""Takes every value out of a statement's text, and leaves numbered slots: '_0', '_1'.

Statements that differ only in their values, or in the length of a list of them, get one template.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple, Union

from . import settings


class Bound(NamedTuple):
    key: int | str  # of the statement's parameters


Source = Union[Bound, str, int, float]  # noqa: UP007 (Python 3.9 evaluates this)


class Slot(NamedTuple):
    sources: tuple[Source, ...]  # several for an IN list, or for a column of VALUES
    is_status: bool | None  # whether it is set to, or compared with, a watched column; None: unsure


class Template(NamedTuple):
    text: str
    kind: str  # "control", "schema", "write", "read", or "context" for any other write or lock
    slots: tuple[Slot, ...] = ()
    is_on_table: bool = False  # it names a watched table
    changes_rows: bool = False
    is_insert: bool = False
    first_condition: int = 0  # the slots before this one cannot say which row it is


_TOKENS = r"""
    (?P<comment>--[^\n]*|/\*.*?\*/)
  | (?P<kept>"[^"]*"|`[^`]*`|::|\b(?:\w*char|varying|decimal|numeric|\w*time\w*)\s*\([\d,\s]+\))
  | (?P<string>\bE'(?:[^'\\]|\\.|'')*'|(?:\b[NXB])?'[^']*(?:''[^']*)*')
  | (?P<quoted>(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag))
  | (?P<number>(?:(?<=[=(,<>])-|(?<=[=(,<>N]\s)-|(?<![\w.$]))\d[\w.]*)
  | \$(?P<position>\d+)
"""
_FLAGS = re.VERBOSE | re.DOTALL | re.IGNORECASE
_FORMAT = rf"{_TOKENS} | %\((?P<name>[^)]*)\)[sbt] | (?P<next>%[sbt]) | %%"
# Either quote makes one, and a backslash escapes it.
_MYSQL_STRING = r"""(?P<escaped>'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*")"""
_BY_STYLE = {
    "format": _FORMAT,
    "qmark": rf"{_TOKENS} | [?:](?P<nth>\d+) | [:@$](?P<name>\w+) | (?P<next>\?)",
    "mysql": rf"{_MYSQL_STRING} | {_FORMAT}",
}
_VALUE = r"\0(?:::\w+)?"
_SLOTS = re.compile(
    rf"""(?P<head>\bIN\ ?)(?:\(\ ?{_VALUE}(?:\ ?,\ ?{_VALUE})*\ ?\)|\0)
       | (?P<values>\bVALUES\ ?|\bIN\ ?\()(?P<row>\((?:[^()]|\([^()]*\))*\))(?:\ ?,\ ?(?P=row))+
       | \0""",
    _FLAGS,
)
_COMPARED = re.compile(
    r"""(?<!::)\b(?!NOT\b)(?P<column>\w+)["`\]]?
        (?P<wrapping>(?:::\w+|\ AS\ \w+|\ COLLATE\ \S+|\))*)\ ?
        (?:[=<>!]=?|<>|(?:NOT\ )?(?:I?LIKE(?:\ BINARY)?|IN\ ?\(|BETWEEN(?:\ '_\d+'\ AND)?))\ ?$""",
    _FLAGS,
)
_ALIAS = re.compile(r'\b(\w+)["`]? (?:AS )?["`]?(?=(\w+))', re.IGNORECASE)
_TRIGGER = re.compile(r"\bCREATE (?:\w+ )?TRIGGER [^;]*\bBEGIN\b.*?; ?END\b", re.IGNORECASE)
_CONTROL = re.compile(
    r"(?:BEGIN|START|COMMIT|END|ROLLBACK|ABORT|SAVEPOINT|RELEASE|SET)\b", re.IGNORECASE
)
_CHANGE = re.compile(
    r"(?:WITH\b.*?(?<!FOR )(?<!KEY ))?\b(UPDATE|INSERT|REPLACE|MERGE|DELETE) ", re.IGNORECASE
)
_LOCKING = ("FOR UPDATE", "FOR NO KEY UPDATE", "FOR SHARE", "IN SHARE MODE", "ADVISORY_")
_UPSERT = re.compile(r"\b(?:DO UPDATE|KEY UPDATE|OR REPLACE)\b", re.IGNORECASE)
_TABLES, _COLUMNS = (
    re.compile(
        rf"(?<!\w)(?:{'|'.join(re.escape(each[n]) for each in settings.columns)})\b", re.IGNORECASE
    )
    for n in (0, 1)
)
# A pattern apiece, since one that starts with plain text is found many times faster.
_MAY_MATTER = [
    re.compile(each)
    for each in (
        ";",
        r"update\b",
        r"share\b",
        "advisory_",
        *(re.escape(t) for t, _ in settings.columns),
    )
]
_SAVEPOINT = re.compile(r'(?:RELEASE |ROLLBACK TO )?SAVEPOINT "?\w+"?')
_UNRELATED_READ = Template("", "read")
_LONGEST_CACHED = 20_000


def templates_of(sql: str, style: str, is_meant_to_lock: bool) -> tuple[Template, ...]:
    """One for each statement in the text that may matter."""
    # Each savepoint has a new name, and would push others out of the cache.
    if _SAVEPOINT.fullmatch(sql):
        return (Template(sql, "control"),)
    return (_cached if len(sql) < _LONGEST_CACHED else _templates)(sql, style, is_meant_to_lock)


def is_plain(sql: str) -> bool:
    """Whether it surely leaves transactions and their levels alone."""
    return sql.startswith(("SELECT ", "INSERT ", "UPDATE ", "DELETE ")) and ";" not in sql


@cache
def _tokens(style: str) -> re.Pattern[str]:
    return re.compile(_BY_STYLE[style], _FLAGS)


def _templates(sql: str, style: str, is_meant_to_lock: bool) -> tuple[Template, ...]:
    # Most of what an ORM sends, and the longest to take apart.
    if sql.startswith(("SELECT ", "CREATE ")) and not is_meant_to_lock:
        lowered = sql.lower()
        if not any(each.search(lowered) for each in _MAY_MATTER):
            return (_UNRELATED_READ,) if sql[0] == "S" else ()
    sources: list[Source] = []
    positions = count()

    def replaced(token: re.Match[str]) -> str:
        kind, text = token.lastgroup, token[0]
        if style != "qmark" and kind in ("string", "escaped", "comment"):
            # The driver fills these in too, as in interval '%s seconds'.
            for _ in range(text.replace("%%", "").count("%s")):
                next(positions)
        if kind in ("comment", "kept", None):
            return {"comment": " ", "kept": text, None: "%"}[kind]
        if kind == "string":
            sources.append(text[text.index("'") + 1 : -1].replace("''", "'"))
        elif kind == "escaped":
            sources.append(text[1:-1].replace('\\"', '"'))
        elif kind == "quoted":
            sources.append(text[len(token["tag"]) : -len(token["tag"])])
        elif kind == "number":
            sources.append(int(text) if text.lstrip("-").isdecimal() else 0.5)
        elif kind == "name":
            sources.append(Bound(token["name"]))
        else:
            sources.append(Bound(next(positions) if kind == "next" else int(text[1:]) - 1))
        return "\0"

    text = " ".join(_tokens(style).sub(replaced, sql.replace("\0", "")).split())
    # A trigger's body is not run now. Its slots stay, to keep the count.
    if "TRIGGER" in text.upper():
        text = _TRIGGER.sub(lambda found: "TRIGGER " + "\0" * found[0].count("\0"), text)
    remaining = iter(sources)
    found = (_template(each.strip(), remaining) for each in text.split(";"))
    return tuple(each for each in found if each.kind)


_cached = lru_cache(maxsize=512)(_templates)


def _template(text: str, remaining: Iterator[Source]) -> Template:
    groups: list[tuple[Source, ...]] = []

    def numbered(found: re.Match[str]) -> str:
        taken = [next(remaining) for _ in range(found[0].count("\0"))]
        shape = f"{found['head']}(\0)" if found["head"] else "\0"
        if found["row"]:
            shape = found["values"] + found["row"]
        width = shape.count("\0")
        for column in range(width):
            shape = shape.replace("\0", f"'_{len(groups)}'", 1)
            groups.append(tuple(taken[column::width]))
        return shape

    text = _SLOTS.sub(numbered, text)
    is_on_table = bool(_TABLES.search(text))
    kind = _kind(text, is_on_table, groups)
    if not is_on_table and kind not in ("write", "control"):
        return Template(text, kind)  # its values are never looked at
    slots, first_condition = [], len(groups)
    where = text.upper().find("WHERE")
    aliases = {name for column, name in _ALIAS.findall(text) if _COLUMNS.fullmatch(column)}
    for number, found in enumerate(re.finditer(r"'_\d+'", text)):
        before = text[max(0, found.start() - 90) : found.start()]
        slots.append(Slot(groups[number], _is_status(before, aliases)))
        if 0 <= where < found.start():
            first_condition = min(first_condition, number)
    is_upsert = bool(_UPSERT.search(text))
    is_insert = text[:6].upper() == "INSERT" and not is_upsert
    changes_rows = kind == "write" or bool(_CHANGE.match(text))
    first_condition = 0 if is_upsert else first_condition
    is_on_table = is_on_table or kind == "write"
    return Template(text, kind, tuple(slots), is_on_table, changes_rows, is_insert, first_condition)


def _is_status(before: str, aliases: set[str]) -> bool | None:
    """Whether the value after this text meets a watched column. None if that is not plain."""
    if not (compared := _COMPARED.search(before)):
        return None
    if _COLUMNS.fullmatch(compared["column"]):
        return True
    return None if compared["wrapping"] or compared["column"] in aliases else False


def _kind(text: str, is_on_table: bool, groups: list[tuple[Source, ...]]) -> str:
    upper = text.upper()
    if _CONTROL.match(text):
        return "control"
    if change := _CHANGE.match(text):
        verb = change[1].upper()
        sets_column = verb in ("INSERT", "REPLACE") or _COLUMNS.search(text)
        return "write" if is_on_table and sets_column and upper[:6] != "DELETE" else "context"
    if upper.startswith(("DO ", "PREPARE ")):  # a write that the judge will find unreadable
        body = f"{text} {groups[:1]}"
        hides_write = "UPDATE" in body.upper() and _TABLES.search(body) and _COLUMNS.search(body)
        return "write" if hides_write else ""
    if upper.startswith("LOCK ") or any(each in upper for each in _LOCKING):
        return "context"
    if upper.startswith("CREATE TABLE"):
        return "schema" if is_on_table else ""
    return "read" if upper.startswith(("SELECT", "WITH", "(")) else ""
