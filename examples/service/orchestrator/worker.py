"""A queue of plans to look at, and the background task that empties it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from .errors import WriteConflictError
from .model import Plan

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, handle: Callable[[Plan], Awaitable[None]]) -> None:
        self._handle = handle
        self._queue: asyncio.Queue[Plan] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._error: Exception | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._run())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def wake(self, plan: Plan) -> None:
        self._queue.put_nowait(plan)

    async def drain(self) -> None:
        """Wait until the queue is empty, and raise if a job broke since the last call."""
        await self._queue.join()
        error, self._error = self._error, None
        if error:
            raise error

    async def _run(self) -> None:
        while True:
            plan = await self._queue.get()
            try:
                await self._handle(plan)
            except WriteConflictError:
                self.wake(plan)
            except Exception as error:
                log.exception("rollup broke on plan %s of %r", plan.number, plan.project)
                self._error = error
            finally:
                self._queue.task_done()
