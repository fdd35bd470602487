"""A shape in the order that is judged, with what several rules ask of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...core.results import Breach, Ruling
from ...machine import records
from ..model.history import UNREADABLE
from ..model.stages import StageMap
from .chain import innocent_order
from .rounds import moments, place
from .shape import Shape

Event = int | None  # a position in `History.events()`; None for the current status


@dataclass(frozen=True, eq=False)
class Standard:
    """What one kind of entity is held to."""

    stages: StageMap
    actors: tuple[str, ...]
    has_table: bool  # of current statuses
    has_reports: bool
    creation_rows: bool


class Link(NamedTuple):
    """How a row, or the current status, follows on from the rows before it."""

    event: Event
    ruling: Ruling
    leap: tuple[str, str] | None = None  # the change that no row records


class Completion(NamedTuple):
    event: Event
    first: list[records.Stored]  # the reports that were stored before it
    in_a_round: bool  # otherwise rounds cannot be told apart, and every report counts


class Course:
    def __init__(self, standard: Standard, shape: Shape) -> None:
        self.standard, self.shape, self.stages = standard, shape, standard.stages
        self.order = innocent_order(shape.moves, shape.ties, self.stages)
        self.hops = hops = [(at, shape.moves[at]) for at in self.order]
        self.moments = moments([self.stages.stage(move.target) for _, move in hops])
        self.placings = place(shape.reports, self.moments) if shape.reports else []
        self.links = [] if shape.lost_hops else [*self._links()]
        began_late = bool(hops and hops[0][1].source and not self._is_initial(hops[0][1].source))
        is_broken = any(isinstance(link.ruling, Breach) for link in self.links)
        self.is_whole = not (shape.lost_hops or is_broken or began_late)
        self.completions = [*self._completions()] if standard.has_reports else []

    def _is_initial(self, state: str) -> bool:
        return self.stages.listed(state) in self.stages.machine.initial

    def _links(self) -> Iterator[Link]:
        standard, hops, status = self.standard, self.hops, self.shape.status
        reached = None if standard.creation_rows or not hops else hops[0][1].source or None
        ties, listed = set(self.shape.ties), self.stages.machine.edges or ()
        in_doubt = False  # once rows of one time do not chain, which came last is a guess
        for position, (at, (source, target, _)) in enumerate(hops):
            if source == target == reached and (source, source) in listed:
                continue
            breach = records.broken_link(reached, source or None, target)
            in_doubt = in_doubt or bool(breach and not ties.isdisjoint((position, position + 1)))
            leap = (reached, target) if breach and reached and not in_doubt else None
            yield Link(at, breach or True, leap)
            reached = target
        if not standard.has_table or status == UNREADABLE:
            return
        if status is None and not hops:
            if self.shape.reports:
                yield Link(None, Breach("what is stored stays", "is gone, but it has reports"))
        elif hops or standard.creation_rows or not self._is_initial(status or ""):
            leap = (reached, status) if reached and status and not in_doubt else None
            yield Link(None, records.loose_end(reached, status) or True, leap)

    def _completions(self) -> Iterator[Completion]:
        shape, stages, is_whole = self.shape, self.stages, self.is_whole
        found: list[tuple[int, Event]] = [
            (before, at)
            for before, (at, move) in enumerate(self.hops)
            if stages.completes(move.source, move.target)
        ]
        if not found and stages.completes("", shape.status or ""):
            found.append((len(self.hops), None))
        # A second completion is terminal-has-exit's, unless the team's table allows it.
        for before, event in found[:1] + found[1:][-1:]:
            number = self.moments[before].round
            in_a_round = is_whole and number > 0
            first = [
                records.Stored(not in_a_round or placing.round == number, not report.falls_short)
                for report, placing in zip(shape.reports, self.placings, strict=True)
                if placing.after <= before or (not is_whole and report.earliest <= before)
            ]
            yield Completion(event, first, in_a_round)
