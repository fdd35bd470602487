"""Takes one step from wherever the journal left it to done, or to a reason why not.

The methods are generators that yield whenever they must wait, so one thread runs many steps.
"""

# ruff: noqa: BLE001 -- whatever a tool or a probe raises is one step's problem

from collections.abc import Callable, Generator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ...spec.steps import JobProbe, Probe, Prose, ReturnedProbe, Step
from .history import Past
from .outcome import Limits, State, StepOutcome
from .ports import Answer, Attempt, Clock, Ended, Event, Journal, Probes, Running, StepId, Tools
from .receipts import judge_receipt

T = TypeVar("T")
Waiting = Generator[None, None, T]
_APPLIED = "it has been applied"


@dataclass(slots=True, kw_only=True)
class RunContext:
    """What the steps of one run share."""

    tools: Tools
    probes: Probes
    clock: Clock
    journal: Journal
    limits: Limits
    tell: Callable[[Step, str], None]
    results: dict[StepId, Any] = field(default_factory=dict)
    cancelled: bool = False
    failed: bool = False


class _Stop(Exception):
    def __init__(self, reason: str, state: State = "failed") -> None:
        self.reason, self.state = reason, state


class StepRun:
    def __init__(self, step: Step, past: Past, context: RunContext, *, rerun: bool) -> None:
        self.step, self.past, self.context, self.rerun = step, past, context, rerun

    def run(self) -> Waiting[StepOutcome]:
        try:
            how = yield from self._reach_success()
        except _Stop as stop:
            if stop.state == "failed":
                self._record("failed", stop.reason)
            return outcome_of(self.past, stop.state, stop.reason)
        self._record("done", how)
        return outcome_of(self.past, "done", how)

    def _reach_success(self) -> Waiting[str]:
        step, past = self.step, self.past
        if past.in_flight:
            # While the old job lives, a probe's "not done" means only "not yet".
            self.context.tell(step, "was interrupted: looking for its job")
            yield from self._follow(self._attempt(), None)
        evidence = yield from self._evidence_that_it_happened()
        is_unfinished = past.ended is not None and past.ended.trace == "part"
        if evidence and not is_unfinished:
            receipt = past.ended if past.ended and past.ended.ok else None
            reason = yield from self._first_false(step.success, receipt, "success")
            if not (receipt or _sees_world(step.success) or _sees_world(step.recovery)):
                reason = "no probe of it looks at the world"
            if not reason:
                return "had already happened"
            if not (self.rerun or (evidence == _APPLIED and self.context.tools.repeatable(step))):
                raise _Stop(f"{reason}; yet {evidence}, so it is not run again")
        self._stop_if_halted()
        missing = yield from self._insist(
            partial(self.context.probes.missing_inputs, step), "the check of its inputs"
        )
        if missing:
            raise _Stop(f"not started, as it needs what does not exist: {', '.join(missing)}")
        self._stop_if_halted()
        ended = yield from self._dispatch(looks_done=is_unfinished and bool(evidence))
        if not ended.ok:
            reason = ended.error or f"its job ended {ended.status}"
            raise _Stop(reason, "cancelled" if self.context.cancelled else "failed")
        if reason := (yield from self._first_false(step.success, ended, "success")):
            raise _Stop(reason)
        return ""

    def _evidence_that_it_happened(self) -> Waiting[str | None]:
        step, ended = self.step, self.past.ended
        receipt = ended if ended and ended.ok else None
        # A receipt alone never shows that a step has happened.
        can_tell = _sees_world(step.recovery)
        if can_tell and not (yield from self._first_false(step.recovery, receipt, "recovery")):
            return "its recovery probe holds"
        if ended and ended.trace == "applied":
            return _APPLIED
        if not ended or ended.trace == "nothing" or self.context.tools.repeatable(step):
            return None
        if can_tell:
            return None
        # With no recovery probe, the criterion stands in, unless the tool claims to have finished.
        if not ended.ok and (yield from self._first_false(step.success, None, "success")):
            return None
        return "it may have happened and has no recovery probe to tell"

    def _first_false(
        self, probes: Sequence[Probe], receipt: Ended | None, role: str
    ) -> Waiting[str | None]:
        for index, probe in enumerate(probes, 1):
            name = f"its {role} probe {index}" if len(probes) > 1 else f"its {role} probe"
            if isinstance(probe, Prose):
                raise _Stop(f"{name} is prose, which nothing can evaluate")
            if isinstance(probe, JobProbe | ReturnedProbe):
                # With the receipt lost in a crash, the probes of the world decide.
                answer = judge_receipt(probe, receipt) if receipt else Answer(True)
            else:
                ask = partial(self.context.probes.ask, self.step, probe)
                answer = yield from self._insist(ask, name)
            if not answer.holds:
                return f"{name} is false: {answer.seen}" if answer.seen else f"{name} is false"
        return None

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
        raise _Stop("the run was cancelled", "cancelled")

    def _dispatch(self, *, looks_done: bool) -> Waiting[Ended]:
        self._record("started")
        self.context.tell(self.step, "started")
        attempt = replace(self._attempt(), looks_done=looks_done)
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
                stopping = "the run was cancelled" if context.cancelled else late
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
        if stopping and not news.ok:
            raise _Stop(stopping, "cancelled" if context.cancelled else "failed")
        return news

    def _stop_if_halted(self) -> None:
        if self.context.cancelled or self.context.failed:
            raise _Stop("", "not-started")

    def _attempt(self) -> Attempt:
        past, save = self.past, partial(self._record, "handle")
        results = self.context.results
        return Attempt(self.step, past.attempts, save, results, past.handle, past.earlier)

    def _record(self, kind: Any, data: Any = None) -> None:
        event = Event(kind, self.step.n, data)
        self.context.journal.append(event)
        self.past.take(event)


def outcome_of(past: Past, state: State, detail: str) -> StepOutcome:
    if past.in_flight:
        return StepOutcome(state, detail, "unknown", may_be_running=True)
    return StepOutcome(state, detail, past.ended.trace if past.ended else "nothing")


def explain(error: BaseException) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def _sees_world(probes: Sequence[Probe]) -> bool:
    return not all(isinstance(probe, JobProbe | ReturnedProbe) for probe in probes)
