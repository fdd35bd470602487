"""Reads procedural code for the SQL in it, and for what its tests and handlers guard."""

import re
from dataclasses import dataclass, field

from .catalog import EVERY_COLUMN
from .cursor import (
    MOST_NESTING,
    STRINGS,
    TOO_DEEP,
    TokenCursor,
    UnreadableSql,
    statements,
    tokenize,
)
from .footprint import ROW_CHANGES, Access, Action
from .session import SqlSession

_STARTS = {"SELECT", "WITH", "INSERT", "UPDATE", "DELETE"}
_INERT = {"RAISE", "NULL", "GET", "EXIT", "CONTINUE", "FETCH", "CLOSE", "MOVE", "LEAVE", "SIGNAL"}
_OPENERS = ("BEGIN ATOMIC", "BEGIN", "IF", "CASE", "LOOP", "WHILE", "FOREACH", "FOR")
_BRANCHES = ("ELSIF", "ELSEIF", "ELSE", "WHEN")
_ENDS = ("END IF", "END CASE", "END LOOP", "END WHILE", "END FOR", "END")
_HEADED = ("IF", "ELSIF", "ELSEIF", "WHEN", "CASE", "WHILE", "FOR", "FOREACH")
_ASKS_THE_CATALOG = re.compile(r"pg_\w+|information_schema|to_reg\w+|reg(class|type)|enum_range")


@dataclass(slots=True)
class _Frame:
    """An open BEGIN, IF or loop."""

    opener: str
    start: int  # where its risks begin in the session's list
    words: set[str] = field(default_factory=set)  # the names that its conditions look at
    tolerant: bool = False
    handling: bool = False  # past EXCEPTION
    leaves: bool = False  # it holds a RETURN, so it also guards what follows it

    @property
    def is_test(self) -> bool:
        return self.opener in ("IF", "CASE")


def run_block(session: SqlSession, block: TokenCursor) -> None:
    with session.within("has_variables"):
        _Block(session, catches=block.has("EXCEPTION WHEN")).run(block)


class _Block:
    def __init__(self, session: SqlSession, *, catches: bool) -> None:
        self.session, self.catches = session, catches
        self.frames: list[_Frame] = []
        self.closed: list[tuple[_Frame, int]] = []  # each with where its risks end
        self.sources: dict[str, set[str]] = {}  # the names behind each variable
        self.declaring = False

    def run(self, block: TokenCursor) -> None:
        session = self.session
        for statement in statements(block):
            # Elsewhere each variable has a DECLARE of its own.
            self.declaring &= session.grammar.name in ("postgres", "snowflake")
            if statement.take("< <", "<<"):  # a label
                statement.until("DECLARE", "BEGIN", "LOOP", "FOR", "WHILE")
            while word := statement.take(*_ENDS, *_OPENERS, *_BRANCHES, "DECLARE", "EXCEPTION"):
                self._control(statement, word)
            if statement:
                self._note_sources(statement)
                if not self.declaring:
                    self._statement(statement)
        changes = session.footprint.changes() if self.closed else []
        for frame, end in self.closed:
            # A trigger that compares OLD with NEW finds no difference the second time.
            if "old" in frame.words or _is_turned(frame.words, changes):
                session.reruns.excuse(frame.start, None if frame.leaves else end)

    def _control(self, statement: TokenCursor, word: str) -> None:
        frames, reruns = self.frames, self.session.reruns
        if word in ("DECLARE", "BEGIN", "BEGIN ATOMIC"):
            self.declaring = word == "DECLARE"
        if word in _OPENERS:
            if len(frames) >= MOST_NESTING:
                raise UnreadableSql(TOO_DEEP)
            frames.append(_Frame(word, len(reruns.risks)))
        frame = frames[-1] if frames else _Frame("BEGIN", 0)
        if word == "EXCEPTION":
            frame.handling = True
            if reruns.fails(frame.start):  # which rolls back all since BEGIN
                reruns.excuse(frame.start)
        elif word in _ENDS:
            statement.at = len(statement.words)  # its label
            if frames and frames.pop().words:
                self.closed.append((frame, len(reruns.risks)))
        elif word in _HEADED:
            self._header(statement, word, frame)
        elif word == "ELSE":
            frame.tolerant = True

    def _header(self, statement: TokenCursor, word: str, frame: _Frame) -> None:
        """Step over the condition of an IF or a loop, reading any query in it."""
        header = statement.until("THEN", "LOOP", "DO")
        statement.skip()
        if word == "FOR":
            header.seek("IN")
        if frame.is_test or word == "WHILE" or header.has("WHERE"):
            frame.words |= self._behind(header)
        if frame.is_test:
            # IF NOT EXISTS (...) is about what the branch makes, not about what it needs.
            is_about_absence = word == "IF" and header.take("NOT EXISTS")
            frame.tolerant = not is_about_absence or header.has("AND EXISTS")
        with self.session.within("guarded"):
            _queries_in(self.session, header)

    def _behind(self, code: TokenCursor) -> set[str]:
        """The bare names in some code, and those behind its variables."""
        words = {each.text.lower() for each in code.tokens if each.token_type not in STRINGS}
        return words.union(*(self.sources[word] for word in words & self.sources.keys()))

    def _note_sources(self, statement: TokenCursor) -> None:
        code, words = statement.rest(), self._behind(statement)
        filled = [code.word] if self.declaring or _assigns(code) else []
        if code.word == "GET":  # GET DIAGNOSTICS n = ROW_COUNT
            filled, words = code.words[2:3], self.sources.get("found", set())
        elif code.word in ("SELECT", "WITH", "UPDATE", "DELETE"):
            code.until("INTO")
            filled = code.until("FROM").words[1:] if code.ahead(-1) != "INSERT" else []
        for name in (*filled, "FOUND"):
            self.sources[name.lower()] = words

    def _statement(self, statement: TokenCursor) -> None:
        session, frames = self.session, self.frames
        if frames and frames[-1].is_test and statement.word == "RETURN":
            frames[-1].leaves = True
        with (
            session.within("guarded", any(frame.handling for frame in frames)),
            session.within("conditional", self.catches or any(f.is_test for f in frames)),
            session.within("tolerant", self.catches or any(f.tolerant for f in frames)),
            session.within("looping", any(f.opener in ("LOOP", "WHILE") for f in frames)),
        ):
            _body_statement(session, statement)


