"""Short ways to write step plans in tests."""

from functools import cache

from plangate.checkers.steps import World, check_plan

SHOP = """
create table shop.users (id int primary key, email varchar(99), tier varchar(9), score int);
create table shop.orders (id int primary key, user_id int, total int, state varchar(9), day date);
create table shop.feed (id int, total int, day date);
create table shop.log (what varchar(99));
create view shop.big as select id, total, day from shop.orders where state = 'paid';
"""
DIALECTS = ("postgres", "sqlite", "mysql", "duckdb", "snowflake", "bigquery")
FLOW_RULES = {"missing-producer", "missing-dependency", "unordered-conflict", "unreadable-sql"}


@cache
def world(dialect="postgres", extra=""):
    return World.from_schema(SHOP + extra, dialect)


def sql(q, *depends_on, effect="write", **keys):
    return {"tool": "run_sql", "effect": effect, "args": {"q": q}, "depends_on": depends_on, **keys}


def tool(*depends_on, effect="write", **keys):
    return {"tool": "other", "effect": effect, "depends_on": depends_on, **keys}


def plan(*steps):
    """Numbers the steps from 1. A string is a statement that waits on nothing."""
    steps = [sql(step) if isinstance(step, str) else step for step in steps]
    return {"steps": [{"n": n, **step} for n, step in enumerate(steps, 1)]}


def chain(*statements):
    return [sql(q, *[n] * (n > 0)) for n, q in enumerate(statements)]


def found(steps, where=None, only=None, **options):
    """The findings as "rule step", sorted."""
    report = check_plan(plan(*steps), where or world(), **options)
    return sorted({f"{f.rule} {f.step}" for f in report.findings if not only or f.rule in only})
