"""An open source of rows, with all that is needed to read and judge its histories."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from ..core.options.audit import AuditOptions
from ..db.urls import Database
from .first_round import first_round
from .history import History
from .judging.rules import Fault, Judged, Standard, judge, report_faults, seq_faults
from .judging.shape import shape_of
from .machine import STAGES, Machine, OwnTable
from .reading.histories import Reader, shortened
from .reading.layout import Layout, find_layout
from .reading.scan import scan
from .reading.source import Source, open_source

MOST_ROWS = 100_000  # of one plan or project
_MOST_REMEMBERED = 2_048  # shapes
_LONGEST_REMEMBERED = 64  # rows


@dataclass(frozen=True)
class Settings:
    database: Database  # a folder of exports stands where a SQLite file would
    options: AuditOptions
    own_tables: Mapping[str, OwnTable] = field(default_factory=dict)  # by "plan" or "project"
    ignored: Collection[str] = ()  # rules whose findings the caller will drop


class Case(Struct, gc=False):
    history: History
    judged: Judged
    faults: Sequence[Fault]
    has_ties: bool


class Ledger:
    def __init__(self, source: Source, layout: Layout, settings: Settings) -> None:
        self.source, self.layout, self.options = source, layout, settings.options
        options, self.ignored = settings.options, settings.ignored
        self.machines = {
            kind: Machine(kind, getattr(options.statuses, kind), settings.own_tables.get(kind))
            for kind in STAGES
        }
        self.first_round = self._first_round()
        self.reader = Reader(self.machines, options, self.first_round)
        self.unchecked: list[str] = []
        self._standards = {
            kind: Standard(
                machine,
                tuple(actor.lower() for actor in options.actors),
                has_table=kind == "plan" or layout.projects is not None,
                has_reports=layout.reports is not None,
                creation_rows=options.creation_rows,
            )
            for kind, machine in self.machines.items()
        }
        self._remembered = lru_cache(_MOST_REMEMBERED)(judge)

    def _first_round(self) -> int:
        if self.options.first_round is not None:
            return self.options.first_round
        as_stored = Reader(self.machines, self.options, first_round=1)
        return first_round(self.source, self.layout, as_stored, self.machines["plan"])

    def histories(self, only: Sequence[str] = ()) -> Iterator[History]:
        for key, group in scan(self.source, self.layout, only):
            if not key:
                yield from map(self.reader.nameless, group)
            elif len(rows := list(islice(group, MOST_ROWS + 1))) > MOST_ROWS:
                self.give_up(key, f"it has more than the limit of {MOST_ROWS:,} rows")
            else:
                yield from self.reader.read(key, rows)

    def give_up(self, key: str, reason: str) -> None:
        if len(self.unchecked) < self.options.most_findings:
            self.unchecked.append(f"{shortened(key)} was not checked: {reason}")

    def case(self, history: History) -> Case:
        shape, has_ties = shape_of(history, self.machines[history.kind])
        is_short = len(shape.moves) + len(shape.reports) <= _LONGEST_REMEMBERED
        judged = (self._remembered if is_short else judge)(self._standards[history.kind], shape)
        faults = judged.faults
        if shape.reports:
            faults = [*faults, *report_faults(history)]
        if (has_ties or shape.ties) and history.hops and history.hops[-1].seq is not None:
            faults = [*faults, *seq_faults(history, shape)]
        return Case(history, judged, faults, has_ties)


@contextmanager
def open_ledger(settings: Settings, *, test_runs: bool = False) -> Iterator[Ledger]:
    with open_source(settings.database, settings.options.encoding) as source:
        layout = find_layout(source, settings.options.tables, test_runs=test_runs)
        yield Ledger(source, layout, settings)
