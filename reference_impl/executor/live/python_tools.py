"""The tools that users register: functions, and objects that start and poll a job elsewhere."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from subprocess import CompletedProcess, Popen
from threading import Event
from typing import Any

from ....db.secrets import MASK
from ....spec.steps import ReturnedProbe, Step
from ..ports import Ended, lost
from ..receipts import SUCCESSES
from ..step_run import explain
from .arguments import StepReferences
from .jobs import Assignment, failure
from .plain import plain

ERRORS = ("failed", "failure", "error", "errored")
FAILURES = {
    *(*ERRORS, "aborted", "killed", "terminated", "stopped"),
    *("cancelled", "canceled", "timeout", "timed_out", "expired", "rejected", "lost"),
}
UNDER_WAY = {"running", "queued", "pending", "submitted", "started", "in_progress"}
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 5.0  # seconds between polls


@dataclass(frozen=True, slots=True)
class Call:
    """What a tool gets if it has a parameter named `call`."""

    step: Step
    key: str  # names this attempt, to a service that takes an idempotency key
    cancelled: Event  # set when the tool should stop
    connect: Callable[[], AbstractContextManager[Any]] = field(repr=False)
    database: str = field(repr=False)  # a URL for psycopg, or a path for sqlite3


def starts_jobs(tool: Any) -> bool:
    return hasattr(tool, "start") and hasattr(tool, "poll")


def misfit(tool: Any, step: Step) -> str | None:
    """Why the tool cannot be called with the step's arguments, if so."""
    if starts_jobs(tool) and not hasattr(tool, "cancel"):
        return "it has `start` and `poll` but no `cancel`"
    if inspect.isclass(tool) and starts_jobs(tool):
        return "it is a class; register an instance of it"
    function = tool.start if starts_jobs(tool) else tool
    if not callable(function):
        return "it is neither a function nor an object with `start`, `poll` and `cancel`"
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return "it is a generator, so calling it would do nothing"
    try:
        inspect.signature(function).bind(**_with_call(function, step.args, None))
    except TypeError as error:
        return str(error)
    except ValueError:  # it is built in, and has no signature to check
        return None
    return None


