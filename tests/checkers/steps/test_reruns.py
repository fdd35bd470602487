"""What a second run does to batches, and to statements under a test or a handler."""

import pytest
from step_plan_builders import world

SAME, AGAIN, ERROR = "same", "changes-again", "error"
BUMP = "update shop.users set score = score + 1"
LOG = "insert into shop.log values ('x')"
ADD = "alter table shop.feed add column z int"
NO_COLUMN = "not exists (select 1 from information_schema.columns where column_name = 'z')"
PURGE = "delete from shop.feed where id in (select id from shop.feed where total = 0 limit 9)"


def batch(assignment, rest):
    return f"update shop.orders set {assignment} where id in (select id from shop.orders {rest})"


def block(body, variables=""):
    return f"do $$ declare {variables} begin {body} end $$"


def verdict(sql, dialect="postgres", extra=""):
    footprint = world(dialect, extra).footprint(sql)
    assert footprint.unreadable is None
    return footprint.rerun.verdict


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (PURGE, AGAIN),
        (block(f"loop {PURGE}; exit when not found; end loop;"), SAME),
        ("delete from shop.feed where id = (select id from shop.feed order by day limit 1)", AGAIN),
        ("delete from shop.feed where id = any (array(select id from shop.feed limit 5))", AGAIN),
        (
            "delete from shop.feed f using (select id from shop.feed limit 5) b where b.id = f.id",
            AGAIN,
        ),
        (f"with gone as ({PURGE} returning id) select count(*) from gone", AGAIN),
        ("delete from shop.feed where id not in (select id from shop.feed limit 5)", SAME),
        ("delete from shop.feed where id in (select id from shop.feed order by id offset 5)", SAME),
        (
            "delete from shop.feed where id in (select id from shop.orders order by id limit 5)",
            SAME,
        ),
        (batch("state = 'taken'", "where state = 'new' limit 5"), AGAIN),
        (batch("state = 'won'", "order by random() limit 5"), AGAIN),
        (batch("total = 0", "order by total desc limit 5"), AGAIN),
        (batch("state = 'big'", "order by total desc limit 5"), SAME),
        (batch("state = 'new'", "where state is null limit 5"), SAME),
        (batch("total = total * 2, state = 'b'", "where state = 'a'"), SAME),
        (batch("total = total * 2", "where state = 'a'"), AGAIN),
    ],
)
def test_a_batch_repeats_if_a_second_run_chooses_other_rows(sql, expected):
    assert verdict(sql) == expected


@pytest.mark.parametrize("dialect", ["mysql", "sqlite"])
def test_limit_on_the_statement_itself(dialect):
    assert verdict("delete from shop.feed order by id limit 5", dialect) == AGAIN
    assert verdict("update shop.orders set state = 'b' where state = 'a' limit 5", dialect) == AGAIN
    assert verdict("update shop.orders set state = 'b' where id = 1 limit 1", dialect) == SAME


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"if {NO_COLUMN} then {ADD}; {BUMP}; end if;", SAME),
        (f"if {NO_COLUMN} then {ADD}; end if; {BUMP};", AGAIN),
        (f"if {NO_COLUMN} then {BUMP}; end if;", AGAIN),
        (f"if exists (select 1 from shop.users) then {ADD}; end if;", ERROR),
        (f"if exists (select 1 from shop.users where id = 1) then {BUMP}; end if;", AGAIN),
        (f"if (select max(score) from shop.users) = 0 then {BUMP}; end if;", SAME),
        (f"if not exists (select 1 from shop.log) then {BUMP}; {LOG}; end if;", SAME),
        (f"if exists (select 1 from shop.log) then return; end if; {BUMP}; {LOG};", SAME),
        (f"if exists (select 1 from shop.feed) then return; end if; {BUMP};", AGAIN),
        (f"select count(*) into n from shop.log; if n = 0 then {LOG}; end if;", SAME),
        (f"select count(*) into n from shop.feed; if n = 0 then {LOG}; end if;", AGAIN),
        (f"perform 1 from shop.log; if not found then {LOG}; end if;", SAME),
        (f"{ADD}; {BUMP}; exception when duplicate_column then {LOG};", SAME),
        (f"{BUMP}; exception when others then null;", AGAIN),
        (f"begin {ADD}; exception when duplicate_column then null; end; {BUMP};", AGAIN),
    ],
)
def test_a_test_or_handler_guards_only_what_a_second_run_skips(body, expected):
    assert verdict(block(body, "n int;")) == expected


