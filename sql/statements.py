"""Sends each statement to what can read it."""

from collections.abc import Callable
from itertools import islice

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from . import commands, transfers
from .alter import alter
from .calls import note_sequence_use
from .catalog import TEMPORARY
from .changes import reader
from .create import create
from .cursor import TOO_DEEP, TokenCursor, UnreadableSql, script
from .drop import drop, truncate
from .footprint import PASSIVE, Action, Footprint
from .mentions import note_mentions
from .moves import rename_tables
from .rows import note_added_rows, write
from .session import SqlSession
from .transactions import note_transaction

_SETTINGS = (
    "BEGIN START COMMIT END ROLLBACK SAVEPOINT RELEASE SET RESET USE PRAGMA DECLARE DISCARD "
    "CHECKPOINT INSTALL DETACH NOTIFY LISTEN UNLISTEN FLUSH UNLOCK"
)
_HANDLERS: dict[str, Callable[[SqlSession, TokenCursor], None]] = {
    "CREATE": create,
    "ALTER": alter,
    "RENAME": rename_tables,
    "DROP": drop,
    "TRUNCATE": truncate,
    "COPY": transfers.copy,
    "LOAD": transfers.load,
    "EXPORT": transfers.export,
    "REFRESH": commands.refresh,
    "REINDEX": commands.reindex,
    "COMMENT": commands.comment,
    "CALL": commands.call,
    "DO": commands.do,
    "EXPLAIN": commands.explain,
    "ATTACH": commands.attach,
    "SHOW": commands.show,
    **dict.fromkeys(("LOCK", "LOCK TABLES"), commands.lock),
    **dict.fromkeys(("GRANT", "REVOKE"), commands.grant),
    **dict.fromkeys(("DESCRIBE", "DESC", "SUMMARIZE"), commands.describe),
    **dict.fromkeys(("VACUUM", "ANALYZE", "ANALYSE", "CLUSTER", "OPTIMIZE"), commands.maintain),
    **dict.fromkeys((*_SETTINGS.split(), "UNLOCK TABLES", "BEGIN TRANSACTION"), commands.setting),
}
QUERIES = {"SELECT", "WITH", "VALUES", "TABLE", "FROM", "(", "PIVOT", "UNPIVOT"}
_ROW_STATEMENTS = {"INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE"}
STATEMENT_STARTS = {*QUERIES, *_ROW_STATEMENTS, *_HANDLERS}
# DuckDB's ways to say "every column", and how many of the words say enough.
_SHORTHANDS = (
    (["BY", "POSITION"], 0),
    (["INSERT", "BY", "NAME"], 1),
    (["UPDATE", "BY", "NAME"], 1),
    (["UPDATE", "SET", "*"], 1),
)
_ROW_TREES = (exp.Query, exp.Values, exp.Table, exp.Pivot, exp.DML, exp.MultitableInserts)


def analyse(session: SqlSession, sql: str) -> Footprint:
    """Run a step's SQL against the session's catalog. What is unreadable is noted, not raised."""
    footprint = session.footprint
    try:
        if not (found := script(session.grammar, sql)):
            raise UnreadableSql("it holds no statement")
        for statement in found:
            session.run(statement)
    except UnreadableSql as error:
        footprint.unreadable = str(error)
    except RecursionError:
        footprint.unreadable = TOO_DEEP
    session.commit()
    footprint.rerun = session.reruns.verdict(footprint)
    return footprint


def run_statement(session: SqlSession, code: TokenCursor) -> None:
    code.check_punctuation()
    note_mentions(session, code)
    note_transaction(session, code)
    if code.word == "BEGIN" and code.ahead(1) in STATEMENT_STARTS:
        code = code.slice(1)  # a block in a BigQuery or Snowflake script
    if handler := _HANDLERS.get(code.word):
        code.skip()
        handler(session, code)
    elif code.word in QUERIES or code.word in _ROW_STATEMENTS:
        run_tree(session, parse_rows(code))
    elif code.word == "EXECUTE":
        raise UnreadableSql("it builds SQL as it runs, with EXECUTE")
    else:
        first = code.tokens[0].text[:40]
        raise UnreadableSql(f"no statement that plangate knows starts with {first!r}")


def parse_rows(code: TokenCursor) -> exp.Expr:
    """Parse a query or a change of rows, leaving out the few words that sqlglot trips on."""
    tokens, words = code.tokens, code.words
    replaces = words[0] == "REPLACE"
    if replaces:
        first = tokens[0]
        tokens[0] = Token(TokenType.INSERT, "INSERT", first.line, first.col, first.start, first.end)
    if words[:2] == ["UPDATE", "OR"]:
        code.cut(1, 3)
    if "OVERRIDING" in words and words[(at := words.index("OVERRIDING")) + 2 :][:1] == ["VALUE"]:
        code.cut(at, at + 3)
    for phrase, kept in _SHORTHANDS if code.grammar.name == "duckdb" else ():
        for at in reversed(range(len(words))):
            is_sorting = words[at - 1] in ("ORDER", "GROUP", "PARTITION")  # by a column, position
            if words[at : at + len(phrase)] == phrase and not is_sorting:
                code.cut(at + kept, at + len(phrase))
    tree = code.parse()
    if not isinstance(tree, _ROW_TREES):
        raise UnreadableSql("it is not a query")
    if replaces:
        tree.set("alternative", "replace")
    return tree


def run_tree(session: SqlSession, tree: exp.Expr) -> None:
    if isinstance(tree, exp.Select) and not tree.expressions and not tree.args.get("from_"):
        raise UnreadableSql("it selects nothing")
    reading, footprint = reader(session), session.footprint
    before = len(footprint.accesses)
    if isinstance(tree, exp.MultitableInserts):
        reading.query(tree.args["source"])
        for insert in tree.find_all(exp.Insert):
            table = session.relation(session.grammar.parts(next(insert.find_all(exp.Table))))
            note_added_rows(session, table, [])
            write(session, table, Action.INSERTS)
    else:
        result = reading.query(tree)
        if (into := tree.args.get("into")) and isinstance(into.this, exp.Table):
            name = session.new_name(session.grammar.parts(into.this))
            name = name._replace(schema=TEMPORARY) if into.args.get("temporary") else name
            session.make(result._replace(name=name))
    if footprint.side_effects and isinstance(tree, exp.Select):
        note_sequence_use(session, tree)
    added = islice(footprint.accesses, before, None) if len(footprint.accesses) > before else ()
    changed = [access.name for access in added if access.action not in PASSIVE]
    for use in reading.uses:
        session.read(*use)
    if changed:
        others = {*changed, *(name for name, _ in reading.uses)}
        footprint.related += [(name, changed[0]) for name in others]
