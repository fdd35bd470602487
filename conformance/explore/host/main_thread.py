"""Runs the harness's own methods on the main thread, while the scheduler's thread keeps watch."""

import inspect
import threading
import traceback
from _queue import SimpleQueue
from _thread import allocate_lock
from collections.abc import Callable
from typing import Any, NoReturn

from ....spec.errors import CannotCheck
from .loop import shared_loop
from .scheduler import Hung
from .sites import is_users
from .strands import here

jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()


def serve_for_ever() -> NoReturn:
    here.is_own = True
    while True:
        jobs.get()()


def completed(method: Callable[[], Any]) -> Any:
    """Call a method that may be async."""
    if not inspect.isawaitable(result := method()):
        return result
    try:
        return shared_loop().complete(result)
    finally:
        shared_loop().leave()


def call(what: str, method: Callable[[], Any], timeout: float) -> Any:
    """Unscheduled, and in real time."""
    outcome: list[Any] = []
    finished = allocate_lock()
    finished.acquire()

    def job() -> None:
        try:
            outcome.append(completed(method))
        except BaseException as error:  # noqa: BLE001 (even an exit is the harness's failure)
            outcome.append(failure(what, error))
        finished.release()

    jobs.put(job)
    if not finished.acquire(timeout=timeout):
        raise Hung(what, threading.main_thread().ident, timeout)
    if isinstance(outcome[0], CannotCheck):
        raise outcome[0]
    return outcome[0]


def failure(what: str, error: BaseException) -> CannotCheck:
    if isinstance(error, CannotCheck):
        return error
    places = [place for place in traceback.walk_tb(error.__traceback__) if is_users(place[0])]
    stack = "".join(traceback.StackSummary.extract(iter(places[-4:])).format())
    said = "".join(traceback.format_exception_only(error)).strip()
    return CannotCheck(f"{what} raised {said}\n{stack}".rstrip())
