"""An open source of rows, with all that is needed to read and judge its histories."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice

from ..machine.builtin import LIFECYCLE
from .first_round import first_round
from .job import AuditJob
from .judging.course import Standard
from .judging.judge import Case, judge, row_faults
from .judging.shape import log_shape, shape_of
from .model.history import Flaw, History
from .reading.histories import LifecycleReader
from .reading.layout import Layout, find_layout
from .reading.logs import LogReader
from .reading.scan import LOG, relations, scan
from .reading.source import Source, open_source
from .reading.values import shortened

MOST_ROWS = 100_000  # of one entity
_MOST_REMEMBERED = 4_096  # shapes


class Ledger:
    def __init__(self, source: Source, layout: Layout, job: AuditJob) -> None:
        self.source, self.layout, self.options = source, layout, job.options
        self.unchecked = source.exports.left_out() if source.exports else []
        self.standards: dict[str, Standard] = {}  # by machine
        self.first_round = 1
        self.lifecycle_reader: LifecycleReader | None = None
        if layout.transitions:
            self._add_lifecycle(job)
        for name in layout.histories:
            states, actors = job.states_of(name), job.actors_of(name, layout)
            self.standards[name] = Standard(states, actors, creation_rows=job.options.creation_rows)
        self._remembered = lru_cache(_MOST_REMEMBERED)(judge)

    def _add_lifecycle(self, job: AuditJob) -> None:
        layout, options = self.layout, self.options
        stages = {kind: job.stages_of(kind) for kind in LIFECYCLE}
        for kind, states in stages.items():
            self.standards[kind] = Standard(
                states,
                job.lifecycle_actors(kind),
                is_ledger=True,
                has_table=kind == "plan" or layout.projects is not None,
                has_reports=kind == "plan" and layout.reports is not None,
                creation_rows=options.creation_rows,
            )
        if options.first_round is None:
            as_stored = LifecycleReader(stages, layout, options, first_round=1)
            self.first_round = first_round(self.source, layout, as_stored, stages["plan"])
        else:
            self.first_round = options.first_round
        self.lifecycle_reader = LifecycleReader(stages, layout, options, self.first_round)

    def unread(self) -> Iterator[Flaw]:
        """The lines of exports that are no row at all."""
        for place, why, text in self.source.exports.unread() if self.source.exports else ():
            yield Flaw(why, None, place, values=(text,))

    def histories(self, only: Sequence[str] = ()) -> Iterator[History]:
        logs = (
            [(relations(self.layout), self.lifecycle_reader.read)] if self.lifecycle_reader else []
        )
        for name, relation in self.layout.histories.items():
            reader = LogReader(self.standards[name].states, relation, self.options.time_format)
            logs.append(({LOG: relation}, reader.read))
        for tables, read in logs:
            for key, group in scan(self.source, tables, only):
                if not key:
                    yield from (history for row in group for history in read("", [row]))
                elif len(rows := list(islice(group, MOST_ROWS + 1))) > MOST_ROWS:
                    self.give_up(key, f"it has more than the limit of {MOST_ROWS:,} rows")
                else:
                    yield from read(key, rows)

    def give_up(self, key: str, reason: str) -> None:
        if len(self.unchecked) < self.options.most_findings:
            self.unchecked.append(f"{shortened(key)} was not checked: {reason}")

    def case(self, history: History) -> Case:
        """Raises `TooTangled`."""
        standard = self.standards[history.kind]
        shape, has_ties = (
            shape_of(history, standard.states) if standard.is_ledger else log_shape(history)
        )
        judged = (self._remembered if shape.is_short() else judge)(standard, shape)
        faults = judged.faults
        if (history.reports or history.flaws) and (more := row_faults(history)):
            faults = [*more, *faults]
        return Case(history, judged, faults, has_ties)


@contextmanager
def open_ledger(job: AuditJob, *, test_runs: bool = False) -> Iterator[Ledger]:
    with open_source(job.database, job.options.encoding) as source:
        yield Ledger(source, find_layout(source, job.options, test_runs=test_runs), job)
