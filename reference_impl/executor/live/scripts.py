"""Cuts a step's SQL into statements, and groups them into as few transactions as they allow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from ....sql.cursor import UnreadableSql, statements, tokenize
from ....sql.dialects import Grammar

# Matched against a statement's bare words. The server's refusal reveals any that are not here.
_ALONE = re.compile(
    r"(CREATE (UNIQUE )?INDEX|DROP INDEX) CONCURRENTLY |(REINDEX|ALTER TABLE) .*\bCONCURRENTLY "
    r"|(VACUUM|ALTER SYSTEM|(CREATE|DROP) (DATABASE|TABLESPACE)|REINDEX (SCHEMA|DATABASE|SYSTEM)) "
    r"|ALTER TYPE .*\bADD VALUE "  # the value cannot be used until it is committed
    r"|PRAGMA (\w+ \. )?(JOURNAL_MODE|WAL_CHECKPOINT) "
)
_SETTING = re.compile(
    r"SET (?!LOCAL |TRANSACTION |CONSTRAINTS )|(RESET|ATTACH|DETACH) "
    r"|PRAGMA (\w+ \. )?(FOREIGN_KEYS|SYNCHRONOUS|TEMP_STORE|LEGACY_ALTER_TABLE|RECURSIVE_TRIGGERS"
    r"|CACHE_SIZE|PAGE_SIZE|AUTO_VACUUM|CASE_SENSITIVE_LIKE|IGNORE_CHECK_CONSTRAINTS) [=(]"
)
_CLOSES = re.compile(r"(COMMIT|END|ROLLBACK|ABORT) (?!(\w+ )?TO )")

Role = Literal["work", "alone", "setting", "opens", "closes"]


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    role: Role = "work"


@dataclass(frozen=True, slots=True)
class Batch:
    """Statements `start` up to `end`: one transaction, or else a single statement outside any."""

    start: int
    end: int
    body: Sequence[Statement]
    is_transaction: bool = True
    opener: str | None = None
    closer: str = "commit"


def split(sql: str, grammar: Grammar) -> list[Statement]:
    try:
        whole = tokenize(grammar, sql)
    except UnreadableSql:
        return [Statement(sql)]  # the database will say what is wrong with it
    after = {id(token): then.start for token, then in pairwise(whole.tokens)}
    script = []
    for code in statements(whole):
        text = sql[code.tokens[0].start : after.get(id(code.tokens[-1]))]
        script.append(Statement(text.rstrip(), _role(code.words)))
    return script


def _role(bare_words: Sequence[str]) -> Role:
    words = " ".join(bare_words) + " "
    if words.startswith(("BEGIN ", "START TRANSACTION ")):
        return "opens"
    if _CLOSES.match(words):
        return "closes"
    return "alone" if _ALONE.match(words) else "setting" if _SETTING.match(words) else "work"


def batches(script: Sequence[Statement], start: int = 0) -> Iterator[Batch]:
    """Raises `ValueError` for a transaction that is left open."""
    while start < len(script):
        role, end = script[start].role, start + 1
        if role == "opens":
            while end < len(script) and script[end].role != "closes":
                end += 1
            if end == len(script):
                raise ValueError("it begins a transaction and does not end it")
            opener, closer, body = script[start].text, script[end].text, script[start + 1 : end]
            if re.search(r"\band\s+chain\b", closer, re.IGNORECASE):
                raise ValueError("it chains transactions; write COMMIT; BEGIN")
            yield Batch(start, end := end + 1, body, opener=opener, closer=closer)
        elif role == "work":
            while end < len(script) and script[end].role in ("work", "setting"):
                end += 1
            while script[end - 1].role == "setting":  # some take effect only outside a transaction
                end -= 1
            body = script[start:end]
            closes = next(
                (at for at in range(end, len(script)) if script[at].role != "setting"), end
            )
            if closes < len(script) and script[closes].role == "closes":
                body, end = script[start:closes], closes + 1
                yield Batch(start, end, body, closer=script[closes].text)
            else:
                yield Batch(start, end, body)
        elif role != "closes":
            yield Batch(start, end, script[start:end], is_transaction=False)
        start = end


def end_of_work(script: Sequence[Statement]) -> int:
    """Once this many statements are done, the rest change nothing that lasts."""
    lasting = (each for each in batches(script) if any(s.role != "setting" for s in each.body))
    return max((each.end for each in lasting), default=len(script))
