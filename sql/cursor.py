"""Splits SQL into statements, and steps through sqlglot's tokens.

sqlglot parses queries and expressions. It gives up on a whole DDL statement for one clause that
it does not know, so the outline of DDL is read from the tokens.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from .dialects import Grammar

MOST_CHARACTERS = 2_000_000
MOST_NESTING = 32
MOST_STRUCTS = 8  # each level doubles the time that sqlglot takes
TOO_DEEP = f"it is nested deeper than the limit of {MOST_NESTING}"

STRINGS = {kind for kind in TokenType if kind.name.endswith("STRING")}
_QUOTED = STRINGS | {TokenType.IDENTIFIER}
_ROUTINES = {"TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"}
_SECOND_STATEMENTS = (
    *("CREATE TABLE", "CREATE INDEX", "CREATE UNIQUE", "CREATE VIEW", "CREATE OR REPLACE"),
    *("ALTER TABLE", "DROP TABLE", "DROP VIEW", "INSERT INTO", "DELETE FROM", "MERGE INTO"),
)
_VERBS = {"UPDATE", *(phrase.split()[0] for phrase in _SECOND_STATEMENTS)}


class UnreadableSql(Exception):
    """The SQL cannot be understood. The message is a clause that says why."""


class TokenCursor:
    """A run of tokens. `words` has each bare token in upper case, and "" for a quoted one."""

    __slots__ = ("at", "grammar", "sql", "tokens", "words")

    def __init__(self, grammar: Grammar, sql: str, tokens: list[Token], words: list[str]) -> None:
        self.grammar, self.sql, self.tokens, self.words, self.at = grammar, sql, tokens, words, 0

    def __bool__(self) -> bool:
        return self.at < len(self.words)

    @property
    def word(self) -> str:
        return self.words[self.at] if self.at < len(self.words) else ""

    @property
    def is_at_name(self) -> bool:
        """Whether the next token is a name, and no keyword."""
        return self.tokens[self.at].token_type in (TokenType.VAR, TokenType.IDENTIFIER)

    def ahead(self, by: int) -> str:
        return self.words[self.at + by] if 0 <= self.at + by < len(self.words) else ""

    def slice(self, start: int, end: int | None = None) -> "TokenCursor":
        return TokenCursor(self.grammar, self.sql, self.tokens[start:end], self.words[start:end])

    def rest(self) -> "TokenCursor":
        return self.slice(self.at)

    def cut(self, start: int, end: int) -> None:
        del self.tokens[start:end], self.words[start:end]

    def take(self, *phrases: str) -> str:
        """Step over the first of these phrases that comes next, and return it."""
        if word := self.word:
            for phrase in phrases:
                if not phrase.startswith(word):
                    continue
                seen, by = word, 1  # sqlglot fuses some pairs of words, such as PRIMARY KEY
                while phrase.startswith(seen + " "):
                    seen, by = f"{seen} {self.ahead(by)}", by + 1
                if seen == phrase:
                    self.at += by
                    return phrase
        return ""

    def expect(self, *phrases: str) -> str:
        if not (phrase := self.take(*phrases)):
            raise self.unexpected(" or ".join(phrases))
        return phrase

    def end(self) -> None:
        if self:
            raise self.unexpected("the end of the statement")

    def unexpected(self, wanted: str) -> UnreadableSql:
        found = repr(self.tokens[self.at].text[:40]) if self else "nothing"
        return UnreadableSql(f"expected {wanted}, found {found}")

    def skip(self) -> None:
        """Step over one token, or one bracketed group."""
        depth = 0
        while self.at < len(self.words):
            word = self.words[self.at]
            depth += (word in ("(", "[")) - (word in (")", "]"))
            self.at += 1
            if depth <= 0:
                return

    def until(self, *stops: str) -> "TokenCursor":
        """Take all before the first of `stops` outside brackets."""
        start = self.at
        while self and self.words[self.at] not in stops:
            self.skip()
        return self.slice(start, self.at)

    def seek(self, *stops: str) -> str:
        """Step past the first of `stops` outside brackets, and return it if there is one."""
        self.until(*stops)
        return self.take(*stops)

    def before(self, stop: str) -> "TokenCursor":
        """Take all before a word that must come, and step over that word."""
        taken = self.until(stop)
        self.expect(stop)
        return taken

    def group(self) -> "TokenCursor":
        if self.word != "(":
            raise self.unexpected("(")
        start = self.at
        self.skip()
        return self.slice(start + 1, self.at - 1)

    def items(self) -> Iterator["TokenCursor"]:
        """Take the rest, split at commas. Those in `struct<a int, b int>` do not count."""
        start, angles = self.at, 0
        while self:
            word = self.words[self.at]
            if word == "<" and self.ahead(-1) in ("ARRAY", "STRUCT", "RANGE", "MAP"):
                angles += 1
            elif angles and word in (">", ">>"):
                angles -= len(word)
            elif word == "," and angles <= 0:
                yield self.slice(start, self.at)
                start = self.at + 1
            self.skip()
        if start < self.at:
            yield self.slice(start, self.at)

    def has(self, phrase: str) -> bool:
        """Whether the phrase is anywhere in the rest."""
        return f" {phrase} " in f" {' '.join(self.words[self.at :])} "

    def string(self) -> str | None:
        if self and self.tokens[self.at].token_type in STRINGS:
            self.at += 1
            return self.tokens[self.at - 1].text
        return None

    def text(self) -> str:
        return self.sql[self.tokens[self.at].start : self.tokens[-1].end + 1] if self else ""

    def identifier(self) -> tuple[str, bool]:
        word = self.word
        if not self or (word and not (word[0].isalnum() or word[0] == "_")):
            raise self.unexpected("a name")
        self.at += 1
        return self.tokens[self.at - 1].text, not word

    def column(self) -> str:
        return self.grammar.column(*self.identifier())

    def columns(self) -> list[str]:
        """A bracketed list, of which each item starts with a column's name."""
        return [item.column() for item in self.group().items()]

    def columns_if_listed(self) -> list[str]:
        return self.columns() if self.word == "(" else []

    def name(self) -> list[str]:
        """A dotted name, folded."""
        parts = [self.identifier()]
        is_bigquery = self.grammar.name == "bigquery"
        while joint := self.take(".", "-") if is_bigquery else self.take("."):
            part = self.identifier()
            parts.append(part if joint == "." else (f"{parts.pop()[0]}-{part[0]}", False))
        if is_bigquery:
            return [piece for text, _ in parts for piece in text.split(".")]
        return [self.grammar.table(*part) for part in parts]

    def parse(self, into: type[exp.Expr] | None = None) -> exp.Expr:
        """Hand the rest to sqlglot, as a statement or as an expression."""
        tokens = self.tokens[self.at :]
        # On some nestings sqlglot backtracks without end, building the same nodes again and again.
        parser = self.grammar.sqlglot.parser(max_nodes=5_000 + 20 * len(tokens))
        self.at = len(self.tokens)
        try:
            parse = partial(parser.parse_into, into) if into else parser.parse
            trees = parse(tokens, self.sql)
        except ParseError as error:
            if isinstance(error.__cause__, RecursionError):
                raise UnreadableSql(TOO_DEEP) from None
            first = error.errors[0] if error.errors else {}
            problem = str(first.get("description", "")).split(" but got ")[0].split(" for <")[0]
            if "nodes" in problem:
                raise UnreadableSql("its calls or joins are nested too deeply to parse") from None
            raise UnreadableSql(f"{problem} near {str(first.get('highlight'))[:40]!r}") from None
        except (SqlglotError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise UnreadableSql(f"sqlglot cannot parse it ({type(error).__name__})") from None
        if not trees or trees[0] is None:
            raise UnreadableSql("part of it is missing")
        return trees[0]

    def check_punctuation(self) -> None:
        openers: list[str] = []  # the word before each open bracket
        for at, word in enumerate(self.words):
            if word in ("(", "[", "{"):
                openers.append(self.words[at - 1])
                if len(openers) > MOST_NESTING:
                    raise UnreadableSql(TOO_DEEP)
                if openers.count("STRUCT") > MOST_STRUCTS:
                    raise UnreadableSql(f"its structs are nested too deeply: past {MOST_STRUCTS}")
            elif word in (")", "]", "}"):
                if not openers:
                    raise UnreadableSql("a bracket is closed that was never opened")
                openers.pop()
        if openers:
            raise UnreadableSql("a bracket is never closed")
        # sqlglot forgives a comma at the end of a list, and most servers do not.
        if not self.grammar.allows_trailing_commas:
            for word, after in pairwise([*self.words, ")"]):
                if word == "," and after in (")", "FROM", "WHERE"):
                    raise UnreadableSql("a comma has nothing after it")

    def check_is_one_statement(self) -> None:
        """Where we skip options that we do not know, a second statement could pass for some."""
        rest = self.rest()
        while rest.until(*_VERBS) is not None and rest:
            is_update = rest.word == "UPDATE" and rest.ahead(-1) not in ("ON", "FOR", "KEY")
            if (is_update and rest.has("SET")) or rest.take(*_SECOND_STATEMENTS):
                raise UnreadableSql("a semicolon is missing between two statements")
            rest.skip()


def tokenize(grammar: Grammar, sql: str) -> TokenCursor:
    try:
        tokens = grammar.tokenizer(grammar.sqlglot).tokenize(sql)
    except SqlglotError:
        raise UnreadableSql("a quote or comment is never closed") from None
    words = ["" if token.token_type in _QUOTED else token.text.upper() for token in tokens]
    return TokenCursor(grammar, sql, tokens, words)


def statements(whole: TokenCursor) -> Iterator[TokenCursor]:
    """Split at semicolons, other than those in the BEGIN ... END of a trigger or routine."""
    words, start, blocks, brackets, is_routine = whole.words, 0, 0, 0, False
    for at, word in enumerate(words):
        if word == ";":
            if blocks <= 0 and not (brackets > 0 and "RULE" in words[start : start + 4]):
                if at > start:
                    yield whole.slice(start, at)
                start, blocks, brackets, is_routine = at + 1, 0, 0, False
        elif word in ("(", ")"):
            brackets += 1 if word == "(" else -1
        elif word in _ROUTINES and words[start] == "CREATE" and at - start < 12 and not brackets:
            is_routine = True
        elif is_routine and word in ("BEGIN", "CASE") and words[at - 1] != "END":
            blocks += 1
        elif is_routine and word == "END":
            blocks -= words[at + 1 : at + 2] not in (["IF"], ["LOOP"], ["WHILE"], ["REPEAT"])
    if start < len(words):
        yield whole.slice(start)


def script(grammar: Grammar, sql: str) -> list[TokenCursor]:
    """The statements of one step or probe."""
    if len(sql) > MOST_CHARACTERS:
        raise UnreadableSql(f"it is longer than the limit of {MOST_CHARACTERS:,} characters")
    return list(statements(tokenize(grammar, sql)))
