"""Follows calls into functions, procedures and triggers."""

import re
from contextlib import suppress

from sqlglot import exp

from .blocks import run_block
from .catalog import CatalogEntry, EntryPart, Routine, describe
from .cursor import TOO_DEEP, TokenCursor, UnreadableSql, tokenize
from .footprint import Action
from .session import SqlSession

MOST_CALLS_DEEP = 12

_ACTS_ON_SERVER = re.compile(
    r"pg_(terminate|cancel)_backend|pg_(try_)?advisory_\w+|pg_reload_conf|pg_rotate_logfile"
    r"|pg_stat\w*_reset\w*|pg_(create|drop|copy)_\w+|pg_switch_wal|pg_promote|pg_notify"
    r"|pg_logical_(emit_message|slot_get_\w+)|pg_replication_\w+_(advance|create|drop)"
    r"|pg_backup_\w+|pg_wal_replay_\w+|pg_file_\w+|set_config|dblink\w*|query_to_xml\w*"
    r"|lo_(creat|create|import|export|unlink|put|from_bytea|truncate)|lowrite"
    r"|get_lock|release_(all_)?locks?|load_extension|writefile|system\$(abort|cancel)\w+"
)
_DEFINES = re.compile(r"\b(create|alter|drop)\b", re.IGNORECASE)
_ONLY_LOOKS = re.compile(r"to_reg\w+|pg_\w+|has_\w+_privilege|\w+_description|format_type")


def call(session: SqlSession, node: exp.Anonymous) -> None:
    """Account for a function that sqlglot does not know."""
    called = node.name.lower()
    first = node.expressions[0] if node.expressions else None
    if called in ("nextval", "setval"):
        literal = first.find(exp.Literal) if first else None
        if literal and literal.is_string and literal.find_ancestor(exp.Anonymous) is node:
            sequence = session.resolve(tokenize(session.grammar, literal.name).name())
            session.touch(Action.UPDATES if called == "setval" else Action.NAMES, sequence)
        session.footprint.side_effects.append(f"calls {called}")
    elif _ACTS_ON_SERVER.fullmatch(called):
        session.footprint.side_effects.append(f"calls {called}")
        if called.startswith(("dblink", "query_to_xml")):
            session.footprint.unfollowed.append(f"SQL given to {called}")
    elif not _ONLY_LOOKS.fullmatch(called):
        quoted = isinstance(node.this, exp.Identifier) and node.this.quoted
        parts = [session.grammar.table(node.name, quoted)]
        around = node.parent
        schema = around.args.get("db") if isinstance(around, exp.Table) else None
        if isinstance(around, exp.Dot) and node.arg_key == "expression":
            schema = around.this
        if schema:
            parts.insert(0, session.grammar.table(schema.name, bool(schema.args.get("quoted"))))
        function = session.mention(parts, "function")
        if not (is_read := function and follow(session, function.body)):
            session.footprint.unknown_calls.append(".".join(parts))
        # A bare name that a whole schema lacks is built in. DuckDB writes f(x) as x.f() too.
        is_qualified = len(parts) > 1 and session.grammar.name != "duckdb"
        is_ours = parts[0] != "pg_catalog" and (is_qualified or not session.catalog.complete)
        if (function.problem or (function.body and not is_read)) if function else is_ours:
            session.footprint.unfollowed.append(f"the function {'.'.join(parts)}")


def follow(session: SqlSession, body: str | None) -> bool:
    """Read a body for its effects, as far as possible. Returns whether all of it was read."""
    if body is None:
        return False
    try:
        run_body(session, body)
    except UnreadableSql:
        return False
    return True


def check_body(session: SqlSession, body: str) -> None:
    """PostgreSQL resolves the tables of a SQL function when the function is made."""
    if session.grammar.name != "postgres" or _DEFINES.search(body):
        return
    trial = session.sibling()
    follow(trial, body)
    session.footprint.missing |= trial.footprint.missing
    for access, direct in trial.footprint.accesses.items():
        if direct:
            session.touch(Action.NAMES, access.name, access.part)


def fire_triggers(session: SqlSession, table: CatalogEntry, event: str, *, again: bool) -> None:
    """`again` says whether a second run would still find rows to fire them on."""
    for part, trigger in table.parts.items():
        if isinstance(trigger, Routine) and trigger.enabled and event in trigger.events:
            with session.within("indirect"), session.within("guarded", not again):
                if not follow(session, trigger.body):
                    session.footprint.unfollowed.append(describe(table.name, part))


def hidden_calls(session: SqlSession, code: TokenCursor, *events: str) -> dict[EntryPart, Routine]:
    """The schema's functions that a default, a check or a view calls, as if they were triggers."""
    found, code = {}, code.slice(0)
    while code:
        start = code.at
        if code.ahead(1) in ("(", ".") and code.is_at_name:
            with suppress(UnreadableSql):  # such as t.*
                function = session.find(session.resolve(code.name(), "function"))
                if function and code.word == "(":
                    body = f"select {code.slice(start, code.at).text()}()"
                    part = EntryPart("call of", function.name.name)
                    found[part] = Routine(body, frozenset(events))
        code.at = max(code.at, start + 1)
    return found


def run_body(session: SqlSession, body: str) -> None:
    key = (body, session.guarded, session.conditional, session.indirect)
    if key in session.called:
        return
    if len(session.calling) >= MOST_CALLS_DEEP:
        raise UnreadableSql(TOO_DEEP)
    session.called.add(key)
    session.calling.append(body)
    try:
        run_block(session, tokenize(session.grammar, body))
    except UnreadableSql:
        session.called.discard(key)
        raise
    finally:
        session.calling.pop()


def note_sequence_use(session: SqlSession, tree: exp.Expr) -> None:
    """A query that draws from a sequence draws again when it is repeated."""
    called = {function.name.lower() for function in tree.find_all(exp.Anonymous)}
    if "nextval" in called and not session.guarded:
        session.reruns.note_hazard("changes-again", "it advances the sequence again")
