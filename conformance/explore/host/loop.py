"""The one event loop of all async code, on virtual time.

Locks, queues and pools are bound to a loop, so the actors must share it. But each runs its own
tasks on its own thread, so one can be paused in the midst of any call while the others go on.
"""

import asyncio
import sys
from asyncio import BaseTransport, Handle, Task, TimerHandle
from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache
from selectors import EVENT_READ, EVENT_WRITE, DefaultSelector
from typing import TYPE_CHECKING, Any

from ..records import Site
from .clocks import VirtualClock, real_monotonic
from .sites import caller, is_carrier, users_frames
from .strands import Crashed, Strand, here, outside_task

_owner: ContextVar[Strand | None] = ContextVar("owner", default=None)
_QUICK_REPLY = 0.02


class SharedLoop(asyncio.SelectorEventLoop):
    if TYPE_CHECKING:
        _ready: deque[Handle]
        _scheduled: list[TimerHandle]
        _selector: Any
        _asyncgen_finalizer_hook: Any

    def __init__(self) -> None:
        super().__init__(DefaultSelector())
        self.set_debug(False)  # it would refuse a second thread
        self._thread_id = -1  # running, on no one thread
        self.tasks: dict[Task[Any], Strand | None] = {}  # those not done, with their owners
        self.origins: dict[Task[Any], Site | None] = {}
        self.background: Strand | None = None  # runs the tasks that no action started

    def time(self) -> float:
        return VirtualClock.now

    def create_task(self, coro: Any, **options: Any) -> Task[Any]:
        task = super().create_task(coro, **options)
        self.tasks[task] = _owner.get()
        self.origins[task] = caller(users_frames(sys._getframe(1)))
        task.add_done_callback(self.forget)
        return task

    def forget(self, task: Task[Any]) -> None:
        self.tasks.pop(task, None)
        self.origins.pop(task, None)

    def has_work_of_its_own(self) -> bool:
        return not all(map(Task.done, self.tasks)) or self._next_timer(None) is not None

    def tasks_of(self, strand: Strand | None) -> list[Task[Any]]:
        return [task for task, owner in self.tasks.items() if owner is strand]

    def complete(self, awaitable: Awaitable[Any]) -> Any:
        self._enter()
        task = asyncio.ensure_future(awaitable, loop=self)
        self.run_until(task.done)
        return task.result()

    def finish_tasks(self, strand: Strand) -> None:
        """Go on with what an action left behind."""

        def has_timer() -> bool:
            """A pool's own, which closes an idle connection, is no part of the action."""
            timers = (each for each in self._scheduled if not each.cancelled())
            return any(self._runner_of(it) is strand and not _is_drivers(it) for it in timers)

        self.run_until(lambda: not (strand in self.tasks.values() or has_timer()))

    def wait(self, strand: Strand, ready: Callable[[], bool], seconds: float) -> bool:
        """As `strand.wait`, in the midst of a task, while the strand's other tasks go on."""
        expired: list[bool] = []
        timer = self.call_later(seconds, expired.append, True)
        outside_task(self.run_until, lambda: ready() or bool(expired))
        timer.cancel()
        return ready()

    async def await_turn(self, strand: Strand) -> None:
        """Two calls at once would end in either order, so each waits unless the last one stalls."""
        if strand.queued or strand.sessions_in_use():
            strand.queued.append(turn := self.create_future())
            await turn

    def run_until(self, done: Callable[[], bool]) -> None:
        strand, cancelled = here.strand, False
        self._enter()
        while not done():
            if (handle := self._next_handle(strand)) is not None:
                self._ready.remove(handle)
                _run(handle)
            elif strand is None:
                self._idle_in_real_time()
            elif not strand.actor.crashed or strand.is_expecting():
                self._idle(strand, done)
            elif cancelled:
                raise Crashed
            else:  # only now, so that the task which crashed could give its connection back
                cancelled = True
                for task in self.tasks_of(strand):
                    task.cancel()

    def leave(self) -> None:
        asyncio._set_running_loop(None)
        _owner.set(None)

    def _enter(self) -> None:
        asyncio._set_running_loop(self)
        sys.set_asyncgen_hooks(finalizer=self._asyncgen_finalizer_hook)
        _owner.set(None if here.strand is self.background else here.strand)

    def _runner_of(self, handle: Any) -> Strand | None:
        """None if anybody may run it."""
        owner: Strand | None = handle._context.get(_owner)
        if owner is not None and not owner.done:
            return owner
        is_task = isinstance(_bound_to(handle), Task)
        return self.background if is_task or isinstance(handle, TimerHandle) else None

    def _next_handle(self, strand: Strand | None) -> Handle | None:
        for handle in tuple(self._ready):  # other threads may add to it
            if self._runner_of(handle) in (strand, None):
                return handle
        return None

    def _next_timer(self, strand: Strand | None) -> TimerHandle | None:
        self._scheduled = [timer for timer in self._scheduled if not timer.cancelled()]
        own = (timer for timer in self._scheduled if self._runner_of(timer) is strand)
        return min(own, key=TimerHandle.when, default=None)

    def _fire(self, timer: TimerHandle | None) -> None:
        if timer is not None and timer.when() <= VirtualClock.now:
            self._scheduled = [each for each in self._scheduled if each is not timer]
            _run(timer)

    def _serve_sockets(self, seconds: float) -> bool:
        handles = self._socket_handles(here.strand, seconds)
        for handle in handles:
            _run(handle)
        return bool(handles)

    def _socket_handles(self, strand: Strand | None, seconds: float) -> list[Handle]:
        """Anybody serves a transport, since a pool hands its connections from actor to actor."""
        return [
            handle
            for key, mask in self._selector.select(seconds)
            for event, handle in zip((EVENT_READ, EVENT_WRITE), key.data, strict=True)
            if mask & event and handle is not None
            if self._runner_of(handle) in (strand, None)
            or isinstance(_bound_to(handle), BaseTransport)
        ]

    def _idle(self, strand: Strand, done: Callable[[], bool]) -> None:
        if strand.is_expecting() and self._serve_sockets(_QUICK_REPLY):
            return
        if strand.queued:
            if not (turn := strand.queued.popleft()).cancelled():
                turn.set_result(None)
            return

        def has_work() -> bool:
            return bool(done() or self._next_handle(strand) or self._socket_handles(strand, 0))

        timer = self._next_timer(strand)
        strand.hand_back(has_work, timer.when() if timer else None)
        if not (self._serve_sockets(0) or has_work()):
            self._fire(self._next_timer(strand))

    def _idle_in_real_time(self) -> None:
        timer, began = self._next_timer(None), real_monotonic()
        self._serve_sockets(max(0, min(timer.when() - VirtualClock.now, 0.05)) if timer else 0.05)
        VirtualClock.now += real_monotonic() - began
        self._fire(timer)

    def _make_socket_transport(self, *args: Any, **kwargs: Any) -> Any:
        _note_socket()
        return super()._make_socket_transport(*args, **kwargs)  # type: ignore[misc]

    async def sock_connect(self, sock: Any, address: Any) -> None:
        _note_socket()
        await super().sock_connect(sock, address)


def _run(handle: Handle) -> None:
    if not handle.cancelled():
        handle._run()


def _bound_to(handle: Any) -> object:
    return getattr(handle._callback, "__self__", None)


def _is_drivers(handle: Any) -> bool:
    return is_carrier(getattr(handle._callback, "__module__", None) or "")


def _note_socket() -> None:
    """A socket that no driver's call accounts for: an idle loop may yet hear from it."""
    if (strand := here.strand) is not None and not strand.sessions_in_use():
        strand.awaits_socket = True


@cache
def shared_loop() -> SharedLoop:
    return SharedLoop()


def is_in_task() -> bool:
    """On any thread. No other task can run until that one gives way."""
    return asyncio.current_task(shared_loop()) is not None


def is_on_shared_loop() -> bool:
    return isinstance(asyncio._get_running_loop(), SharedLoop)
