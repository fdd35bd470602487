"""Only one thread runs at a time, and the baton passes much faster within a core."""

import os
import sys
from contextlib import suppress
from pathlib import Path


class OneCore:
    """Holds the main thread, the calling one and those that they start. It needs Linux."""

    def __init__(self) -> None:
        self._allowed: set[int] | None = None  # while it is taken

    def take(self) -> None:
        """Whichever core the kernel has just picked, so that several searches spread out."""
        if sys.platform != "linux" or self._allowed:
            return
        self._allowed = os.sched_getaffinity(0)
        with suppress(OSError):  # a sandbox may refuse
            core = int(Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36])
            for thread in (0, os.getpid()):
                os.sched_setaffinity(thread, {core})
                # A woken thread would otherwise cut in, only to find the GIL still held.
                os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))

    def leave(self) -> None:
        if sys.platform == "linux" and self._allowed:
            with suppress(OSError):
                for thread in (0, os.getpid()):
                    os.sched_setaffinity(thread, self._allowed)
        self._allowed = None
