"""Asks probes of the real world, each in a thread, so that a slow one holds up no other step."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from ....checkers.steps.analysis import Analysed
from ....checkers.steps.probes import look
from ....spec.steps import FileProbe, HttpProbe, SqlProbe, Step
from ....sql.catalog import Catalog
from ....sql.cursor import tokenize
from ....sql.dialects import grammar
from ....sql.session import SqlSession
from ....sql.statements import run_statement
from ..ports import Answer, StepId, WorldProbe
from .backend import Backend, NotThereYet
from .comparing import is_equal
from .inputs import missing_inputs
from .jobs import RealClock
from .outside import Forbidden, OutsideWorld
from .plain import plain

T = TypeVar("T")


@dataclass(slots=True, kw_only=True)
class LiveProbes:
    steps: Mapping[StepId, Analysed]
    backend: Backend
    outside: OutsideWorld
    clock: RealClock
    tag: str
    scrub: Callable[[str], str]
    started: set[StepId] = field(default_factory=set)  # in this run or an earlier one
    half_done: set[StepId] = field(default_factory=set)  # these may have used up their inputs
    _asked: dict[StepId, Future[Any]] = field(default_factory=dict)
    _stop: Event = field(default_factory=Event)

    def ask(self, step: Step, probe: WorldProbe) -> Answer | None:
        return self._when_ready(step, partial(self.answer, step, probe))

    def missing_inputs(self, step: Step) -> Sequence[str] | None:
        if step.n in self.half_done:
            return []
        each = self.steps[step.n]
        return self._when_ready(step, partial(missing_inputs, each, self.backend, self.outside))

    def answer(self, step: Step, probe: WorldProbe) -> Answer:
        if isinstance(probe, FileProbe):
            return self.outside.inspect(probe)
        if isinstance(probe, HttpProbe):
            try:
                return self.outside.fetch(probe)
            except ConnectionRefusedError:
                if step.n in self.started:
                    raise
                return Answer(False, "nothing listens there")  # the step may be what starts it
        return self._query(step, probe)

    def close(self) -> None:
        self._stop.set()

    def _when_ready(self, step: Step, question: Callable[[], T]) -> T | None:
        if step.n not in self._asked:  # a step has one question open at a time
            self._asked[step.n] = self.clock.in_background(question)
        return self._asked.pop(step.n).result() if self._asked[step.n].done() else None

    def _query(self, step: Step, probe: SqlProbe) -> Answer:
        dialect = self.backend.database.dialect
        sight = look(SqlSession(grammar(dialect), Catalog(complete=False), run_statement), probe)
        if sight.writes or sight.unreadable:
            raise Forbidden(f"it was not sent: {sight.unreadable or f'it {sight.writes}'}")
        sql = _strictly_quoted(probe.sql, self.steps[step.n]) if dialect == "sqlite" else probe.sql
        try:
            value = self.backend.first_value(sql, self.tag, self._stop)
        except NotThereYet as error:
            return Answer(False, str(error))
        found = self.scrub(repr(plain(value)))[:200]
        if not probe.compares:
            return Answer(bool(value), f"it gave {found}")
        return Answer(is_equal(value, probe.equals), f"it gave {found}, not {probe.equals!r}")


def _strictly_quoted(sql: str, each: Analysed) -> str:
    """SQLite reads "x" as a string while there is no column x, so `"x" is null` finds no rows."""
    footprint, code = each.footprint, tokenize(grammar("sqlite"), sql)
    columns = {change.part.name for change in footprint.changes() if change.part}
    columns.update(name for entry in footprint.made.values() for name in entry.columns)
    for at in reversed(range(len(code.tokens))):
        token, neighbours = code.tokens[at], code.words[max(at - 2, 0) : at]
        is_text = neighbours == ["NAME", "="]  # where name = "x", in pragma_table_info
        if sql[token.start] == '"' and token.text.lower() in columns and not is_text:
            sql = f"{sql[: token.start]}`{token.text.replace('`', '``')}`{sql[token.end + 1 :]}"
    return sql
