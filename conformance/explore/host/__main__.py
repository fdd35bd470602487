"""Serves the harness MODULE:CLASS on stdio. Here its hang or exit cannot spoil a verdict."""

import atexit
import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec

from ....core.import_hooks import when_imported
from ....spec.commands import Command
from ....spec.stdio import private_stdio, serve
from ..records import HostRequest
from . import main_thread, runtime
from .drivers import asyncpg, methods, postgres, psycopg, redis, sqlite
from .execution import ExecutionRunner
from .loading import Loaded


class Host:
    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout, self._executions = name, timeout, 0

    def answer(self, command: Command) -> object:
        request = msgspec.convert(command, HostRequest)
        if request.schedule is None:
            return self._load()
        with _on_one_core():
            execution = ExecutionRunner(self._loaded, self._timeout).execute(request)
        postgres.close_probes()
        redis.forget_locks()
        # Connections that are left in cycles hold locks. What stays for good need not be searched.
        gc.collect()
        self._executions += 1
        if self._executions == 2:
            gc.freeze()
        return execution

    def _load(self) -> object:
        name, seconds = self._name, 3 * self._timeout
        self._loaded: Loaded = main_thread.call(f"importing {name}", partial(Loaded, name), seconds)
        main_thread.call("setup()", self._loaded.harness.setup, seconds)
        description = self._loaded.describe()
        for calls in self._loaded.harness.points:
            methods.install(calls)
        gc.freeze()
        return description


@contextmanager
def _on_one_core() -> Iterator[None]:
    """Only one thread runs at a time, and the baton passes much faster within a core.

    It is whichever core the kernel has just picked, so that several searches spread out.
    """
    if sys.platform != "linux":
        yield
        return
    cores, threads = os.sched_getaffinity(0), (0, os.getpid())
    core = int(Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36])
    for thread in threads:
        os.sched_setaffinity(thread, {core} & cores or cores)
    try:
        yield
    finally:
        for thread in threads:
            os.sched_setaffinity(thread, cores)


def _serve(host: Host, commands: BinaryIO, replies: BinaryIO) -> None:
    try:
        serve(host.answer, commands, replies)
        atexit._run_exitfuncs()  # they stop the harness's servers
    finally:
        os._exit(0)  # with no wait for threads that hang


if __name__ == "__main__":
    sys.path.insert(0, os.getcwd())  # only now, so that a file there cannot pose as one of ours
    runtime.install()
    sqlite.install()
    for drivers in (sqlite, psycopg, asyncpg, redis):
        for module, install in drivers.DRIVERS.items():
            when_imported(module, install)
    with private_stdio() as streams:
        host = Host(sys.argv[1], float(sys.argv[2]))
        threading.Thread(target=_serve, args=(host, *streams), daemon=True).start()
        main_thread.serve_for_ever()
