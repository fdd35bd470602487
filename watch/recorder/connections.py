"""Tells where the application's transactions on one connection begin and end.

A driver and the ORM above it each have a `Connection`. While the ORM sends a statement, it alone
records it, and the driver's only follows the isolation level.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from . import log, running, senders
from .templates import Bound, Template, is_plain, templates_of
from .transactions import Origin, Sent, Transaction

sending: ContextVar[Connection | None] = ContextVar("sending", default=None)  # an ORM's

_LEVEL = re.compile(r"SERIALIZABLE|REPEATABLE.{1,2}READ|READ.(?:UN)?COMMITTED|IMMEDIATE|EXCLUSIVE")
_IMPLICIT = "implicit"
_PLAIN = Origin()
_connections: WeakKeyDictionary[Any, Connection] = WeakKeyDictionary()
_schemas: set[str] = set()


class Connection:
    _scope: object  # the block or savepoint that is the application's transaction, if any
    _opened_in: tuple[str, ...] | None  # the tests' stage, if that scope may be a test's wrapper
    _level: str | None  # as this transaction's SQL has set it
    _last_level: str | None  # all told, at the latest statement

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.origin = _PLAIN  # of the statement that the ORM is about to send
        self.is_muted = False
        self._default_level: str | None = None
        self._orm: Connection | None = None
        self._driver: Connection | None = None
        self.end()

    def end(self) -> None:
        """The database's transaction is over."""
        self._is_wrapped = False  # in a transaction that a test's set-up opened
        self._orm = None
        self._restart()

    def open(self, scope: object, *, is_own: bool = False) -> None:
        """A block or a savepoint begins. The outermost of the application's is its transaction."""
        self._notice_wrapper()
        if is_own and (self._is_wrapped or self._opened_in):
            self._restart()
            self._is_wrapped = True
        if self._scope is None:
            self._scope = scope
            self._opened_in = None if is_own or senders.is_in_source() else running.stage()

    def close(self, scope: object) -> None:
        if scope == self._scope:
            self._restart()

    def sent(
        self,
        sql: str,
        rows: Iterable[Any],
        *,
        style: str,
        autocommit: bool,
        level: str | None = None,
        generated: Callable[[], Iterable[Any]] = tuple,
    ) -> None:
        """A statement has run, once for each row of parameters."""
        if (orm := sending.get()) is not None and orm is not self:
            self.carried(orm, sql, style, level)
            return
        for template in () if self.is_muted else templates_of(sql, style, bool(self.origin.locks)):
            self._notice_wrapper()
            if template.kind == "control":
                self._control(template, follows_scopes=True)
                continue
            if self._scope is None and not autocommit and not self._is_wrapped:
                self._scope = _IMPLICIT
            self._note_level(level)
            if template.kind == "schema":
                self._note_schema(template.text)
            elif (transaction := self._current(autocommit)) or template.kind == "write":
                sent = Sent(template, self.dialect, self.origin, self._last_level, generated)
                for row in rows:
                    (transaction or Transaction()).add(sent, row)

    def carried(self, orm: Connection, sql: str, style: str, level: str | None) -> None:
        """The driver has run a statement for the ORM, which records it."""
        self._orm, orm._driver = orm, self
        for template in () if is_plain(sql) else templates_of(sql, style, False):
            if template.kind == "control":
                self._control(template, follows_scopes=False)
        self._note_level(level)

    def _note_level(self, asked: str | None) -> None:
        below = self._driver._last_level if self._driver else None
        self._last_level = self._level or level_in(asked) or self._default_level or below

    def _current(self, autocommit: bool) -> Transaction | None:
        if self._orm is not None and self._orm._scope is not None:
            return self._orm._transaction  # the driver is used by hand, in the ORM's transaction
        return None if self._scope is None and autocommit else self._transaction

    def _restart(self) -> None:
        self._scope = self._opened_in = self._level = self._last_level = None
        self._transaction = Transaction()

    def _notice_wrapper(self) -> None:
        if self._opened_in and self._opened_in != running.stage():
            self._restart()
            self._is_wrapped = True

    def _control(self, template: Template, *, follows_scopes: bool) -> None:
        values = (each for slot in template.slots for each in slot.sources)
        text = " ".join([template.text, *(str(v) for v in values if not isinstance(v, Bound))])
        words = text.upper().replace('"', "").split()
        if words[0] in ("BEGIN", "START"):
            if follows_scopes:
                self.open("BEGIN")
            self._level = level_in(text)
        elif words[0] == "SET":
            self._set_level(text.upper())
        elif not follows_scopes:
            return
        elif words[0] == "SAVEPOINT":
            self.open(words[-1])
        elif words[0] == "RELEASE" or (words[0] == "ROLLBACK" and "TO" in words):
            self.close(words[-1])
        else:
            self.end()

    def _set_level(self, text: str) -> None:
        if "ISOLATION" in text and text.startswith(("SET SESSION", "SET DEFAULT_")):
            self._default_level = level_in(text)
        elif "ISOLATION" in text:
            self._level = level_in(text)

    def _note_schema(self, text: str) -> None:
        if text not in _schemas:
            _schemas.add(text)
            log.append("Schema", text=text, dialect=self.dialect)


def connection_of(owner: Any, dialect: str) -> Connection:
    if (connection := _connections.get(owner)) is None:
        connection = _connections[owner] = Connection(dialect)
    return connection


def sent_by(orm: Connection, send: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    token = sending.set(orm)
    try:
        return send(*args, **keywords)
    finally:
        sending.reset(token)


@lru_cache(maxsize=32)
def level_in(text: object) -> str | None:
    found = text and _LEVEL.search(str(getattr(text, "name", text)).upper())
    return re.sub(r"[\W_]+", " ", found[0]) if isinstance(found, re.Match) else None


def noting_each(rows: Any, note: Callable[[list[Any]], None]) -> tuple[Any, Iterable[Any]]:
    """The rows for `executemany`, and those to note after it. A stream is noted as it passes."""

    def passing() -> Iterator[Any]:
        for row in rows:
            yield row
            note([row])

    is_stream = isinstance(rows, Iterable) and not isinstance(rows, Sequence)
    return (passing(), ()) if is_stream else (rows, rows or ())


def generated_keys(cursor: Any) -> list[Any]:
    """What an INSERT returned, left in place for its caller to fetch. Empty if it is unknown."""
    if result := getattr(cursor, "pgresult", None):  # psycopg
        cells = ((r, c) for r in range(result.ntuples) for c in range(result.nfields))
        is_text = result.nfields and result.fformat(0) == 0
        return [bytes(result.get_value(*cell) or b"") for cell in cells] if is_text else []
    if rows := getattr(cursor, "_rows", None):  # SQLAlchemy's cursors for async drivers
        return [value for row in rows for value in row]
    if hasattr(cursor, "pgresult_ptr"):  # psycopg2
        if not cursor.description or not cursor.rowcount:
            return []
        rows = cursor.fetchall()
        cursor.scroll(0, "absolute")
        return [v for row in rows for v in (row.values() if isinstance(row, dict) else row)]
    return [last] if (last := getattr(cursor, "lastrowid", None)) else []
