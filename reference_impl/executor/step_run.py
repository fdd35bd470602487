"""Takes one step from wherever the journal left it to done, or to a reason why not.

The methods are generators that yield whenever they must wait, so one thread runs many steps.
"""

# ruff: noqa: BLE001 -- whatever a tool or a probe raises is one step's problem

from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ...spec.steps import JobProbe, Probe, Prose, ReturnedProbe, Step
from .history import Past, action_of
from .outcome import Limits, State, StepOutcome
from .ports import Attempt, Clock, Ended, Event, Journal, Probes, Running, StepId, Tools
from .receipts import judge_receipt
from .recovery import can_tell, fits_half_a_file

T = TypeVar("T")
Waiting = Generator[None, None, T]
_CANCELLED = "the run was cancelled"
NOT_AGAIN = "so it is not run again"


@dataclass(kw_only=True, eq=False)
class RunContext:
    """What the steps of one run share."""

    tools: Tools
    probes: Probes
    clock: Clock
    journal: Journal
    limits: Limits = field(default_factory=Limits)
    tell: Callable[[Step, str], None] = lambda step, news: None
    rerun: Collection[StepId] = ()
    mark_done: Collection[StepId] = ()
    results: dict[StepId, Any] = field(default_factory=dict, init=False)
    cancelled: bool = field(default=False, init=False)
    failed: bool = field(default=False, init=False)

    @property
    def is_halted(self) -> bool:
        return self.cancelled or self.failed


class _Stop(Exception):
    def __init__(self, reason: str, state: State = "failed") -> None:
        super().__init__(reason)
        self.reason, self.state = reason, state


