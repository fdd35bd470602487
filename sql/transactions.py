"""Statements that a database refuses inside a transaction."""

import re

from .cursor import TokenCursor
from .session import SqlSession

_NEED_AUTOCOMMIT = {
    "postgres": re.compile(
        r"VACUUM|ALTER SYSTEM|DISCARD ALL|CLUSTER$|(CREATE|DROP) (DATABASE|TABLESPACE)"
        r"|(CREATE|DROP) (UNIQUE )?INDEX CONCURRENTLY|ALTER DATABASE .* SET TABLESPACE"
        r"|REINDEX (.* CONCURRENTLY|SCHEMA|DATABASE|SYSTEM)"
        r"|ALTER TABLE .* DETACH PARTITION .* CONCURRENTLY"
    ),
    "sqlite": re.compile(r"VACUUM|BEGIN"),
}
_MOST_WORDS = 20


def note_transaction(session: SqlSession, code: TokenCursor) -> None:
    is_in_block = session.has_variables and session.grammar.name == "postgres"
    refused = _NEED_AUTOCOMMIT.get(session.grammar.name)
    is_inside = (session.in_transaction or is_in_block) and refused
    if refused and is_inside and (found := refused.match(" ".join(code.words[:_MOST_WORDS]))):
        where = "a transaction" if session.in_transaction else "a function or DO block"
        session.footprint.refused = f"{found[0]} inside {where}"
    if code.word.startswith(("BEGIN", "START")):
        session.in_transaction = True
    elif code.word in ("COMMIT", "END") and not code.has("AND CHAIN"):
        session.in_transaction = False