@pytest.mark.parametrize(
    ("test", "expected"),
    [("new.tier is distinct from old.tier", SAME), ("tg_op = 'UPDATE'", AGAIN)],
)
def test_a_trigger_that_logs_only_differences_is_quiet_the_second_time(test, expected):
    trigger = f"""
    create function f() returns trigger language plpgsql as
      $$ begin if {test} then {LOG}; end if; return new; end $$;
    create trigger t after update on shop.users for each row execute function f();"""
    assert verdict("update shop.users set tier = 'a'", extra=trigger) == expected


def test_a_mysql_procedure_is_read_past_its_declarations():
    procedure = f"create procedure p() begin declare n int; {BUMP}; end;"
    assert verdict("call p()", "mysql", procedure) == AGAIN


KEYED = """
create table k (id int primary key, a int); create table u (a int, b int, unique (a, b));
create table same (a int, b int, unique nulls not distinct (a, b));
"""
TIMES = "select id, a * 100 as a from k"


@pytest.mark.parametrize(
    ("dialect", "statement", "verdict"),
    [
        ("mysql", "insert into k values (null, 5) on duplicate key update a = 5", "changes-again"),
        ("mysql", "replace into k (id, a) values (1, 5), (default, 5)", "changes-again"),
        ("mysql", "insert ignore into k values (1, null)", "same"),
        ("sqlite", "insert or ignore into u select 5, null", "changes-again"),
        ("postgres", "insert into u values (5) on conflict (a, b) do nothing", "changes-again"),
        ("postgres", "insert into u values (5, null::int)", "changes-again"),
        (
            "postgres",
            "insert into k values (nextval('s'), 1) on conflict do nothing",
            "changes-again",
        ),
        ("postgres", "insert into same values (5, null) on conflict do nothing", "same"),
        ("duckdb", f"create or replace table k as {TIMES}", "changes-again"),
        (
            "duckdb",
            "create or replace table k as select * replace (a + 1 as a) from k",
            "changes-again",
        ),
        ("duckdb", "create or replace table k as select id, a as b from k", "error"),
        (
            "duckdb",
            "create or replace table k as select * from k union all select * from u",
            "changes-again",
        ),
        (
            "duckdb",
            "create or replace table k as select distinct id, abs(a) as a from k where a",
            "same",
        ),
        (
            "duckdb",
            "create or replace table k as select id, sum(a) as a from k group by id",
            "same",
        ),
        ("duckdb", f"create or replace table u as {TIMES}", "same"),
        ("snowflake", "insert overwrite into k select id, a + 1 from k", "changes-again"),
        (
            "snowflake",
            f"create or replace table n as {TIMES}; alter table k swap with n",
            "changes-again",
        ),
        (
            "sqlite",
            f"create table n as {TIMES}; drop table k; alter table n rename to k",
            "changes-again",
        ),
        (
            "postgres",
            f"create temp table n as {TIMES}; truncate k; insert into k table n; drop table n",
            "changes-again",
        ),
        (
            "duckdb",
            "merge into k using k s using (id) when not matched then insert by name",
            "same",
        ),
        ("duckdb", "merge into k using k s using (id) when matched then update set *", "same"),
        ("duckdb", "insert or ignore into memory.k by position select id, a from k", "same"),
    ],
)
def test_a_second_run_with_null_keys_and_with_a_table_made_from_itself(dialect, statement, verdict):
    footprint = world(dialect, KEYED).footprint(statement)
    assert (footprint.unreadable, footprint.rerun.verdict) == (None, verdict)
    assert not any(missing.certain for missing in footprint.missing)
