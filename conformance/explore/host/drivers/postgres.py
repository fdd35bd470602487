"""What the PostgreSQL drivers share. The server itself is asked who waits for a lock."""

import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..strands import Progress, StoreCall, StoreSession, unscheduled
from .statements import classify

_ASK = (
    "SELECT CASE WHEN cardinality(pg_blocking_pids(pid)) > 0 THEN 'blocked'"
    " WHEN state = 'active' THEN 'busy' ELSE 'answered' END FROM pg_stat_activity WHERE pid = {}"
)
_COUNTS_ROWS = ("INSERT", "UPDATE", "DELETE")


class Probe(NamedTuple):
    ask: Callable[[str], Any]  # gives the first value, or None
    close: Callable[[], object]


_probes: dict[object, Probe] = {}  # by server
sessions: weakref.WeakKeyDictionary[Any, "PostgresSession"] = weakref.WeakKeyDictionary()


def close_probes() -> None:
    """After each execution, since fresh() may drop the database."""
    while _probes:
        _probes.popitem()[1].close()


class PostgresSession(StoreSession):
    def __init__(self, connection: Any, error: type[Exception], pid: int, server: object) -> None:
        super().__init__("PostgreSQL", error)
        self.connection, self._pid, self._server = weakref.ref(connection), pid, server
        self.took_advisory_lock = False

    def open_probe(self) -> Probe:
        raise NotImplementedError

    def progress(self) -> Progress:
        found = self.state() or "answered"
        self.was_blocked |= found == "blocked"
        return found

    def state(self) -> Progress | None:
        """None once the server has let the connection go."""
        with unscheduled():
            if self._server not in _probes:
                _probes[self._server] = self.open_probe()
            found: Progress | None = _probes[self._server].ask(_ASK.format(self._pid))
        return found


def call_of(
    session: PostgresSession, query: Any, values: object, rows: Callable[[Any], object]
) -> StoreCall:
    """`rows` tells from the result how many rows the statement touched."""
    text = query.decode(errors="replace") if isinstance(query, bytes) else query
    if not isinstance(text, str):  # composed
        text = str(query)
        with suppress(Exception):
            text = query.as_string(session.connection())
    label, kind = classify(text, functions_write=True)
    session.was_blocked = False
    session.took_advisory_lock |= "advisory_lock" in text
    is_counted = label.startswith(_COUNTS_ROWS) and ";" not in text.rstrip("; \n")
    changed = (lambda result: rows(result) != 0) if is_counted else None
    return StoreCall(label, kind, session, text, values, changed)


def session_of(connection: Any, make: Callable[[Any], PostgresSession]) -> PostgresSession:
    return sessions.get(connection) or sessions.setdefault(connection, make(connection))


def housekeeping(session: StoreSession) -> Callable[..., StoreCall]:
    return lambda *_, **__: StoreCall("", None, session)