class PythonTool:
    """Its handle has `key` from just before a job is started, and `job` once the job has a name."""

    def __init__(self, tool: Any, references: StepReferences, run_id: str) -> None:
        self._tool, self._references, self._run_id = tool, references, run_id

    def run(self, job: Assignment) -> Ended:
        attempt, tool = job.attempt, self._tool
        if attempt.earlier and not job.is_forced:  # that attempt's job was never seen to end
            earlier = self._take_up(job, attempt.earlier)
            if earlier.ok or attempt.handle != {} or job.stop.is_set():
                return earlier
        try:
            arguments = self._references.filled_in(attempt.step.args, attempt.results)
        except LookupError as error:
            return failure(error, attempt.earlier_trace)
        call = Call(
            attempt.step,
            key=f"{self._run_id}-{attempt.step.n}-{attempt.number}",
            cancelled=job.stop,
            connect=lambda: job.backend.connect(job.tag, read_only=attempt.step.effect == "read"),
            database=job.backend.address(job.tag),
        )
        if not starts_jobs(tool):
            return self._call(job, _with_call(tool, arguments, call))
        attempt.save({"key": call.key})
        try:
            name = _awaited(tool.start(**_with_call(tool.start, arguments, call)))
        except Exception as error:  # noqa: BLE001 -- the request may have got through
            ended = self._take_up(job, {"key": call.key})
            return ended if ended.ok else replace(ended, error=_described(error))
        attempt.save({"key": call.key, "job": plain(name)})
        return self._follow(job, plain(name))

    def find(self, job: Assignment) -> Ended:
        job.end_sessions()
        return self._take_up(job, job.attempt.handle) if job.attempt.handle else lost()

    def _call(self, job: Assignment, arguments: Mapping[str, Any]) -> Ended:
        if job.attempt.earlier:
            job.attempt.save({})
        step = job.attempt.step
        # What a read returns is data, and so is a status that the step's own probe looks at.
        is_data = step.effect == "read" or any(isinstance(p, ReturnedProbe) for p in step.success)
        try:
            value = _awaited(self._tool(**arguments))
            returned = plain(value)
        except (Exception, SystemExit) as error:  # noqa: BLE001 -- it fails the step
            job.end_sessions()
            return failure(_described(error))
        if job.stop.is_set() and isinstance(arguments.get("call"), Call):
            return lost()  # it may have returned early, as it was asked to
        status = _status(plain(getattr(value, "status", returned)))
        fields = returned if isinstance(returned, dict) else {}
        is_receipt = status and any(key.lower().startswith("job") for key in fields)
        if is_receipt and status.lower() not in SUCCESSES | FAILURES:
            job.attempt.save({"receipt": returned})
            return failure(
                f"its tool returned while its job was {status}, and has no `poll` to follow it by"
            )
        if is_receipt or (status.lower() in ERRORS and not is_data):
            return _ended(status, returned)
        if not is_data and (complaint := _complaint(value, fields)):
            return failure(f"its tool returned {complaint}")
        # Such a word may describe what it wrote, so only a `job` probe is held against it.
        is_short = status.lower() in FAILURES | UNDER_WAY
        return Ended(ok=True, status=status if is_short else "SUCCEEDED", returned=returned)

    def _take_up(self, job: Assignment, handle: Mapping[str, Any]) -> Ended:
        """Follow an earlier job to its end. The handle is emptied once it has surely ended."""
        name = handle.get("job")
        is_known = "job" in handle and MASK not in repr(name) and starts_jobs(self._tool)
        if not is_known and "key" in handle and hasattr(self._tool, "find"):
            if (name := plain(_awaited(self._tool.find(handle["key"])))) is None:
                job.attempt.save({})
                return lost()
            is_known = True
        if not is_known:
            return failure("an earlier job of this step may still be running, and cannot be found")
        return self._follow(job, name)

    def _follow(self, job: Assignment, name: Any) -> Ended:
        pause, is_told, last_news = FIRST_PAUSE, False, ""
        while True:
            try:
                if job.stop.is_set() and not is_told:
                    is_told, pause = True, FIRST_PAUSE
                    _awaited(self._tool.cancel(name))
                reply = plain(_awaited(self._tool.poll(name)))
                if _status(reply).lower() in SUCCESSES | FAILURES:
                    break
                news = f"its job is {_status(reply) or 'of no status'}"
            except Exception as error:  # noqa: BLE001 -- no news is not the end of the job
                news, is_told = f"its job cannot be reached: {_described(error)}", False
            if news != last_news:
                job.tell(last_news := news)
            if job.abandoned.is_set():
                return lost()
            (job.abandoned if job.stop.is_set() else job.stop).wait(pause)
            pause = min(pause * 1.5, LONGEST_PAUSE)
        job.attempt.save({})
        return _ended(_status(reply), reply)


def _with_call(function: Any, arguments: Mapping[str, Any], call: Call | None) -> dict[str, Any]:
    try:
        wants_call = "call" in inspect.signature(function).parameters
    except ValueError:
        wants_call = False
    return {"call": call, **arguments} if wants_call else dict(arguments)


def _awaited(value: Any) -> Any:
    """Work that is handed back unfinished is followed to its end."""
    if inspect.iscoroutine(value):
        return _awaited(asyncio.run(value))
    if isinstance(value, Popen):
        output, errors = value.communicate()
        return CompletedProcess(value.args, value.returncode, output, errors)
    return value.result() if isinstance(value, Future) else value


def _complaint(value: Any, fields: Mapping[str, Any]) -> str | None:
    """The usual ways, beside a status, to tell of a failure without raising."""
    if isinstance(value, BaseException):
        return _described(value)
    if isinstance(value, CompletedProcess) and value.returncode:
        return f"a process that exited with {value.returncode}"
    if error := fields.get("error"):
        return f"an error: {error}"
    return next((f"{key}: false" for key in ("ok", "success") if fields.get(key) is False), None)


def _status(reply: Any) -> str:
    status = reply.get("status", reply.get("state")) if isinstance(reply, dict) else reply
    return status if isinstance(status, str) else ""


def _ended(status: str, reply: Any) -> Ended:
    why = reply.get("error") if isinstance(reply, dict) else None
    if status.lower() in SUCCESSES and not why:  # some services say DONE of a job that failed
        return Ended(ok=True, status=status, returned=reply)
    error = f"its job ended {status}: {why}" if why else f"its job ended {status}"
    return Ended(ok=False, status=status, returned=reply, error=error)


def _described(error: BaseException) -> str:
    kind, message = type(error).__name__, explain(error)
    return kind if message == kind else f"{kind}: {message}"
