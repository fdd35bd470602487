"""Small job systems on stores of their own. A comment marks each line at which a rule is due."""

import asyncio
import enum
import logging
import threading
import time

from plangate import Harness, action, aeffect, calls, effect


class State(enum.IntEnum):
    QUEUED, RUNNING, DONE, CANCELLED = range(4)


LIVE = (State.QUEUED, State.RUNNING)


class Store:
    def __init__(self):
        self.state, self.owner = State.QUEUED, None

    def get(self):
        return self.state

    def save(self, state):
        self.state = state

    def swap(self, old, new):
        if swapped := self.state in old:
            self.state = new
        return swapped


class Locked(Harness):
    """Even status() takes the lock."""

    terminal = (State.DONE, State.CANCELLED)
    done = State.DONE
    needs = "work"
    points = (calls(Store, reads=["get"], writes=["save", "swap"]),)

    def fresh(self):
        self.store, self.lock = Store(), threading.RLock()

    def status(self):
        with self.lock:
            return self.store.get()

    def move(self, old, new):
        with self.lock:
            if moves := self.store.get() in old:
                self.store.save(new)
        return moves

    @action(auto=True)
    def work(self):
        if self.move(LIVE, State.RUNNING):
            effect("work")
            self.move([State.RUNNING], State.DONE)

    @action
    def cancel(self):
        self.move(LIVE, State.CANCELLED)


class Unlocked(Locked):
    def cancel(self):
        if self.store.get() in LIVE:
            self.store.save(State.CANCELLED)  # Unlocked: terminal-has-exit


class LockGap(Locked):
    def cancel(self):
        if self.status() in LIVE:
            with self.lock:
                self.store.save(State.CANCELLED)  # LockGap: terminal-has-exit


class InLogHandler(Locked):
    """The write is made under the lock of a logging handler."""

    def setup(self):
        handler = logging.Handler()
        handler.emit = lambda record: self.store.swap(*record.msg)
        self.log = logging.Logger("events")  # noqa: LOG001
        self.log.addHandler(handler)

    def move(self, old, new):
        self.log.info((old, new))
        return self.store.get() == new


class Deadlocks(Locked):
    def fresh(self):
        super().fresh()
        self.a, self.b = threading.Lock(), threading.Lock()

    @action
    def forwards(self):
        self.both(self.a, self.b)

    @action
    def backwards(self):
        self.both(self.b, self.a)

    def both(self, first, second):
        with first:
            effect("half")
            with second:  # Deadlocks: never-returns
                pass


class Provider:
    def __init__(self):
        self.keys = set()

    def charge(self, key):
        if key not in self.keys:
            self.keys.add(key)
            effect("work")


class Idempotent(Locked):
    """A store's method is atomic, with the effect in it."""

    once = ("work",)
    points = (*Locked.points, calls(Provider, writes=["charge"]))

    def fresh(self):
        super().fresh()
        self.provider = Provider()

    def work(self):
        if self.store.swap(LIVE, State.RUNNING):
            self.provider.charge("job")
            self.store.swap(LIVE, State.DONE)


class SweeperRace(Locked):
    """Only a crash leaves the job running with nobody at work, and only then does a sweep act."""

    cancel = None

    def fresh(self):
        super().fresh()
        self.workers = 0

    def work(self):
        self.workers += 1
        try:
            if self.store.swap([State.QUEUED], State.RUNNING):
                effect("work")
                self.store.swap([State.RUNNING], State.DONE)
        finally:
            self.workers -= 1

    @action(auto=True)
    def sweep(self):
        if self.store.get() == State.RUNNING and not self.workers:
            self.store.swap([State.RUNNING], State.QUEUED)
            effect("alert")

    once = frozenset()


class DoubleAlert(SweeperRace):
    once = frozenset({"alert"})
    terminal = (State.DONE, State.CANCELLED)

    def sweep(self):
        if self.store.get() == State.RUNNING and not self.workers:
            self.store.swap([State.RUNNING], State.CANCELLED)
            effect("alert")  # DoubleAlert: effect-repeated


class SingleSweeper(DoubleAlert):
    @action(auto=True, single=True)
    def sweep(self):
        super().sweep()


class NoFaults(SweeperRace):
    sweep = None

    @action(auto=True, faults=False)
    def work(self):
        super().work()


