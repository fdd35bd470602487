"""What exists before a plan starts."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.files import read_text
from ...db.urls import Database, redact
from ...spec.errors import CannotCheck
from ...sql.catalog import Catalog
from ...sql.cursor import TOO_DEEP, TokenCursor, UnreadableSql, statements, tokenize
from ...sql.dialects import Grammar, grammar
from ...sql.footprint import Footprint
from ...sql.session import SqlSession
from ...sql.statements import STATEMENT_STARTS, analyse, run_statement
from .documents import refuse_lfs_pointer
from .live_schema import definitions

MOST_SCHEMA_BYTES = 50_000_000

_SHAPING = {"CREATE", "ALTER", "DROP", "RENAME", "DO", "SET", "USE", "ATTACH"}
_NOT_TABLES = {
    *("OPERATOR", "CAST", "RULE", "TEXT", "TRANSFORM", "CONVERSION", "ACCESS", "LARGE"),
    *("FUNCTION", "PROCEDURE", "POLICY", "TRIGGER"),
}
_CLIENT_ONLY = re.compile(
    r"^COPY [^\n]* FROM stdin;\r?\n.*?^\\\.|^\\[a-z](?:[^\n']|'[^\n']*')*+$|^DELIMITER [^\n]*",
    re.MULTILINE | re.DOTALL,
)
_ROWS = re.compile(
    r"^\s*(insert|copy|select (?!pg_catalog)|update|\\ir? )", re.IGNORECASE | re.MULTILINE
)
_INCLUDE = re.compile(r"^\ufeff?[ \t]*\\(?:ir?|include(?:_relative)?)\s", re.MULTILINE)
_BINARIES = {
    b"PGDMP": "is an archive of pg_dump; turn it into SQL with `pg_restore --schema-only`",
    b"SQLite format 3": "is a SQLite database, which goes after --db",
    b"\x1f\x8b": "is compressed with gzip; unpack it",
}
_MYSQL_VERSIONED = re.compile(r"/\*!\d{5} ?(.*?)\*/", re.DOTALL)


@dataclass(frozen=True, slots=True)
class World:
    """A dialect and a schema. Checking never changes one, so build it once and use it again."""

    grammar: Grammar
    catalog: Catalog

    @property
    def dialect(self) -> str:
        return self.grammar.name

    @classmethod
    def unknown(cls, dialect: str = "postgres") -> "World":
        """Whatever a plan reads and does not make is taken to exist."""
        return cls(grammar(dialect), Catalog(complete=False))

    @classmethod
    def from_schema(cls, ddl: str, dialect: str = "postgres", *, name: str = "schema") -> "World":
        """Read DDL: a dump, or migrations one after another."""
        world = cls(grammar(dialect), Catalog(complete=True))
        refuse_lfs_pointer(ddl, name)
        if _ROWS.search(ddl) and not re.search(r"\bcreate\s", ddl, re.IGNORECASE):
            raise CannotCheck(f"{name}: holds no schema: it has no CREATE statement")
        if found := _INCLUDE.search(ddl):
            line = ddl.count("\n", 0, found.start()) + 1
            problem = "includes another file; put its text here, or use --db"
            raise CannotCheck(f"{name}:{line}: {problem}")
        ddl = _CLIENT_ONLY.sub(lambda cut: "\n" * cut[0].count("\n"), ddl.removeprefix("\ufeff"))
        world._load([_MYSQL_VERSIONED.sub(r"\1", ddl) if dialect == "mysql" else ddl], name)
        return world

    @classmethod
    def from_file(cls, path: Path, dialect: str) -> "World":
        with suppress(OSError):  # `read_text` says what is wrong
            _refuse_binary(path)
        ddl = read_text(path, most_bytes=MOST_SCHEMA_BYTES)
        return cls.from_schema(ddl, dialect, name=str(path))

    @classmethod
    def from_database(cls, database: Database) -> "World":
        """Read the schema of a running database, and none of its rows."""
        file = database.target if database.dialect == "sqlite" else None
        world = cls(grammar(database.dialect), Catalog(complete=True, file=file))
        scripts, search_path = definitions(database)
        world._load(scripts, str(database))
        world.catalog.search_path = search_path
        return world

    def footprint(self, sql: str) -> Footprint:
        """What some statements would do here."""
        return analyse(SqlSession(self.grammar, self.catalog.copy(), run_statement, step=0), sql)

    def _load(self, scripts: Iterable[str], name: str) -> None:
        session = SqlSession(self.grammar, self.catalog, run_statement)
        for script in scripts:
            try:
                whole = tokenize(self.grammar, script)
            except UnreadableSql as error:
                raise CannotCheck(f"{name}: {error}") from None
            for statement in statements(whole):
                line = statement.tokens[0].line
                try:
                    if statement.word in _SHAPING or statement.word not in STATEMENT_STARTS:
                        session.run(statement)
                except (UnreadableSql, RecursionError) as error:
                    if _defines_tables(statement):
                        why = error if isinstance(error, UnreadableSql) else TOO_DEEP
                        message = f"{name}:{line}: cannot read this as {self.dialect}: {why}"
                        raise CannotCheck(redact(message)) from None


def _refuse_binary(path: Path) -> None:
    if path.is_file():  # a pipe can be read only once
        with path.open("rb") as file:
            start = file.read(16)
        for mark, what in _BINARIES.items():
            if start.startswith(mark):
                raise CannotCheck(f"{path}: holds no schema as text: it {what}")


def _defines_tables(statement: TokenCursor) -> bool:
    """Whether failing to read it could hide a table. An operator or a cast cannot."""
    statement.at = 0
    if statement.take("CREATE", "ALTER", "DROP"):
        statement.take("OR REPLACE")
        return statement.word not in _NOT_TABLES
    return statement.word not in STATEMENT_STARTS