def _is_turned(words: set[str], changes: list[Access]) -> bool:
    """Whether a condition over these names can have another answer after these changes."""
    asks_the_catalog = any(map(_ASKS_THE_CATALOG.fullmatch, words))
    for action, name, part in changes:
        if action not in ROW_CHANGES:
            if asks_the_catalog:
                return True
        elif name.name.lower() in words:
            is_whole = action != Action.UPDATES or part is None or part == EVERY_COLUMN
            if is_whole or (part and part.name.lower() in words):
                return True
    return False


def _queries_in(session: SqlSession, code: TokenCursor) -> None:
    if code.word == "EXECUTE":
        raise UnreadableSql("it builds SQL as it runs, with EXECUTE")
    if code.word in _STARTS:
        _body_statement(session, code)
        return
    while code:
        if code.word == "(" and code.ahead(1) in _STARTS:
            session.run(code.group())
        else:
            code.at += 1


def _body_statement(session: SqlSession, statement: TokenCursor) -> None:
    if statement.take("PERFORM"):
        session.run(tokenize(session.grammar, f"select {statement.text()}"))
    elif statement.take("RETURN QUERY", "RETURN", "ASSERT", "OPEN") or _assigns(statement):
        _queries_in(session, statement)
    elif statement.word not in _INERT:
        session.run(_without_into(statement.rest()))


def _assigns(statement: TokenCursor) -> bool:
    return ":=" in (statement.ahead(1), statement.ahead(3)) or statement.ahead(1) in ("=", ".")


def _without_into(statement: TokenCursor) -> TokenCursor:
    """Here `SELECT ... INTO x` and `RETURNING ... INTO x` fill variables."""
    while statement.seek("INTO"):
        start = statement.at - 1
        if statement.ahead(-2) not in ("INSERT", "MERGE", "REPLACE", "IGNORE"):
            statement.take("STRICT")
            statement.take("@", ":")
            statement.name()
            while statement.take(","):
                statement.name()
            statement.cut(start, statement.at)
            break
    statement.at = 0
    return statement
