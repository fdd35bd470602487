"""Asks a running database for its schema as DDL, so that one reader serves dumps and servers."""

from ...db.connections import read_only
from ...db.urls import Database

_SQLITE = "select sql from sqlite_master where sql is not null order by type <> 'table', rowid"

_POSTGRES = """
with schemas as (
  select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'
), relations as (
  select c.oid, c.relkind, format('%I.%I', s.nspname, c.relname) as name,
    coalesce((select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
              where attrelid = c.oid and attnum > 0 and not attisdropped), '') as columns
  from pg_class c join schemas s on s.oid = c.relnamespace
)
select ddl from (
  select 1, oid, format('create schema %I', nspname) from schemas
  union all select 2, oid, format('create sequence %s', name) from relations where relkind = 'S'
  union all select 2, t.oid, format('create type %I.%I', s.nspname, typname)
    from pg_type t join schemas s on s.oid = typnamespace where typtype in ('e', 'd')
  union all select 2, oid, format('create table %s (%s)', name, columns)
    from relations where relkind in ('r', 'p', 'f')
  union all select 3, inhrelid, format('alter table %s attach partition %s', p.name, c.name)
    from pg_inherits join relations p on p.oid = inhparent join relations c on c.oid = inhrelid
    where c.relkind in ('r', 'p', 'f')
  union all select 4, p.oid, regexp_replace(pg_get_functiondef(p.oid), 'OR REPLACE ', '')
    from pg_proc p join schemas s on s.oid = pronamespace where prokind <> 'a'
  union all select 5, k.oid,
      format('alter table %s add constraint %I %s', name, conname, pg_get_constraintdef(k.oid))
    from pg_constraint k join relations r on r.oid = conrelid
    where contype in ('p', 'u', 'f', 'c', 'x')
  union all select 5, r.oid,
      format('alter table %s alter %I type %s', name, attname, format_type(atttypid, null))
    from pg_attribute join relations r on r.oid = attrelid join pg_type t on t.oid = atttypid
    where relkind in ('r', 'p') and typtype in ('e', 'd')
  union all select 5, r.oid,
      format('alter table %s alter %I set default %s', name, attname, pg_get_expr(adbin, adrelid))
    from pg_attrdef join relations r on r.oid = adrelid
    join pg_attribute on (attrelid, attnum) = (adrelid, adnum) where relkind in ('r', 'p')
  union all select 6, oid, format('create %s view %s as %s',
      case relkind when 'm' then 'materialized' end, name, pg_get_viewdef(oid))
    from relations where relkind in ('v', 'm')
  union all select 7, oid, pg_get_indexdef(oid) from relations where relkind in ('i', 'I')
  union all select 8, t.oid, pg_get_triggerdef(t.oid)
    from pg_trigger t join relations r on r.oid = tgrelid where not tgisinternal
  union all select 8, p.oid, format('create policy %I on %s', polname, name)
    from pg_policy p join relations r on r.oid = polrelid
  union all select 8, w.oid, pg_get_ruledef(w.oid)
    from pg_rewrite w join relations r on r.oid = ev_class where rulename <> '_RETURN'
) as definitions (stage, oid, ddl) order by stage, oid
"""


def definitions(database: Database) -> tuple[list[str], list[str]]:
    """Statements that would rebuild the schema, and the connection's search path."""
    with read_only(database) as query:
        if database.dialect == "sqlite":
            return [ddl for (ddl,) in query(_SQLITE)], []
        [(search_path,)] = query("select current_schemas(false)::text[]")
        list(query("select set_config('search_path', '', true)"))  # so that every name is in full
        return [ddl for (ddl,) in query(_POSTGRES)], search_path
