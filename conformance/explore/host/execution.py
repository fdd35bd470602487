"""One execution: a fresh store, the schedule's steps, and then the quiet rounds."""

import asyncio
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial

from msgspec import structs

from ....spec.errors import CannotCheck
from ..records import BACKGROUND, Execution, Fate, HostRequest, Mark, ScheduleStep, Site
from . import main_thread
from .clocks import restore_wall_clock
from .loading import Loaded
from .loop import shared_loop
from .observer import Observer
from .points import INJECTED, Current, ExecutionState, kill, release_sessions
from .scheduler import Scheduler
from .sites import awaiting, caller, last_users, users_frames
from .strands import Actor, Crashed, Strand
from .waits import start_unscheduled

QUIET_ROUNDS = 5


class ExecutionRunner:
    def __init__(self, loaded: Loaded, timeout: float) -> None:
        self._loaded, self._timeout = loaded, timeout
        observer = Actor(-1, loaded.site_of("status"))
        self._recording = ExecutionState(loaded.site_of("fresh").path, observer)
        self._scheduler = Scheduler(self._recording.observer, self._between, timeout)
        self._actors = self._scheduler.actors
        self._observer = Observer(loaded, self._recording, self._actors)
        self._names: list[str] = []
        self._paused: list[Actor] = []
        self._open: list[Actor] = []  # whose connections have not been tidied
        self._turns: list[int] = []
        self._followed = True

    def execute(self, request: HostRequest) -> Execution:
        harness, recording, loop = self._loaded.harness, self._recording, shared_loop()
        self._scheduler.patient = request.patient
        lasting = set(loop.tasks)
        Current.recording = recording
        main_thread.call("fresh()", harness.fresh, 3 * self._timeout)
        self._start_background()
        self._look()
        for step in request.schedule or ():
            self._take(step)
        while self._paused:
            self._take(ScheduleStep(self._names[self._paused[0].number], resume=True))
        self._quiet_rounds()
        events = list(recording.events)
        self._end_actors()
        Current.recording = None
        main_thread.call("close()", harness.close, 3 * self._timeout)
        if left := [task for task in loop.tasks if task not in lasting]:
            main_thread.call("a cancelled task", partial(_cancel, left), self._timeout)
        return Execution(
            initial=self._observer.initial or {},
            actors=self._names,
            events=events,
            turns=self._turns,
            followed=self._followed,
            hurried=self._scheduler.hurried,
            members=self._loaded.members,
            stores=sorted(recording.stores),
            outside_calls=recording.outside_calls,
            hint=recording.hint,
        )

    def _take(self, step: ScheduleStep) -> None:
        self._turns.append(len(self._recording.events))
        if not step.resume:
            actor = self._start(step.action)
        elif actor := next((a for a in self._paused if self._names[a.number] == step.action), None):
            self._paused.remove(actor)
            actor.paused = False
            self._mark(actor, "resume", actor.site)
        if actor is None:
            self._followed = False
            return
        actor.step = step if step.then else None
        actor.may_race |= step.then == "pause"
        self._turn(actor)
        self._followed &= actor.step is None
        actor.step = None
        if actor.paused:
            self._paused.append(actor)

    def _quiet_rounds(self) -> None:
        self._turns.append(len(self._recording.events))
        self._recording.is_quiet = True
        for each in self._actors:
            each.minds_locks = False
        for _ in range(QUIET_ROUNDS):
            for name, options in self._loaded.actions.items():
                if options.auto and (actor := self._start(name)):
                    self._turn(actor)
            self._scheduler.waits_for_all = True
            self._scheduler.turn(None)
        self._scheduler.turn(None, is_last=True)
        restore_wall_clock()
        self._scheduler.await_stragglers()
        self._look()
        for actor in self._actors:
            if not (actor.returned or actor.crashed):
                self._mark(actor, "stuck", self._where(actor))
        # Behind a deadlock of live actors, the fault is theirs.
        is_deadlock = not all(each.returned for each in self._actors)
        has_crash = any(each.crashed for each in self._actors)
        if self._recording.observer.strands and (has_crash or not is_deadlock):
            site = self._where(self._recording.observer)
            raise CannotCheck(f"status() hung: it waits for ever at {site.path}:{site.line}")

    def _turn(self, actor: Actor) -> None:
        self._observer.suspect = actor
        self._scheduler.turn(actor)
        unhooked = actor.last is None or not self._recording.status_uses_driver
        if unhooked or any(session.uncommitted for session in actor.sessions):
            self._look()

    def _look(self) -> None:
        self._recording.look_is_due = True
        self._scheduler.turn(None, others_wake=False)

    def _between(self) -> None:
        if self._observer.error:
            raise self._observer.error
        for actor in [each for each in self._open if not each.strands]:
            # Its connections would be closed, or go back to their pool.
            self._open.remove(actor)
            self._recording.look_is_due |= any(each.uncommitted for each in actor.sessions)
            release_sessions(actor, lambda session: session.tidy())
        if self._recording.look_is_due and not self._recording.observer.strands:
            self._scheduler.await_freed_calls()
            self._observer.start()

    def _start(self, name: str) -> Actor | None:
        running = (
            each
            for each in self._actors
            if self._names[each.number] == name
            if each.paused or not (each.returned or each.crashed)
        )
        if self._loaded.actions[name].single and any(running):
            return None
        actor = self._spawn(name, self._loaded.sites[name], partial(self._act, name))
        self._mark(actor, "start", actor.site)
        return actor

    def _spawn(self, name: str, site: Site, work: Callable[[Strand], None]) -> Actor:
        actor = Actor(len(self._actors), site)
        self._actors.append(actor)
        self._open.append(actor)
        self._names.append(name)
        strand = Strand(actor, site)
        thread = threading.Thread(target=strand.run, args=[partial(work, strand)], daemon=True)
        # It waits for the baton, so start() need not wait for it. That saves two switches.
        thread._started.wait = bool  # type: ignore[attr-defined]
        start_unscheduled(thread)
        return actor

    def _start_background(self) -> None:
        loop = shared_loop()
        if loop.has_work_of_its_own():
            actor = self._spawn(
                BACKGROUND,
                structs.replace(self._recording.observer.site, function="a task"),
                lambda strand: loop.run_until(lambda: loop.background is not strand),
            )
            actor.returned, loop.background = True, actor.strands[0]

    def _act(self, name: str, strand: Strand) -> None:
        actor, is_async = strand.actor, False
        try:
            result = getattr(self._loaded.harness, name)()
            if is_async := inspect.isawaitable(result):
                shared_loop().complete(result)
        except (Crashed, asyncio.CancelledError):  # its own crash, or that of a task it awaited
            pass
        except BaseException as error:  # noqa: BLE001 (sys.exit() in a worker is a way to raise)
            self._raised(actor, name, error)
        actor.returned = True
        if is_async:
            shared_loop().finish_tasks(strand)

    def _raised(self, actor: Actor, name: str, error: BaseException) -> None:
        said = f"{type(error).__name__}: {error}".partition("\n")[0].removesuffix(": ")[:300]
        # A timeout that only our pause caused is no more the code's doing than our fault is.
        timed_out = actor.impatience > 1 or (actor.overslept and isinstance(error, TimeoutError))
        is_ours = actor.faulted or timed_out or INJECTED in said
        is_lawful = is_ours or isinstance(error, self._loaded.actions[name].refuses)
        site = last_users(traceback.walk_tb(error.__traceback__)) or actor.site
        if not actor.crashed:
            self._mark(actor, "refused" if is_lawful else "raised", site, said)

    def _mark(self, actor: Actor, what: Fate, site: Site, text: str = "") -> None:
        self._recording.events.append(Mark(actor.number, what, site, text))

    def _where(self, actor: Actor) -> Site:
        strand = actor.strands[0]
        tasks = shared_loop().tasks_of(strand)
        in_thread = caller(users_frames(sys._current_frames().get(strand.thread or 0)))
        return (
            in_thread
            or (last_users(awaiting(tasks[0].get_coro())) if tasks else None)
            or actor.site
        )

    def _end_actors(self) -> None:
        """Nothing of this execution may write in the next."""
        loop, scheduler = shared_loop(), self._scheduler
        background, loop.background = loop.background, None
        for actor in [self._recording.observer, *self._actors]:
            if actor.strands and background not in actor.strands:
                for strand in actor.strands:
                    # A pool's idle thread, begun on first use, has to serve later executions.
                    strand.set_free = strand.is_adopted and strand.due is None and strand.has_begun
                kill(actor)
        scheduler.turn(None)
        scheduler.await_stragglers()
        if stuck := self._recording.observer.strands:
            raise scheduler.hung(stuck[0])


async def _cancel(tasks: list[asyncio.Task[object]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=0.05)
    for task in tasks:
        shared_loop().forget(task)
