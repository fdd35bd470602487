"""Serves the harness MODULE:CLASS on stdio. Here its hang or exit cannot spoil a verdict."""

import atexit
import gc
import os
import sys
import threading
from functools import partial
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
from .one_core import OneCore

_EXECUTIONS_ON_A_CORE = 25
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # each execution ends with one anyway


class Host:
    def __init__(self, name: str, timeout: float) -> None:
        self._name, self._timeout, self._executions = name, timeout, 0
        self._core = OneCore()

    def answer(self, command: Command) -> object:
        request = msgspec.convert(command, HostRequest)
        if request.schedule is None:
            return self._load()
        self._core.take()
        execution = ExecutionRunner(self._loaded, self._timeout).execute(request)
        postgres.close_probes()
        redis.forget_locks()
        # Connections that are left in cycles hold locks. What stays for good need not be searched.
        gc.collect()
        self._executions += 1
        if self._executions == 2:
            gc.freeze()
        if self._executions % _EXECUTIONS_ON_A_CORE == 0:
            self._core.leave()
        return execution

    def _load(self) -> object:
        name, seconds = self._name, 3 * self._timeout
        self._loaded: Loaded = main_thread.call(f"importing {name}", partial(Loaded, name), seconds)
        main_thread.call("setup()", self._loaded.harness.setup, seconds)
        description = self._loaded.describe()
        for calls in self._loaded.harness.points:
            methods.install(calls)
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return description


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
