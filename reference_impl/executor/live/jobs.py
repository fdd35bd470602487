"""Makes every tool look asynchronous to the executor, by giving each call a thread."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Protocol, TypeVar

from ....spec.steps import Step
from ..ports import Attempt, Ended, Running, StepId, Trace
from ..step_run import explain
from .backend import PAUSE, Backend, SqlError
from .identity import step_tag

T = TypeVar("T")
SECONDS_BETWEEN_REMINDERS = 30


class RealClock:
    """Its sleep ends when a thread has news."""

    def __init__(self) -> None:
        self._news: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe in a signal handler

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        with suppress(Empty):
            self._news.get(timeout=seconds)

    def wake(self) -> None:
        self._news.put(None)

    def in_background(self, work: Callable[[], T]) -> Future[T]:
        """In a daemon thread, so that a tool that never returns cannot keep the process alive."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 -- it is raised again by `result`
                future.set_exception(error)
            self.wake()

        Thread(target=run, daemon=True).start()
        return future


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignment:
    """One attempt, as the thread that works on it sees it."""

    attempt: Attempt
    backend: Backend
    tag: str
    tell: Callable[[str], None]
    is_forced: bool  # the user wants it run again, whatever the risk
    is_repeatable: bool
    abandoned: Event  # the run is over
    stop: Event = field(default_factory=Event)

    def end_sessions(self) -> None:
        """Return once nothing of this step can commit any more."""
        while self.backend.sessions(self.tag) and not self.abandoned.is_set():
            self.backend.interrupt(self.tag)
            time.sleep(PAUSE)


class Worker(Protocol):
    """A kind of tool. Both methods may block, and return once the job changes nothing more."""

    def run(self, job: Assignment) -> Ended: ...

    def find(self, job: Assignment) -> Ended:
        """Learn what became of an attempt that another process started."""


@dataclass(slots=True)
class _Thread:
    job: Assignment
    end: Future[Ended]
    began: float
    reminders: int = 0


@dataclass(slots=True, kw_only=True)
class ThreadedTools:
    workers: Mapping[StepId, Worker]
    backend: Backend
    clock: RealClock
    plan_key: str
    repeatable: Callable[[Step], bool]
    forced: frozenset[StepId]
    tell: Callable[[Step, str], None]
    _threads: dict[tuple[StepId, int], _Thread] = field(default_factory=dict)
    _abandoned: Event = field(default_factory=Event)

    def start(self, attempt: Attempt) -> Running | Ended:
        try:
            self.backend.confirm_claim()
        except SqlError as error:
            return failure(error, attempt.earlier_trace)
        self._launch(attempt, self.workers[attempt.step.n].run)
        return Running()

    def poll(self, attempt: Attempt) -> Running | Ended:
        thread = self._thread(attempt)
        if thread.end.done():
            return failure(error) if (error := thread.end.exception()) else thread.end.result()
        if thread.job.stop.is_set():  # it may have connected only after it was first interrupted
            self.backend.interrupt(thread.job.tag)
        seconds = self.clock.now() - thread.began
        if seconds // SECONDS_BETWEEN_REMINDERS > thread.reminders:
            thread.reminders += 1
            thread.job.tell(f"still running after {seconds:.0f} s")
        return Running()

    def cancel(self, attempt: Attempt) -> None:
        job = self._thread(attempt).job
        job.stop.set()
        self.backend.interrupt(job.tag)

    def close(self) -> None:
        for thread in self._threads.values():
            thread.job.stop.set()
        self._abandoned.set()

    def _thread(self, attempt: Attempt) -> _Thread:
        found = self._threads.get((attempt.step.n, attempt.number))
        return found or self._launch(attempt, self.workers[attempt.step.n].find)

    def _launch(self, attempt: Attempt, work: Callable[[Assignment], Ended]) -> _Thread:
        step = attempt.step
        job = Assignment(
            attempt=attempt,
            backend=self.backend,
            tag=step_tag(self.plan_key, step.n),
            tell=partial(self.tell, step),
            is_forced=step.n in self.forced,
            is_repeatable=self.repeatable(step),
            abandoned=self._abandoned,
        )
        thread = _Thread(job, self.clock.in_background(partial(work, job)), self.clock.now())
        self._threads[step.n, attempt.number] = thread
        return thread


def failure(error: BaseException | str, trace: Trace = "unknown") -> Ended:
    message = error if isinstance(error, str) else explain(error)
    return Ended(ok=False, status="FAILED", error=message, trace=trace)
