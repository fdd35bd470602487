"""Spares a command the garbage collector, where all that it builds lives to its end."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # or it would all be swept at once
        gc.enable()
