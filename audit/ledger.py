"""An open source of rows, with all that is needed to read and judge its histories."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from ..core.options.audit import AuditOptions
from ..db.urls import Database
from ..machine.builtin import LIFECYCLE
from ..machine.model import Machine
from .first_round import first_round
from .judging.course import Standard
from .judging.judge import Case, judge, row_faults
from .judging.shape import shape_of
from .model.history import Flaw, History
from .model.stages import StageMap
from .reading.histories import Reader, shortened
from .reading.layout import Layout, find_layout
from .reading.scan import scan
from .reading.source import Source, open_source

MOST_ROWS = 100_000  # of one plan or project
_MOST_REMEMBERED = 2_048  # shapes
_LONGEST_REMEMBERED = 64  # rows


@dataclass(frozen=True)
class AuditJob:
    database: Database  # a folder of exports stands where a SQLite file would
    options: AuditOptions
    machines: Mapping[str, Machine] = field(default_factory=dict)  # in place of the lifecycle's
    ignored: Collection[str] = ()  # rules whose findings the caller will drop


class Ledger:
    def __init__(self, source: Source, layout: Layout, job: AuditJob) -> None:
        self.source, self.layout, self.options = source, layout, job.options
        options, self.ignored = job.options, job.ignored
        statuses = dict(options.statuses)
        self.stages = {
            kind: StageMap(kind, statuses[kind], job.machines.get(kind)) for kind in LIFECYCLE
        }
        self.first_round = self._first_round()
        self.reader = Reader(self.stages, options, self.first_round)
        self.unchecked: list[str] = []
        self._standards = {
            kind: Standard(
                stages,
                tuple(actor.lower() for actor in options.actors if kind == "plan"),
                has_table=kind == "plan" or layout.projects is not None,
                has_reports=kind == "plan" and layout.reports is not None,
                creation_rows=options.creation_rows,
            )
            for kind, stages in self.stages.items()
        }
        self._remembered = lru_cache(_MOST_REMEMBERED)(judge)

    def _first_round(self) -> int:
        if self.options.first_round is not None:
            return self.options.first_round
        as_stored = Reader(self.stages, self.options, first_round=1)
        return first_round(self.source, self.layout, as_stored, self.stages["plan"])

    def histories(self, only: Sequence[str] = ()) -> Iterator[History]:
        if self.source.exports and not only:
            for place, why in self.source.exports.unread():
                yield History("plan", "", flaws=[Flaw(why, None, place)])
        for key, group in scan(self.source, self.layout, only):
            if not key:
                yield from (each for row in group for each in self.reader.read("", [row]))
            elif len(rows := list(islice(group, MOST_ROWS + 1))) > MOST_ROWS:
                self.give_up(key, f"it has more than the limit of {MOST_ROWS:,} rows")
            else:
                yield from self.reader.read(key, rows)

    def give_up(self, key: str, reason: str) -> None:
        if len(self.unchecked) < self.options.most_findings:
            self.unchecked.append(f"{shortened(key)} was not checked: {reason}")

    def case(self, history: History) -> Case:
        shape, has_ties = shape_of(history, self.stages[history.kind])
        is_short = len(shape.moves) + len(shape.reports) <= _LONGEST_REMEMBERED
        judged = (self._remembered if is_short else judge)(self._standards[history.kind], shape)
        faults = judged.faults
        if (history.reports or history.flaws) and (more := row_faults(history)):
            faults = [*more, *faults]
        return Case(history, judged, faults, has_ties)


@contextmanager
def open_ledger(job: AuditJob, *, test_runs: bool = False) -> Iterator[Ledger]:
    with open_source(job.database, job.options.encoding) as source:
        layout = find_layout(source, job.options.tables, test_runs=test_runs)
        yield Ledger(source, layout, job)
