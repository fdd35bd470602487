"""Judges one execution."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.registry import Registry, require_whole
from ...core.rules import rule_named, rules_of
from ...machine.history import check_history, on_history, told
from ...machine.model import Transition
from .records import Execution, Mark, Point, Site, StatusChange, Statuses
from .terms import Terms


@dataclass(frozen=True, slots=True)
class Violation:
    site: Site
    message: str
    position: int  # of the event that shows it
    edge: tuple[str | None, str] | None = None
    rule: str = ""
    kind: str | None = None  # tells it from others, where no line is sure to be at fault

    @property
    def key(self) -> tuple[str, str, int]:
        """One line gives one finding."""
        return (
            (self.rule, self.kind, 0) if self.kind else (self.rule, self.site.path, self.site.line)
        )


class JudgedExecution(NamedTuple):
    violations: list[Violation]
    witnesses: Counter[str]
    edges: list[tuple[str | None, str]]


# A rule yields once for each occasion: a violation, or None.
Occasions = Iterator[Violation | None]
on_execution: Registry[Callable[[Terms, Execution], Occasions]] = Registry()


def judge(terms: Terms, execution: Execution) -> JudgedExecution:
    occasions = [
        *_history(terms, execution),
        *((rule, it) for rule, check in on_execution.items() for it in check(terms, execution)),
    ]
    created = [(None, terms.state(word)) for word in execution.initial.values() if word is not None]
    changed = [edge for _, change, edge in _changes(terms, execution) if not change.among]
    return JudgedExecution(
        [replace(violation, rule=rule) for rule, violation in occasions if violation],
        Counter(rule for rule, _ in occasions),
        [*created, *changed],
    )


def statuses_at(execution: Execution, position: int | None = None) -> Statuses:
    changes = (event for event in execution.events[:position] if isinstance(event, StatusChange))
    return execution.initial | {change.job: change.target for change in changes}


def _changes(
    terms: Terms, execution: Execution
) -> Iterator[tuple[int, StatusChange, tuple[str | None, str]]]:
    """A job that is deleted takes no edge."""
    for position, event in enumerate(execution.events):
        if isinstance(event, StatusChange) and event.target is not None:
            source = None if event.source is None else terms.state(event.source)
            yield position, event, (source, terms.state(event.target))


def _job(key: str) -> str:
    return f"job {key}" if key else "the job"


def _history(terms: Terms, execution: Execution) -> Iterator[tuple[str, Violation | None]]:
    for position, change, (source, target) in _changes(terms, execution):
        machine, action = terms.machine, execution.actors[change.actor]
        if change.among:  # only its ends are known, and not the way between them
            machine = replace(
                machine, edges=None, forbidden=None, done_from=None, initial=frozenset()
            )
        writers = [execution.actors[actor] for actor in change.among] or [action]
        if source is not None and any(source in terms.reopens(each) for each in writers):
            # A table may not list a way out of a terminal state, so `reopens` stands for it.
            machine = replace(machine, terminal=machine.ends() - {source}, edges=None)
        occasions = list(check_history(machine, [Transition(source, target, action)]))
        yield from ((each.rule, None) for each in occasions if each.breach is None)
        breaches = [(each.rule, each.breach) for each in occasions if each.breach]
        if breaches:
            rule, breach = min(breaches, key=lambda pair: rule_named(pair[0]).rank)
            message = f"{_job(change.job)} {breach.happened} in {action}; due: {breach.due}"
            yield rule, Violation(change.site, message, position, (source, target))


@on_execution("no-exit")
def no_exit(terms: Terms, execution: Execution) -> Occasions:
    settled = terms.machine.ends() | terms.states(terms.description.resting)
    last = {change.job: (change.site, edge) for _, change, edge in _changes(terms, execution)}
    for job, word in statuses_at(execution).items():
        if word is None or (state := terms.state(word)) in settled:
            yield None
            continue
        site, edge = last.get(job) or (_last_write(terms, execution), (None, state))
        message = f"{_job(job)} is left {state}: no automatic action ends it"
        kind = None if job in last else state
        yield Violation(site, message, len(execution.events), edge, kind=kind)


def _last_write(terms: Terms, execution: Execution) -> Site:
    """For a job that never moved: what a step stored, such as the pop that lost its message."""
    events = execution.events[: execution.turns[-1]]
    stored = [event.site for event in events if isinstance(event, Point) and event.stored]
    return stored[-1] if stored else terms.description.site


def _effects(execution: Execution) -> Iterator[tuple[int, Point]]:
    for position, event in enumerate(execution.events):
        if isinstance(event, Point) and event.kind == "effect":
            yield position, event


@on_execution("done-without-work")
def done_without_work(terms: Terms, execution: Execution) -> Occasions:
    for position, change, edge in _changes(terms, execution):
        if terms.machine.completes(Transition(*edge)):
            before = {point.name.call for at, point in _effects(execution) if at < position}
            for needed in (each.replace("{}", change.job) for each in terms.description.needs):
                message = f"{_job(change.job)} {told(*edge)} before the effect {needed!r}"
                yield None if needed in before else Violation(change.site, message, position, edge)


@on_execution("effect-repeated")
def effect_repeated(terms: Terms, execution: Execution) -> Occasions:
    jobs, seen = statuses_at(execution), set[str]()
    once = {name.replace("{}", job) for name in terms.description.once for job in jobs}
    for position, point in _effects(execution):
        if (name := point.name.call) in once:
            message = f"the effect {name!r} happened twice"
            yield Violation(point.site, message, position) if name in seen else None
            seen.add(name)


def _marked(execution: Execution, what: str, message: str) -> Occasions:
    marks = {
        event.actor: (position, event)
        for position, event in enumerate(execution.events)
        if isinstance(event, Mark) and event.what == what
    }
    for actor, action in enumerate(execution.actors):
        if actor in marks:
            position, mark = marks[actor]
            yield Violation(mark.site, f"{action} {message} {mark.text}".rstrip(), position)
        else:
            yield None


@on_execution("never-returns")
def never_returns(_: Terms, execution: Execution) -> Occasions:
    return _marked(execution, "stuck", "is still waiting after the quiet rounds")


@on_execution("action-raised")
def action_raised(_: Terms, execution: Execution) -> Occasions:
    return _marked(execution, "raised", "raised")


require_whole(rules_of("explore"), on_history, on_execution)
