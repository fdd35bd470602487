"""Kills runs with SIGKILL and resumes them. Any step of the plan that ran twice would show."""

import json
import time
from collections import Counter

from run_plans import asks, journal_of, kill, query, sql_step, start, tool_step, write_plan

OPTIONS = ("--allow-destructive", "--tool", "note=killed_runs:note")
ACCOUNTS = 2000
SCHEMA = f"""
create table accounts (id integer primary key, balance integer);
create table audit (what text);
create table notes (what text);
create table rates (percent integer);
insert into rates values (3);
with recursive ids (id) as (select 1 union all select id + 1 from ids where id < {ACCOUNTS})
insert into accounts select id, 100 from ids;
"""
SLOW = {  # true, after a third of a second or so
    "postgres": "(select count(*) from pg_sleep(0.3)) = 1",
    "sqlite": "(with recursive c (x) as (select 1 union all select x + 1 from c where x < 400000)"
    " select count(*) from c) > 0",
}
LONG_UPDATE = 1


def note(text, call):
    with call.connect() as connection:
        connection.execute(f"insert into notes values ('{text}')")
        time.sleep(0.05)
    time.sleep(0.05)


def steps(dialect):
    def has(table, where):
        return asks(f"select count(*) > 0 from {table} where {where}", True)

    index, indexed = "create index", has("sqlite_master", "name = 'by_balance'")
    if dialect == "postgres":
        index = "create index concurrently"
        indexed = has("pg_index", "indexrelid = to_regclass('by_balance') and indisvalid")
    raised = f"update accounts set balance = balance + 10 where {SLOW[dialect]}"
    script = (
        "insert into audit values ('before'); "
        f"{index} by_balance on accounts (balance); "
        "insert into audit values ('after')"
    )
    copied = "create table new_rates as select percent + 1 as percent from rates"
    swapped = "drop table rates; alter table new_rates rename to rates"
    doubled = "update accounts set balance = balance * (select percent from rates)"
    noted = has("notes", "what = 'told'")
    return [
        sql_step(LONG_UPDATE, raised, has("accounts", "balance > 100")),
        sql_step(2, script, [indexed, has("audit", "what = 'after'")], 1),
        sql_step(3, copied, has("new_rates", "percent > 3")),
        sql_step(4, swapped, has("rates", "percent > 3"), 3, effect="destructive"),
        sql_step(5, doubled, has("accounts", "balance > 400"), 2, 4),
        tool_step(6, "note", noted, 5, args={"text": "told"}, writes=["notes"]),
    ]


def prepare(folder, db):
    query(db, SCHEMA)
    write_plan(folder, *steps("postgres" if "://" in str(db) else "sqlite"))


def state_of(db):
    objects = "select type, name from sqlite_master"
    if "://" in str(db):
        objects = """select relname, indisvalid from pg_class c left join pg_index
            on indexrelid = c.oid where relnamespace = 'public'::regnamespace"""
    tables = [f"select * from {name}" for name in ("accounts", "audit", "notes", "rates")]
    return [sorted(query(db, each)) for each in (objects, *tables)]


def undisturbed(folder, db):
    """The final state, and the seconds from the first line of progress to the last."""
    prepare(folder, db)
    with start(folder, db, *OPTIONS) as process:
        times = [time.monotonic() for _ in process.stderr]
        assert process.wait() == 0, process.stdout.read()
    return state_of(db), times[-1] - times[0]


def killed_and_resumed(folder, db, delays):
    """Kill once for each delay, counted from the first news of a step, then run to the end.

    Gives the last exit code and output, and how often each step was under way at a kill.
    """
    prepare(folder, db)
    hit = Counter()
    for delay in delays:
        process = start(folder, db, *OPTIONS)
        next((line for line in process.stderr if "step" in line), None)
        time.sleep(delay)
        kill(process)
        events = [json.loads(line) for line in journal_of(folder).read_text().splitlines()[1:]]
        last = {event["step"]: event["kind"] for event in events}
        hit.update(step for step, kind in last.items() if kind != "done")
    process = start(folder, db, *OPTIONS)
    output = "".join(process.communicate())
    return process.returncode, output, hit
