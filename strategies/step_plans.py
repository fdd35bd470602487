"""Step plans that really run on SQLite or PostgreSQL: sound ones, and ones with a planted fault."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from hypothesis import strategies as st

from ..spec.errors import did_you_mean
from ..spec.steps import SQL_TOOL

RunnableDialect = Literal["sqlite", "postgres"]
_Step = dict[str, Any]
_TABLES = ("north", "south", "east")


@dataclass(frozen=True, slots=True)
class PlanCase:
    """A plan, with all that checking or running it takes."""

    plan: dict[str, Any]
    schema: str | None  # makes the tables, with rows in them
    dialect: RunnableDialect
    fault: tuple[str, int | None] | None = None  # the rule, and the step that its finding names
    tools: tuple[str, ...] = (SQL_TOOL,)
    protected: tuple[str, ...] = ("vault",)


@dataclass(slots=True)
class _Author:
    """Writes steps. It orders them by whole tables, and shares no code with the checker."""

    draw: st.DrawFn
    dialect: RunnableDialect
    steps: list[_Step] = field(default_factory=list)
    tables: dict[str, list[str]] = field(default_factory=lambda: {t: ["v"] for t in _TABLES})
    views: dict[str, str] = field(default_factory=dict)
    touched: list[tuple[set[str], set[str]]] = field(default_factory=list)

    @property
    def n(self) -> int:
        return len(self.steps) + 1

    def table(self) -> str:
        return self.draw(st.sampled_from(list(self.tables)))

    def source(self, *, but: str = "") -> tuple[str, set[str]]:
        """A sum over some table or view, and the relations behind it."""
        views = [view for view, base in self.views.items() if base != but]
        name = self.draw(st.sampled_from([t for t in self.tables if t != but] + views))
        column = self.draw(st.sampled_from(self.tables.get(name, ["v"])))
        total = f"(select coalesce(sum({column}), 0) % 997 from {name})"
        return total, {name, self.views.get(name, name)}

    def add(
        self, sql: str, reads: set[str], writes: set[str], probe: str = "", equals: int = 1
    ) -> _Step:
        waits = [
            n for n, (r, w) in enumerate(self.touched, 1) if w & (reads | writes) or r & writes
        ]
        effect = "destructive" if sql.startswith("drop") else "write" if writes else "read"
        step = {
            "n": self.n,
            "tool": SQL_TOOL,
            "effect": effect,
            "args": {"q": sql},
            "depends_on": waits,
        }
        if probe:
            step |= {key: {"sql": probe, "equals": equals} for key in ("success", "recovery")}
        self.steps.append(step)
        self.touched.append((reads, writes))
        return step

    def exists(self, name: str) -> str:
        if self.dialect == "sqlite":
            return f"select count(*) from sqlite_master where name = '{name}'"
        return f"select count(*) from pg_class where oid = to_regclass('{name}')"

    def create(self) -> _Step:
        name, (total, reads) = f"table_{self.n}", self.source()
        self.tables[name] = ["v"]
        sql = f"create table {name} as select 0 as id, {total} as v"
        return self.add(sql, reads, {name}, self.exists(name))

    def insert(self, table: str = "") -> _Step:
        table = table or self.table()
        (total, reads), mark = self.source(but=table), 100 + self.n
        sql = f"insert into {table} (id, v) values ({mark}, {total} + 1)"
        return self.add(sql, reads, {table}, f"select count(*) from {table} where id = {mark}")

    def update(self) -> _Step:
        table = self.table()
        column = self.draw(st.sampled_from(self.tables[table]))
        total, reads = self.source(but=table)
        value = f"{total} + {1000 * self.n}"
        probe = f"select count(*) from {table} where coalesce({column}, -1) <> {value}"
        return self.add(f"update {table} set {column} = {value}", reads, {table}, probe, 0)

    def add_column(self) -> _Step:
        table, column = self.table(), f"column_{self.n}"
        self.tables[table].append(column)
        probe = f"select count(*) from pragma_table_info('{table}') where name = '{column}'"
        if self.dialect == "postgres":
            probe = (
                f"select count(*) from information_schema.columns where column_name = '{column}'"
            )
        return self.add(f"alter table {table} add {column} int default 1", set(), {table}, probe)

    def index(self) -> _Step:
        table, name = self.table(), f"index_{self.n}"
        probe = self.exists(name)
        if self.dialect == "postgres":
            probe = f"select indisvalid::int from pg_index where indexrelid = to_regclass('{name}')"
        sql = f"create index {name} on {table} ({self.tables[table][-1]})"
        return self.add(sql, set(), {table}, probe)

    def view(self) -> _Step:
        table, name = self.table(), f"view_{self.n}"
        self.views[name] = table
        sql = f"create view {name} as select id, v from {table}"
        return self.add(sql, {table}, {name}, self.exists(name))

    def drop(self) -> _Step:
        table = self.table()
        if len(self.tables) < 3 or table in self.views.values():
            return self.read()
        del self.tables[table]
        return self.add(f"drop table {table}", set(), {table}, self.exists(table), 0)

    def read(self) -> _Step:
        total, reads = self.source()
        return self.add(f"select {total}", reads, set())

    def write_some(self, most: int, least: int = 0) -> None:
        kinds = (
            self.create,
            self.insert,
            self.update,
            self.add_column,
            self.index,
            self.view,
            self.drop,
            self.read,
        )
        for _ in range(self.draw(st.integers(least, most))):
            kinds[self.draw(st.integers(0, len(kinds) - 1))]()

    def case(self, fault: tuple[str, int | None] | None = None) -> PlanCase:
        schema = "".join(
            f"create table {name} (id int, v int); insert into {name} values (1, {v}), (2, 7);\n"
            for v, name in enumerate((*_TABLES, "vault"), 1)
        )
        is_unknown = fault is not None and fault[0] == "unknown-world"
        return PlanCase({"steps": self.steps}, None if is_unknown else schema, self.dialect, fault)


def _with(write: Callable[[_Author], _Step], **keys: Any) -> Callable[[_Author], _Step]:
    """Plant a fault by writing a sound step and then overriding some of its keys."""

    def plant(author: _Author) -> _Step:
        step = write(author)
        step |= {key: value(step) if callable(value) else value for key, value in keys.items()}
        return step

    return plant


def _duplicate(author: _Author) -> _Step:
    first, second = author.add("select 1", set(), set()), author.add("select 2", set(), set())
    second["n"] = first["n"]
    return first


def _cycle(author: _Author) -> _Step:
    first, second = author.read(), author.read()
    first["depends_on"].append(second["n"])
    second["depends_on"].append(first["n"])
    return first


def _unawaited(author: _Author) -> _Step:
    table = author.table()
    filler = author.insert(table)["n"]
    reader = author.add(f"select sum(v) from {table}", {table}, set())
    reader["depends_on"].remove(filler)
    return reader


def _race(author: _Author) -> _Step:
    table = author.table()
    reader = author.add(f"select sum(v) from {table}", {table}, set())["n"]
    writer = author.insert(table)
    writer["depends_on"].remove(reader)
    return writer


def _shared(author: _Author) -> _Step:
    table = author.table()
    first, second = author.insert(table), author.insert(table)
    second["success"] = first["success"]
    return second


def _coarse(author: _Author) -> _Step:
    step = author.create()
    step["args"]["q"] += f"; create table extra_{step['n']} (id int)"
    return step


def _flat(author: _Author) -> None:
    for _ in range(3):
        author.add("select count(*) from vault", set(), set())
    for step in author.steps[1:]:
        step["depends_on"] = [step["n"] - 1]


def _by_name(author: _Author) -> _Step:
    step = author.index()
    step["success"] = {"sql": author.exists(f"index_{step['n']}"), "equals": 1}
    return step


def _into_vault(author: _Author) -> _Step:
    probe = "select count(*) from vault where v <> 0"
    return author.add("update vault set v = 0", set(), {"vault"}, probe, 0)


def _from_unknown(author: _Author) -> None:
    author.add("select count(*) from vault", set(), set())


_PLANTERS: dict[str, Callable[[_Author], _Step | None]] = {
    "duplicate-step": _duplicate,
    "unknown-dependency": _with(_Author.read, depends_on=lambda step: [*step["depends_on"], 0]),
    "forward-dependency": _with(_Author.read, depends_on=lambda s: [*s["depends_on"], s["n"]]),
    "dependency-cycle": _cycle,
    "missing-producer": _with(_Author.read, args={"q": "select unheard_of from vault"}),
    "missing-dependency": _unawaited,
    "unordered-conflict": _race,
    "missing-success": _with(_Author.update, success=[]),
    "receipt-as-success": _with(_Author.update, success={"job": "SUCCEEDED"}),
    "unevaluable-probe": _with(_Author.insert, success="the row is there"),
    "vacuous-probe": _with(
        _Author.insert, success={"sql": "select count(*) from vault", "equals": 2}
    ),
    "name-only-probe": _by_name,
    "probe-writes": _with(_Author.insert, recovery={"sql": "delete from vault", "equals": 0}),
    "missing-recovery": _with(_Author.insert, recovery=[]),
    "shared-probe": _shared,
    "coarse-step": _coarse,
    "flat-chain": _flat,
    "effect-mismatch": _with(_Author.update, effect="read"),
    "unreadable-sql": _with(_Author.read, args=lambda step: {"q": step["args"]["q"][:-1]}),
    "unknown-tool": _with(_Author.read, tool="run_query"),
    "protected-target": _into_vault,
    "unknown-world": _from_unknown,
}
PLAN_FAULTS = tuple(_PLANTERS)


@st.composite
def sound_plans(
    draw: st.DrawFn, *, dialect: RunnableDialect = "sqlite", max_steps: int = 8
) -> PlanCase:
    """Plans that break no rule. Each success probe holds once its step has run."""
    author = _Author(draw, dialect)
    author.write_some(max_steps, least=1)
    return author.case()


@st.composite
def faulty_plans(
    draw: st.DrawFn,
    rule: str | None = None,
    *,
    dialect: RunnableDialect = "sqlite",
    max_steps: int = 8,
) -> PlanCase:
    """Up to `max_steps` sound steps, then up to three that break `rule`, or any one rule."""
    possible = [name for name in PLAN_FAULTS if name != "name-only-probe" or dialect == "postgres"]
    if rule is not None and rule not in possible:
        raise ValueError(f"cannot plant {rule!r} in {dialect}{did_you_mean(rule, possible)}")
    rule = rule or draw(st.sampled_from(possible))
    author = _Author(draw, dialect)
    author.write_some(max_steps)
    step = _PLANTERS[rule](author)
    return author.case((rule, step["n"] if step else None))