class LongBody(Locked):
    """The sweeper takes any running job, so the worker has to be waited for."""

    def work(self):
        if self.store.swap([State.QUEUED], State.RUNNING):
            until = time.time() + 90
            while time.time() < until:
                time.sleep(1)
            effect("work")
            self.store.swap([State.RUNNING], State.DONE)

    @action(auto=True)
    def sweep(self):
        self.store.swap([State.RUNNING], State.QUEUED)


class LongBodyOrGivenUp(LongBody):
    def sweep(self):
        self.store.swap([State.RUNNING], State.CANCELLED)


class TwoJobs(Harness):
    terminal = ("done",)
    done = "done"
    needs = "work {}"
    once = ("work {}",)
    resting = ("held",)

    def fresh(self):
        self.jobs = {"a": "queued", "b": "queued", "c": "held", "d": None}

    def status(self):
        return self.jobs

    @action(auto=True, single=True)
    def work(self):
        for job in "ab":
            if self.jobs[job] == "queued":
                effect(f"work {job}")
                self.jobs[job] = "done"


class WrongJob(TwoJobs):
    def work(self):
        if self.jobs["a"] == "queued":
            effect("work a")  # WrongJob: done-without-work
            self.jobs |= {"a": "done", "b": "done"}


class AsyncStore:
    def __init__(self):
        self.state = "queued"

    async def get(self):
        await asyncio.sleep(0.01)
        return self.state

    async def save(self, state):
        await asyncio.sleep(0.01)
        self.state = state


class AsyncLocked(Harness):
    terminal = ("done", "cancelled")
    done = "done"
    needs = "work"
    points = (calls(AsyncStore, reads=["get"], writes=["save"]),)

    async def fresh(self):
        self.store, self.lock, self.task = AsyncStore(), asyncio.Lock(), None

    async def status(self):
        return await self.store.get()

    async def move(self, new):
        await asyncio.wait_for(self.lock.acquire(), 5)
        try:
            if moves := await self.store.get() not in self.terminal:
                await self.store.save(new)
        finally:
            self.lock.release()
        return moves

    async def run(self):
        if await self.move("running"):
            await aeffect("work")
            await self.move("done")

    @action(auto=True)
    async def work(self):
        await self.run()

    @action
    async def cancel(self):
        await self.move("cancelled")


class AsyncLockGap(AsyncLocked):
    async def cancel(self):
        async with self.lock:
            state = await self.store.get()
        if state != "done":
            async with self.lock:
                await self.store.save("cancelled")  # AsyncLockGap: terminal-has-exit


class InTask(AsyncLocked):
    """The action returns at once, and its task goes on."""

    async def work(self):
        self.task = asyncio.create_task(self.run())

    async def run(self):
        if await self.move("running"):
            await aeffect("work")
            await self.store.save("done")  # InTask: terminal-has-exit


class InLateTask(AsyncLocked):
    async def work(self):
        if await self.move("running"):
            self.task = asyncio.create_task(self.finish())

    async def finish(self):
        await asyncio.sleep(30)
        await aeffect("work")
        await self.move("done")

    @action(auto=True)
    async def sweep(self):
        await self.move("cancelled")


class CancelsTask(InTask):
    @action(auto=True, single=True)
    async def work(self):
        self.task = asyncio.create_task(self.run())
        await self.task

    async def cancel(self):
        async with self.lock:
            if self.task:
                self.task.cancel()
                await asyncio.wait([self.task])
            if await self.store.get() not in self.terminal:
                await self.store.save("cancelled")


class Consumer(AsyncLocked):
    """fresh() starts the worker, and an action feeds it."""

    async def fresh(self):
        await super().fresh()
        self.inbox = asyncio.Queue()
        self.task = asyncio.create_task(self.consume())

    async def consume(self):
        while True:
            reply = await self.inbox.get()
            await self.run()
            reply.set()

    async def work(self):
        self.inbox.put_nowait(reply := asyncio.Event())
        await reply.wait()


class NoAwaitBetween(Locked):
    """Tasks give way only at an await, so this needs no lock."""

    async def work(self):
        if self.store.get() in LIVE:
            effect("work")
            self.store.save(State.DONE)

    async def cancel(self):
        if self.store.get() in LIVE:
            self.store.save(State.CANCELLED)


class AwaitBetween(NoAwaitBetween):
    async def cancel(self):
        if self.store.get() in LIVE:
            await asyncio.sleep(0)
            self.store.save(State.CANCELLED)  # AwaitBetween: terminal-has-exit


class NeverSet(AsyncLocked):
    @action
    async def wait(self):
        await asyncio.Event().wait()  # NeverSet: never-returns
