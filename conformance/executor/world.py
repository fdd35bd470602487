"""The world as a Python adapter sees it: one method for each call of the protocol."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import cast

from ...spec.commands import Json
from ...spec.executor import JobStatus

# The run whose cancellation this very thread or task has been told of.
_told_by: ContextVar["ExecutorWorld | None"] = ContextVar("told_by", default=None)


class Crash(BaseException):
    """The executor has died here. Let it pass, and store nothing on the way out."""


class ProbeError(Exception):
    """The probe got no answer, as when a connection is lost."""


class ExecutorWorld:
    """Serves one run. Any thread may call it, and no call takes long."""

    def __init__(self, ask: Callable[[Json], Json], now: int) -> None:
        self.now = now  # simulated seconds, as of the last answer
        self.cancelled = False
        self.crashed = False
        self._ask = ask
        self._turn = threading.Lock()

    def start(self, step: int) -> JobStatus:
        return self._about_job("start", step, told=_told_by.get() is self)

    def poll(self, step: int) -> JobStatus:
        return self._about_job("poll", step)

    def cancel(self, step: int) -> JobStatus:
        return self._about_job("cancel", step)

    def probe(self, probe: Json) -> bool:
        answer = self._call({"call": "probe", "probe": probe})
        if "error" in answer:
            raise ProbeError(answer["error"])
        return bool(answer["holds"])

    def sleep(self, seconds: float) -> None:
        self._call({"call": "sleep", "seconds": seconds})
        if threading.active_count() > 1:
            time.sleep(0)  # as a real sleep would, let other threads have a turn

    def close(self) -> None:
        """A thread that outlives its run must not speak in the next."""
        with self._turn:
            self.crashed = True

    def _about_job(self, call: str, step: int, **more: bool) -> JobStatus:
        return cast(JobStatus, self._call({"call": call, "step": step, **more})["status"])

    def _call(self, call: Json) -> Json:
        with self._turn:
            if self.crashed or (answer := self._ask(call)).get("crash"):
                self.crashed = True
                raise Crash
            self.now, self.cancelled = answer["now"], answer["cancelled"]
            if self.cancelled:
                _told_by.set(self)
            return answer
