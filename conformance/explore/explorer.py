"""Runs the search against a harness, and keeps the findings that replay."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from ...core.rules import rule_named
from ...machine.history import on_history
from ...machine.model import Machine
from ...spec.errors import CannotCheck
from .child import Child
from .records import Execution, Patience, Point, Schedule, paused_after
from .rules import JudgedExecution, Violation, judge
from .search import LIKELIEST, Bounds, QueuedSchedule, Search
from .terms import Terms

_MOST_BREAKDOWNS, _MOST_REPLAYS = 3, 3
ABOUT_TIME = ("no-exit", "never-returns")  # skipped sleeps could bring these about

Edge = tuple[str | None, str]
Key = tuple[str, str, int]


@dataclass
class Found:
    violation: Violation
    schedule: Schedule
    execution: Execution
    patient: Patience
    # The edges of its line in the likeliest schedules, which every whole run meets.
    edges: set[Edge] = field(default_factory=set)


@dataclass
class SearchTally:
    executions: int = 0
    found: dict[Key, Found] = field(default_factory=dict)
    unrepeated: dict[Key, list[Violation]] = field(default_factory=dict)
    breakdowns: list[tuple[Schedule, str]] = field(default_factory=list)
    witnesses: Counter[str] = field(default_factory=Counter)
    edges: Counter[Edge] = field(default_factory=Counter)
    faulty_edges: dict[Edge, str] = field(default_factory=dict)  # with the rule that each broke
    stores: set[str] = field(default_factory=set)
    outside_calls: int = 0
    strayed: int = 0  # schedules that did not meet a point which an earlier run had met
    met_point: bool = False
    mishap: str | None = None  # how an action raised or hung, though nothing had disturbed it
    hint: str | None = None
    ran_likeliest: bool = False
    ran_all: bool = False


class Explorer:
    def __init__(self, child: Child, machine: Machine | None) -> None:
        self._child, self._deadline = child, 0.0
        self._patient: Patience = False
        self.terms = Terms(child.description, machine, {})
        self.tally = SearchTally()

    def explore(self, bounds: Bounds, progress: Callable[[], object]) -> None:
        tally, search = self.tally, Search(self._child.description.actions, bounds)
        self._deadline = time.monotonic() + bounds.seconds
        while search and self._has_time() and len(tally.breakdowns) < _MOST_BREAKDOWNS:
            candidate = search.pop()
            try:
                self._try(candidate, search)
            except CannotCheck as error:
                if not candidate.schedule:
                    raise
                tally.breakdowns.append((candidate.schedule, str(error)))
            progress()
        tally.ran_likeliest = not search.has_likeliest_left()
        tally.ran_all = not (search or bounds.quick)

    def replay(self, schedule: Schedule, *, patient: Patience) -> Execution:
        execution, judgement = self._run(schedule, patient=patient)
        self._count(schedule, execution, judgement)
        self.tally.mishap = self.tally.hint = None  # one schedule need not reach done
        for violation in judgement.violations:
            self.tally.found.setdefault(
                violation.key, Found(violation, schedule, execution, patient)
            )
        return execution

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _run(self, schedule: Schedule, *, patient: Patience) -> tuple[Execution, JudgedExecution]:
        execution = self._child.run(schedule, patient=patient)
        if execution.members != self.terms.members:
            self.terms = Terms(self.terms.description, self.terms.configured, execution.members)
        return execution, judge(self.terms, execution)

    def _try(self, candidate: QueuedSchedule, search: Search) -> None:
        was_patient = self._patient
        execution, judgement = self._run(candidate.schedule, patient=was_patient)
        if execution.hurried and self._needs_patience_to_end(candidate, judgement):
            self._patient = "skipping"
            return self._try(candidate, search)
        for violation in judgement.violations:
            known = self.tally.found.get(violation.key)
            # A line that breaks a rule in several ways is told by the one that ends in done.
            is_graver = known and self._completes(violation) > self._completes(known.violation)
            if known is None or (is_graver and candidate.cost <= LIKELIEST):
                self._confirm(violation, candidate.schedule, hurried=execution.hurried)
            if self._patient != was_patient:
                return self._try(candidate, search)
            found = self.tally.found.get(violation.key)
            if found and violation.edge and candidate.cost <= LIKELIEST:
                found.edges.add(violation.edge)
        self._count(candidate.schedule, execution, judgement)
        errors = (it for it in judgement.violations if rule_named(it.rule).severity == "error")
        search.learn(candidate, execution, min((it.position for it in errors), default=None))
        return None

    def _needs_patience_to_end(self, candidate: QueuedSchedule, judgement: JudgedExecution) -> bool:
        """Whether a sweeper takes every job, only because its worker was not waited for."""
        done = self.terms.machine.done
        if self._patient or candidate.disturbances():
            return False
        if any(target == done for _, target in (*self.tally.edges, *judgement.edges)):
            return False
        _, patient = self._run(candidate.schedule, patient="skipping")
        return any(target == done for _, target in patient.edges)

    def _completes(self, violation: Violation) -> bool:
        return violation.edge is not None and violation.edge[1] == self.terms.machine.done

    def _confirm(self, violation: Violation, schedule: Schedule, *, hurried: bool) -> None:
        tries = self.tally.unrepeated.get(violation.key, [])
        if len(tries) >= _MOST_REPLAYS:
            return
        patient = (hurried and violation.rule in ABOUT_TIME) or self._patient
        known = self.tally.found.get(violation.key)
        if found := self._shown(violation, schedule, patient=patient):
            self.tally.found[violation.key] = found = self._shortest(found)
            found.edges = known.edges if known else set()
            self.tally.unrepeated.pop(violation.key, None)
        elif patient != self._patient:  # this system needs time to pass
            needs_real_time = self._patient or self._shown(violation, schedule, patient="skipping")
            self._patient = True if needs_real_time else "skipping"
        elif known is None:
            self.tally.unrepeated[violation.key] = [*tries, violation]

    def _shown(
        self, violation: Violation, schedule: Schedule, *, patient: Patience
    ) -> Found | None:
        execution, judgement = self._run(schedule, patient=patient)
        due = (violation.key, violation.edge)
        again = next((each for each in judgement.violations if (each.key, each.edge) == due), None)
        return Found(again, schedule, execution, patient) if again and execution.followed else None

    def _shortest(self, found: Found) -> Found:
        """Drop each undisturbed step that it can do without. The search leaves few."""
        for index in reversed(range(len(found.schedule))):
            step = found.schedule[index]
            is_rival = index and found.schedule[index - 1].then == "pause"
            is_rival = is_rival and len(paused_after(found.schedule[:index])) == 1
            is_needed = index == len(found.schedule) - 1 and (is_rival or not index)
            if self._has_time() and not (step.then or step.resume or is_needed):
                shorter = found.schedule[:index] + found.schedule[index + 1 :]
                found = self._shown(found.violation, shorter, patient=found.patient) or found
        return found

    def _count(self, schedule: Schedule, execution: Execution, judgement: JudgedExecution) -> None:
        tally = self.tally
        tally.executions += 1
        tally.witnesses.update(judgement.witnesses)
        tally.edges.update(judgement.edges)
        for each in judgement.violations:
            if each.edge and each.rule in on_history:
                tally.faulty_edges.setdefault(each.edge, each.rule)
        tally.stores.update(execution.stores)
        tally.outside_calls += execution.outside_calls
        tally.strayed += not execution.followed
        tally.hint = tally.hint or execution.hint
        tally.met_point = tally.met_point or any(
            isinstance(event, Point) and event.actor >= 0 and event.kind not in ("sleep", "lock")
            for event in execution.events
        )
        if tally.mishap is None and not any(step.then for step in schedule):
            for it in judgement.violations:
                if it.rule in ("action-raised", "never-returns"):
                    tally.mishap = f"{it.message}, at {it.site.path}:{it.site.line}"