class StepRun:
    def __init__(self, step: Step, past: Past, context: RunContext) -> None:
        self.step, self.past, self.context = step, past, context

    def run(self, *, is_due: bool) -> Waiting[StepOutcome]:
        """Of a step that is not due yet, only the job that an earlier run left is seen to."""
        try:
            if self.past.in_flight:
                # While the old job lives, a probe's "not done" means only "not yet".
                self.context.tell(self.step, "was interrupted: looking for its job")
                yield from self._follow(self._attempt(), None)
            if not is_due:
                raise _Stop("", "not-started")
            how = yield from self._reach_success()
            self._record("done", how)
        except _Stop as stop:
            if stop.state == "failed":
                with suppress(_Stop):  # the first cause is the one to tell
                    self._record("failed", stop.reason)
            return outcome_of(self.past, stop.state, stop.reason)
        return outcome_of(self.past, "done", how)

    def _reach_success(self) -> Waiting[str]:
        step, context, ended = self.step, self.context, self.past.ended
        if step.n in context.mark_done:
            if reason := (yield from self._first_false(step.success, None, "success")):
                raise _Stop(reason)
            return "marked as done"
        looks_done = False
        if step.n not in context.rerun:
            ended = ended if ended and ended.trace != "nothing" else None
            looks_done = yield from self._recovery_holds(ended)
            if (yield from self._was_done_before(ended, looks_done=looks_done)):
                return "had already happened"
        self._stop_if_halted()
        missing = yield from self._insist(
            partial(context.probes.missing_inputs, step), "the check of its inputs"
        )
        if missing:
            raise _Stop(f"not started, as it needs what does not exist: {', '.join(missing)}")
        self._stop_if_halted()
        ended = yield from self._dispatch(looks_done=looks_done)
        if not ended.ok:
            raise _Stop(_cause(ended))
        if reason := (yield from self._first_false(step.success, ended, "success")):
            raise _Stop(reason)
        return ""

    def _recovery_holds(self, ended: Ended | None) -> Waiting[bool]:
        if not can_tell(self.step, ended):
            return False
        return not (yield from self._first_false(self.step.recovery, ended, "recovery"))

    def _was_done_before(self, ended: Ended | None, *, looks_done: bool) -> Waiting[bool]:
        """False if the step may run. Stops it if it is neither done nor safe to run again."""
        step, trace = self.step, ended.trace if ended else "nothing"
        is_disproved = not ended or (trace != "applied" and can_tell(step, ended))
        if trace == "part" or (is_disproved and not looks_done):
            return False
        is_repeatable = self.context.tools.repeatable(step)
        if not looks_done and trace != "applied" and is_repeatable:
            return False
        # A success probe says whether finished work is right, and not whether work was finished.
        is_finished = (
            not ended or ended.ok or (looks_done and ended.is_lost and not fits_half_a_file(step))
        )
        if ended and not is_finished:
            reason = f"its last attempt did not finish ({_cause(ended)})"
        elif why := (yield from self._first_false(step.success, ended, "success")):
            reason = why
        else:
            return True
        if ended and is_repeatable:
            return False
        risk = "it has no recovery probe to tell what it left"
        if looks_done or trace == "applied":
            risk = "its recovery probe holds" if looks_done else "it has been applied"
        raise _Stop(f"{reason}; yet {risk}, {NOT_AGAIN}")

    def _first_false(self, probes: Sequence[Probe], ended: Ended | None, role: str) -> Waiting[str]:
        for index, probe in enumerate(probes, 1):
            name = f"its {role} probe {index}" if len(probes) > 1 else f"its {role} probe"
            if isinstance(probe, Prose):
                raise _Stop(f"{name} is prose, which nothing can evaluate")
            if not isinstance(probe, JobProbe | ReturnedProbe):
                ask = partial(self.context.probes.ask, self.step, probe)
                answer = yield from self._insist(ask, name)
            elif ended and not ended.is_lost:
                answer = judge_receipt(probe, ended)
            else:  # with no word from the tool, the probes of the world decide
                continue
            if not answer.holds:
                return f"{name} is false: {answer.seen}" if answer.seen else f"{name} is false"
        return ""

    def _insist(self, ask: Callable[[], T | None], name: str) -> Waiting[T]:
        """Get an answer, or stop. No answer is never taken for yes, nor for no."""
        clock, limits = self.context.clock, self.context.limits
        deadline, again, errors = clock.now() + limits.deadline, clock.now(), 0
        while not self.context.cancelled:
            try:
                if clock.now() >= again and (answer := ask()) is not None:
                    return answer
            except Exception as error:
                if (errors := errors + 1) >= limits.tries:
                    raise _Stop(f"{name} could not be evaluated: {explain(error)}") from None
                again = clock.now() + limits.poll * errors
            if clock.now() >= deadline:
                raise _Stop(f"{name} had no answer after {limits.deadline:g} s")
            yield
        raise _Stop(_CANCELLED, "cancelled")

    def _dispatch(self, *, looks_done: bool) -> Waiting[Ended]:
        left = self.past.ended.trace if self.past.ended else "nothing"
        self._record("started", action_of(self.step))
        self.context.tell(self.step, "started")
        attempt = replace(self._attempt(), earlier_trace=left, looks_done=looks_done)
        try:
            news = self.context.tools.start(attempt)
        except Exception as error:  # the call may have got through all the same
            return (yield from self._follow(attempt, None, raised=explain(error)))
        return (yield from self._follow(attempt, news))

    def _follow(
        self, attempt: Attempt, news: Running | Ended | None, raised: str | None = None
    ) -> Waiting[Ended]:
        """Poll a job to its end. Past the deadline, or in a cancelled run, stop it first."""
        context, limits = self.context, self.context.limits
        deadline, stopping, is_told, trouble = context.clock.now() + limits.deadline, "", False, ""
        while not isinstance(news, Ended):
            is_late = context.clock.now() >= deadline
            if is_late and stopping:
                raise _Stop(f"{stopping}, and its job was not seen to stop{trouble}")
            if not stopping and (is_late or context.cancelled):
                late = f"it ran past the deadline of {limits.deadline:g} s"
                stopping = _CANCELLED if context.cancelled else late
                deadline = context.clock.now() + limits.grace
            try:
                if stopping and not is_told:
                    context.tools.cancel(attempt)
                    is_told = True
            except Exception as error:
                trouble = f": {explain(error)}"
            if news is not None:
                yield
            try:
                news = context.tools.poll(attempt)
            except Exception as error:
                news, trouble = Running(), f": {explain(error)}"
        if not news.ok and (stopping or raised):
            news = replace(news, error=stopping or raised)
        self._record("ended", asdict(news))
        if context.cancelled:  # however its job ended
            raise _Stop(_CANCELLED, "cancelled")
        if stopping and not news.ok:
            raise _Stop(stopping)
        return news

    def _stop_if_halted(self) -> None:
        if self.context.is_halted:
            raise _Stop("", "not-started")

    def _attempt(self) -> Attempt:
        past, save = self.past, partial(self._record, "handle")
        results = self.context.results
        return Attempt(self.step, past.attempts, save, results, past.handle, past.earlier)

    def _record(self, kind: Any, data: Any = None) -> None:
        event = Event(kind, self.step.n, data)
        try:
            self.context.journal.append(event)
        except Exception as error:
            if kind == "ended":  # the report can still say what the job left
                self.past.take(event)
            raise _Stop(explain(error)) from None
        self.past.take(event)


def outcome_of(past: Past, state: State, detail: str) -> StepOutcome:
    if past.in_flight:
        return StepOutcome(state, detail, "unknown", may_be_running=True)
    return StepOutcome(state, detail, past.ended.trace if past.ended else "nothing")


def explain(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def _cause(ended: Ended) -> str:
    return ended.error or f"its job ended {ended.status}"
