"""Asks PostgreSQL what a probe would call, before the probe is sent.

A read-only transaction still lets a query end sessions, reset statistics or write through
dblink. So each function that the probe can reach must be one that is known only to look.
"""

import re
from collections.abc import Iterator
from typing import Any

import psycopg

from ....sql.cursor import STRINGS, UnreadableSql, tokenize
from ....sql.dialects import grammar
from .backend import SqlError

# The server marks as volatile whatever acts, and also these, whose answers merely vary.
_ONLY_VARIES = re.compile(
    r"random\w*|clock_timestamp|timeofday|gen_random_\w+|uuid_generate_\w+|uuidv\d|pg_sleep\w*"
    r"|pg_\w+_size|pg_is_in_recovery|pg_(current|last)_\w+|pg_sequence_last_value|pg_partition_\w+"
    r"|pg_(safe_snapshot_)?blocking_pids|pg_lock_status|pg_stat_get_\w+|pg_stat_file|pg_ls_\w+"
    r"|pg_read_(binary_)?file|pg_\w+_actual_version|pgstat\w+|bt_index_check|current_query|lo_get"
)
_RUNS_TEXT = re.compile(r"crosstab\d?|connectby|xpath_table|\w+_to_xml\w*")  # though marked stable
_FUNCTIONS = """
select proname, provolatile = 'v', lanname,
  case when nspname in ('pg_catalog', 'information_schema') or lanname not in ('sql', 'plpgsql')
    then null when prosrc = '' then pg_get_functiondef(p.oid) else prosrc end
from pg_proc p join pg_language l on l.oid = prolang join pg_namespace n on n.oid = pronamespace
where proname = any(%(called)s) and not 'internal'::regtype = any(proargtypes)
"""
# Whatever else runs code when it is named. Objects from 16384 up are not built in.
_DEFINITIONS = """
select pg_get_viewdef(oid) from pg_class
  where relkind = 'v' and oid >= 16384 and relname = any(%(named)s)
union select pg_get_expr(polqual, polrelid) from pg_policy join pg_class c on c.oid = polrelid
  where polqual is not null and relname = any(%(named)s)
union select pg_get_constraintdef(k.oid) from pg_constraint k join pg_type t on t.oid = contypid
  where typname = any(%(named)s)
union select quote_ident(proname) || '()' from pg_proc where oid in (
  select oprcode from pg_operator where oid >= 16384 and strpos(%(symbols)s, oprname) > 0
  union select castfunc from pg_cast k join pg_type t on t.oid = casttarget
    where k.oid >= 16384 and (typname = any(%(named)s) or format_type(t.oid, null) = any(%(named)s))
  union select unnest(array[aggtransfn, aggfinalfn])
    from pg_aggregate join pg_proc a on a.oid = aggfnoid
    where a.oid >= 16384 and a.proname = any(%(called)s))
"""


def refuse_side_effects(connection: psycopg.Connection[tuple[Any, ...]], sql: str) -> None:
    pending, seen = [sql], {sql}
    while pending:
        for text in _reached(connection, pending.pop()):
            if text not in seen:
                seen.add(text)
                pending.append(text)


def _reached(connection: psycopg.Connection[tuple[Any, ...]], sql: str) -> Iterator[str]:
    """The bodies and definitions that `sql` names."""
    names = _names(sql)
    for name, is_volatile, language, body in connection.execute(_FUNCTIONS, names).fetchall():
        if body is not None:
            if "execute" in _names(body)["keywords"]:
                raise _refusal(f"it calls {name}, which builds SQL as it runs")
            yield body
        elif language not in ("c", "internal", "sql", "plpgsql"):
            raise _refusal(f"it calls {name}, whose {language} cannot be read")
        elif (is_volatile and not _ONLY_VARIES.fullmatch(name)) or _RUNS_TEXT.fullmatch(name):
            raise _refusal(f"it calls {name}, which may change something")
    yield from (text for (text,) in connection.execute(_DEFINITIONS, names).fetchall())


def _names(sql: str) -> dict[str, Any]:
    try:
        code = tokenize(grammar("postgres"), sql)
    except UnreadableSql as error:
        raise _refusal(str(error)) from None
    named, called, symbols = [], [], ""
    for at, token in enumerate(code.tokens):
        code.at = at
        if token.token_type in STRINGS:
            continue
        if not code.word and sql[: token.start].upper().endswith("U&"):
            raise _refusal("it spells a name in Unicode escapes")
        named.append(name := code.grammar.column(token.text, quoted=not code.word))
        if code.ahead(1) == "(" or code.ahead(-1) == ".":  # `x.f` can mean `f(x)`
            called.append(name)
        symbols += " " if not code.word or code.word[0].isalnum() else code.word
    keywords = [word.lower() for word in code.words]
    return {"named": named, "called": called, "symbols": symbols, "keywords": keywords}


def _refusal(why: str) -> SqlError:
    return SqlError(f"it was not sent: {why}")
