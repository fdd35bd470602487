# ruff: noqa: E501  (one case a line)
"""Ordinary statements of each dialect are understood, with no name wrongly missed.

Each line is: what a second run does (= same, + changes again, ! error), and the statement.
"""

import pytest
from step_plan_builders import DIALECTS, world

VERDICTS = {"=": "same", "+": "changes-again", "!": "error"}
COMMON = """
= select state, count(*) as n from shop.orders group by state having count(*) > 1 order by n
= select o.* from shop.orders o join shop.feed f using (id) where exists (select 1 from shop.users u where u.id = user_id)
= with a as (select id from shop.feed), b as (select id from a union all select 1) select id from b order by id
= select rank() over (partition by state order by total desc), case when total > 1 then 'a' end from shop.orders
= select extract(year from day), cast(total as char), current_date, current_timestamp from shop.orders
= select shop.orders.id from (shop.orders join shop.feed f on f.id = orders.id)
= update shop.users set email = lower(trim(email)) where email is not null
= update shop.users set email = replace(email, ' ', '') where true
+ update shop.users set email = replace(email, 'a', 'aa') where true
+ update shop.users set email = concat('x', email) where true
= update shop.users set email = concat('x', email) where email not like 'x%'
= update shop.users set tier = coalesce(tier, 'basic') where true
+ update shop.users set score = coalesce(score, 0) + 1 where true
+ update shop.users set score = score * 2 where score < 100
= update shop.users set score = score * 2, tier = 'done' where tier <> 'done'
= update shop.users set score = score * 2, tier = 'done' where tier = 'todo'
= update shop.users set score = score * 2, tier = 'done' where tier is null or tier in ('a', 'b')
+ update shop.users set score = score * 2, tier = 'done' where tier is not null
+ update shop.users set score = score * 2 where tier = 'gold'
= update shop.users set score = case when score > 9 then 9 else score end where true
= update shop.users set tier = case tier when 'a' then 'x' when 'b' then 'y' else tier end where true
+ update shop.users set tier = case tier when 'a' then 'b' when 'b' then 'a' end where true
+ update shop.users set tier = case when tier = 'a' then 'b' when tier = 'b' then 'c' else tier end where true
+ update shop.users set tier = email, email = tier where true
= update shop.users set score = (select sum(total) from shop.orders where user_id = users.id) where true
+ update shop.users set score = score - (select sum(total) from shop.orders) where true
+ insert into shop.log values ('a')
= insert into shop.feed (id) select id from shop.orders where id not in (select id from shop.feed)
= insert into shop.feed (id) select o.id from shop.orders o left join shop.feed f on f.id = o.id where f.id is null
= insert into shop.feed (id) select id from shop.orders where day > (select max(day) from shop.feed)
+ insert into shop.feed (id) select id from shop.orders where id in (select id from shop.feed)
+ insert into shop.feed (id) select id from shop.orders where id not in (select id from shop.users)
= insert into shop.feed (id) select id from shop.orders where id < 5; delete from shop.orders where id < 5
= delete from shop.feed where day = '2026-01-01'; insert into shop.feed values (1, 1, '2026-01-01')
+ delete from shop.feed where day = '2025-01-01'; insert into shop.feed values (1, 1, '2026-01-01')
= drop table shop.feed; create table shop.feed (a int); insert into shop.feed values (1)
= create table shop.t (a int); insert into shop.t values (1); drop table shop.t
+ create table if not exists shop.t (a int); insert into shop.t values (1)
= create table shop.t as select * from shop.feed; drop table shop.feed; alter table shop.t rename to feed
+ alter table shop.feed rename to t; alter table shop.log rename to feed; alter table shop.t rename to log
! alter table shop.feed rename column total to amount
! create view shop.v (a) as select id from shop.feed
= drop view if exists shop.v; create view shop.v as select id from shop.feed
"""
OWN = {
    "postgres": """
= select x, n from unnest(array[1]) with ordinality t(x, n), jsonb_to_recordset('[]') as r(a int)
= select count(*) filter (where total > 1), string_agg(state, ',' order by day), to_jsonb(o) from shop.orders o
= select day at time zone 'UTC', make_interval(days => total), state collate "C" from shop.orders
= select c.relname from pg_catalog.pg_class c where c.oid = 'shop.orders'::regclass
= update shop.orders set day = now() where id = 1
+ update shop.users set email = gen_random_uuid()
= update shop.users set email = gen_random_uuid() where email is null
+ insert into shop.log values ('a') on conflict do nothing
+ insert into shop.users (id, score) values (1, 1) on conflict (id) do update set score = users.score + 1
= insert into shop.users (id, score) values (1, 1) on conflict (id) do update set score = greatest(users.score, excluded.score)
= insert into shop.feed (id) select id from shop.orders except select id from shop.feed
! create table t (a double precision, b timestamp(3) with time zone not null, c character varying(9)[], d interval day to second, "check" int, key text)
! create index i on shop.users (lower(email) text_pattern_ops, (score + 1) desc) with (fillfactor = 70)
= alter table shop.feed alter total type numeric(9, 2) using total::numeric, alter day set default now()
= do $$ begin create type m as enum ('a'); exception when duplicate_object then null; end $$
= do $$ declare n int; begin select count(*) into n from shop.feed; if n > 0 then raise notice 'x'; end if; end $$
+ do $$ declare r record; begin for r in select id from shop.feed loop insert into shop.log values (r.id); end loop; end $$
= create or replace function f(n int) returns int begin atomic select id + n from shop.feed; end
= create or replace recursive view v (n) as select 1 union all select n + 1 from v where n < 3
= alter type mood add value if not exists 'x'
= grant usage on schema shop to a, b; grant select (id) on table shop.feed to a; alter default privileges grant select on tables to a
= drop policy if exists p on shop.feed; create policy p on shop.feed using (id > 0) with check (total > 0)
+ select nextval('shop.s')
= update shop.users set score = -score where score < 0
= update shop.users set email = 'x-' || email where left(email, 2) <> 'x-'
= update shop.users set score = score * 2, tier = 'x' where coalesce(tier, '') <> 'x'
+ update shop.users set score = (select max(score) from shop.users) + 1
+ update shop.users u set score = v.score + 1 from shop.users v where v.id = u.id
= update shop.users u set score = v.score from shop.users v where v.id = 1
= with u as (update shop.users set tier = 'a' where tier is null returning id) insert into shop.log select id from u
+ with u as (update shop.users set tier = 'a' returning id) insert into shop.log select id from u
+ with d as (delete from shop.feed returning id) insert into shop.log select count(*) from d
= create or replace rule r as on delete to shop.feed do instead nothing
= do $x$ <<top>> declare n int := 0; begin loop exit when n > 2; end loop; update shop.feed set id = n; end top $x$
""",
    "sqlite": """
= insert or replace into shop.users (id) values (1)
= replace into shop.users (id) values (1)
+ insert or ignore into shop.log values ('a')
= update or ignore shop.users set tier = "gold" where rowid = 1
= select j.value, strftime('%Y', day) from shop.feed, json_each(total) j
= select name from pragma_table_info('feed')
! create table t (a, b unsigned big int, c integer primary key autoincrement) without rowid
! create virtual table t using fts5(a, b, tokenize = 'porter')
! create index shop.i on users (email collate nocase) where score > 0
= create trigger if not exists t after insert on shop.feed begin insert into log values (case when new.id then 1 end); end
= pragma foreign_keys = off; begin immediate; vacuum; analyze; commit
= attach 'old.db' as old; select a from old.anything
""",
    "mysql": """
= insert into shop.users (id, score) values (1, 1) on duplicate key update score = values(score)
= insert into shop.users (id, score) values (1, 1) as new on duplicate key update score = new.score
+ insert into shop.users (id, score) values (1, 1) on duplicate key update score = score + values(score)
= insert ignore into shop.users set id = 1
= replace into shop.users (id) select id from shop.feed
= delete o from shop.orders o left join shop.users u on u.id = o.user_id where u.id is null
= update shop.orders o, shop.users u set u.score = o.total, tier = 'a' where u.id = o.user_id
= select date_add(day, interval 1 day), timestampdiff(day, day, now()), @x, group_concat(state separator ',') from shop.orders force index (primary)
= alter table shop.users modify email varchar(200) character set utf8mb4 not null, algorithm = inplace, lock = none
! alter table shop.users change email mail text after id
! alter table shop.users add index i (email(10)), add unique key u (tier), add column z int unsigned default 0 comment 'z'
! create table t (id bigint unsigned not null auto_increment, e enum('a','b'), at datetime on update current_timestamp, primary key (id), key k (e), constraint f foreign key (id) references shop.users (id)) engine = InnoDB default charset = utf8mb4
! create table t like shop.users
! rename table shop.feed to shop.feed_old
! drop index i on shop.users
! alter table shop.users drop foreign key f
+ load data local infile 'a.csv' into table shop.feed fields terminated by ','
= optimize table shop.feed; analyze table shop.feed; lock tables shop.feed write; unlock tables
""",
    "duckdb": """
= create or replace table t as select * from read_parquet('in/*.parquet')
= create or replace table t as from 'in/a.csv'
= select * exclude (day), list_transform([1], x -> x + id), [y for y in [1]], {'a': id} from shop.feed
= select id + 1 as n, n * 2, columns('t.*') from shop.feed group by all qualify row_number() over () = 1
= from shop.feed select id
= pivot shop.orders on state using sum(total)
= insert or replace into shop.users by name select 1 as id
= copy (select id from shop.feed) to 'out/a.parquet' (format parquet)
+ copy shop.feed from 'in/a.csv' (header)
= create or replace macro plus(a, b) as a + b
! create table t (s struct(a int, b text), l int[], m map(text, int))
= install httpfs; load httpfs; set threads = 2; checkpoint; summarize shop.feed
""",
    "snowflake": """
= create or replace table shop.t copy grants as select id from shop.feed
= create or replace table shop.t clone shop.feed at (offset => -60)
= create or replace secure view shop.v comment = 'x' as select id from shop.feed
= create or replace dynamic table shop.d target_lag = '1 minute' warehouse = w as select id from shop.feed
= select f.value:a::string, dateadd(day, 1, day), datediff(month, day, day), iff(id > 1, 1, 0) from shop.feed, lateral flatten(input => total) f
= select seq4(), column1 from table(generator(rowcount => 3)), values (1)
= copy into shop.feed from @landing/feed/ file_format = (type = csv)
+ copy into shop.feed from @landing force = true
= copy into shop.feed (id) from (select $1 from @landing)
= copy into @out/feed from (select id from shop.feed) overwrite = true
= insert overwrite into shop.log select state from shop.orders
+ insert all into shop.log into shop.log select state from shop.orders
+ insert into shop.users (id) values (1)
+ alter table shop.feed swap with shop.orders
! alter table shop.feed add column a number(9, 2), b variant
! alter table shop.feed drop column total, day
= alter table shop.feed cluster by (day)
= alter table shop.feed alter column total set data type number(20)
= use schema shop; truncate table if exists feed; alter warehouse w set warehouse_size = small
= create stream if not exists shop.s on table shop.feed
= merge into shop.users u using shop.feed f on u.id = f.id when matched then update set u.score = f.total
+ merge into shop.users u using shop.feed f on u.id = f.id when matched then update set score = u.score + f.total
""",
    "bigquery": """
= create or replace table shop.t partition by day cluster by id options (description = 'x') as select id, day from shop.feed
! create table shop.t (s struct<a int64, b array<struct<c string, d int64>>>, n numeric not null options (description = 'n'))
! create snapshot table shop.s clone shop.feed
! create table shop.t copy shop.feed
= select * except (day) replace (1 as id), date_trunc(day, month), date_diff(day, day, day), extract(dayofweek from day) from shop.feed
= select x, o, s.a from (select struct(1 as a) as s), unnest([1]) x with offset o
= select id from `shop.events_*` where _table_suffix > '2026'
= select table_name from `region-eu`.INFORMATION_SCHEMA.TABLES
= delete shop.feed where day < current_date()
= merge shop.feed t using shop.orders s on t.id = s.id when not matched then insert row when not matched by source then delete
+ merge shop.feed t using shop.orders s on false when not matched then insert row
= alter table shop.feed add column if not exists z string, add column if not exists y int64
= alter table shop.feed set options (description = 'x')
= export data options (uri = 'gs://b/x/*.csv', format = 'CSV', overwrite = true) as select id from shop.feed
= load data overwrite shop.t from files (format = 'CSV', uris = ['gs://b/x.csv'])
+ load data into shop.feed from files (format = 'CSV', uris = ['gs://b/x.csv'])
= declare d date default current_date(); begin transaction; delete from shop.feed where day = d; commit transaction
""",
}
CASES = [
    (dialect, VERDICTS[line[0]], line[2:])
    for dialect in DIALECTS
    for line in (COMMON + OWN[dialect]).splitlines()
    if line
]


