"""A shape in the order that is judged, with what several rules ask of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...core.results import Breach
from ...machine import records
from ...machine.history import told
from ..model.history import UNREADABLE, Move
from ..model.states import StateNames
from .chain import innocent_order
from .rounds import rounds_of
from .shape import Shape
from .ties import cheapest_order

Event = int | None  # a position in `History.events()`; None for the current status
_FAULTY_HOP = 1_000  # what it costs an order, where leaving an ending lawfully costs 1
# Many shapes differ only in which of their hops share a time.
_remembered_rounds = lru_cache(1_024)(rounds_of)


class Suspicion(Breach):
    """A breach that may well have an innocent cause, and is told as a warning."""


@dataclass(frozen=True, eq=False)
class Standard:
    """What one machine's histories are held to."""

    states: StateNames
    actors: tuple[str, ...]  # who may complete; anyone, if empty
    is_ledger: bool = False  # the lifecycle's, where each row has a source, an actor, its own seq
    has_table: bool = False  # of current statuses
    has_reports: bool = False
    creation_rows: bool = True


class Gap(NamedTuple):
    """A row, or the current status, that does not follow on from the rows before it."""

    event: Event
    breach: Breach
    leap: tuple[str, str] | None = None  # the change that no row records


class Completion(NamedTuple):
    event: Event
    round: int  # 0 if rounds cannot be told apart, and every report counts
    first: list[records.Stored]  # the reports that were stored before it


class Course:
    """Read `plainly`, a report is of the round in which it was stored, whatever rows are lost."""

    def __init__(self, standard: Standard, shape: Shape, *, plainly: bool = False) -> None:
        self.standard, self.shape, self.states = standard, shape, standard.states
        self.has_sources = standard.is_ledger or any(move.source for move in shape.moves)
        self.order = self._order()
        self.rows = list(self._rows())
        self.hops = list(self._hops())
        stages = tuple([self.states.stage(move.target) for _, move in self.rows])
        find = _remembered_rounds if shape.is_short() else rounds_of
        self.moments, self.placings = find(stages, shape.reports, plainly)
        has_lost_rows = any(move.target == UNREADABLE for move in shape.moves)
        self.gaps = [] if has_lost_rows and shape.ties else [*self._gaps()]
        self.has_links = standard.is_ledger or (self.has_sources and len(self.rows) > 1)
        first = self.rows[0][1].source if self.rows else ""
        began_late = bool(first) and not self._is_initial(first)
        self.is_whole = plainly or not (has_lost_rows or self.gaps or began_late)
        self.completions = [*self._completions()] if standard.has_reports else []

    def is_reordered(self) -> bool:
        """Whether rows that name no source are read in another order than the stored one."""
        return not self.has_sources and self.order != sorted(self.order)

    def takes_late(self) -> bool:
        """Whether a report that was stored during judging is read as an ended round's."""
        late = (each.after for each in self.placings if each.round is None)
        return any(self.moments[after].stage == "EVALUATING" for after in late)

    def _order(self) -> list[int]:
        shape, states = self.shape, self.states
        if self.has_sources:
            if all(a.target == b.source for a, b in pairwise(shape.moves)):
                return list(range(len(shape.moves)))
            return innocent_order(shape.moves, shape.ties, states)

        @cache
        def cost(source: str, target: str) -> int:
            if source == target or UNREADABLE in (source, target):
                return 0
            # To begin as done may be lawful, but is no excuse for skipping the way in.
            skips = not source and states.is_done(target) and states.machine.done_from
            if skips or any(each.breach for each in states.check(source, target)):
                return _FAULTY_HOP
            return bool(source) and (states.is_done(source) or states.is_terminal(source))

        return cheapest_order([move.target for move in shape.moves], shape.ties, cost)

    def _rows(self) -> Iterator[tuple[int, Move]]:
        """A row of a plain log that names no source leaves the status last reached."""
        reached = ""
        for at in self.order:
            move = self.shape.moves[at]
            is_stated = move.source or self.standard.is_ledger
            yield at, move if is_stated else move._replace(source=reached)
            reached = move.target

    def _hops(self) -> Iterator[tuple[int, Move]]:
        """The rows that change the status: not one that repeats it, or repeats the last hop."""
        last, has_creation = None, self.standard.creation_rows or self.has_sources
        for row in self.rows:
            source, target, _ = row[1]
            if source != target and (source, target) != last:
                last = source, target
                # With no creation rows, a first row only shows where the log found the entity.
                is_hop = source or has_creation or not self.states.knows(target)
                if is_hop and UNREADABLE not in last:
                    yield row
            elif last and target != last[1]:
                last = None

    def _is_initial(self, state: str) -> bool:
        return self.states.listed(state) in self.states.machine.initial

    def _gaps(self) -> Iterator[Gap]:
        standard, ties, hops = self.standard, set(self.shape.ties), dict(self.hops)
        reached = "" if standard.is_ledger and standard.creation_rows else None
        in_doubt = False  # once rows of one time do not chain, which came last is a guess
        for position, (at, (source, target, _)) in enumerate(self.rows):
            if reached is None or source == reached or UNREADABLE in (reached, target):
                pass
            elif standard.is_ledger or at in hops or target != reached:
                in_doubt = in_doubt or not ties.isdisjoint((position, position + 1))
                if breach := records.broken_link(reached or None, source or None, target):
                    yield Gap(at, breach, None if in_doubt else (reached, target))
            elif position not in ties:  # with the same time, it is one row that was logged twice
                yield Gap(at, Suspicion("one row for a hop", f"{told(source, target)} again"))
            reached = target
        if standard.has_table:
            yield from self._last_gap(reached or "", in_doubt)

    def _last_gap(self, reached: str, in_doubt: bool) -> Iterator[Gap]:
        status = self.shape.status or ""
        is_new = not (reached or self.standard.creation_rows) and self._is_initial(status)
        if is_new or UNREADABLE in (reached, status):
            return
        if breach := records.loose_end(reached or None, status or None):
            yield Gap(None, breach, (reached, status) if status and not in_doubt else None)
        elif not status and self.shape.reports:
            yield Gap(None, Breach("what is stored stays", "is gone, but it has reports"))

    def _completions(self) -> Iterator[Completion]:
        shape, states, is_whole, hops = self.shape, self.states, self.is_whole, dict(self.hops)
        found: list[tuple[int, Event]] = [
            (before, at)
            for before, (at, move) in enumerate(self.rows)
            if at in hops and states.completes(move.source, move.target)
        ]
        if not found and states.is_done(shape.status or ""):
            found.append((len(self.rows), None))
        # A second completion is terminal-has-exit's, unless the team's table allows it.
        for before, event in found[:1] + found[1:][-1:]:
            number = self.moments[before].round if is_whole else 0
            first = [
                records.Stored(not number or placing.round == number, not report.falls_short)
                for report, placing in zip(shape.reports, self.placings, strict=True)
                if placing.after <= before or (not is_whole and report.earliest <= before)
            ]
            yield Completion(event, number, first)