@pytest.mark.parametrize(("dialect", "verdict", "sql"), CASES)
def test_a_statement_is_understood(dialect, verdict, sql):
    footprint = world(dialect).footprint(sql)
    assert footprint.unreadable is None
    assert [missing for missing in footprint.missing if missing.certain] == []
    assert footprint.rerun.verdict == verdict


@pytest.mark.parametrize(
    "sql",
    [
        "frobnicate t",
        "backfill the currency column",
        "-- nothing",
        "select",
        "select 'a",
        "selct id from shop.feed",
        "select id form shop.feed",
        "select id from shop.feed where",
        "update shop.feed set",
        "update shop.feed total = 1",
        "update the feed table with new totals",
        "insert into shop.feed",
        "delete from",
        "create tabel t (a int)",
        "create table t",
        "create table t (a int,)",
        "create table t (a int b int)",
        "create table t as",
        "create table t as frobnicate",
        "create table t for the new rows",
        "create index on shop.feed",
        "create an index on the feed",
        "alter table shop.feed",
        "alter table shop.feed frobnicate id",
        "alter table shop.feed add column z",
        "alter table shop.feed add colum z int",
        "alter table shop.feed alter column id frobnicate",
        "alter table shop.feed rename column id",
        "drop table",
        "drop table the old one",
        "truncate",
        "call unknown()",
        "execute immediate 'drop table t'",
        "do $$ begin execute 'drop table ' || 't'; end $$",
        "do $$ plpy.execute('x') $$ language plpython3u",
        "copy shop.feed from program 'make'",
        "update {{ table }} set a = 1",
        "(nonsense)",
        "begin; create table t (a int); rollback",
        "select 1; frobnicate",
    ],
)
def test_what_cannot_be_understood_says_so(sql):
    assert world().footprint(sql).unreadable


def test_the_kinds_of_constraint_are_listed_in_one_order():
    why = world().footprint("alter table shop.users add constraint one_email (email)").unreadable
    assert why.endswith("NOT NULL or KEY or INDEX or FULLTEXT or SPATIAL, found '('")
