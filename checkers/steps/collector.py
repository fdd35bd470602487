"""Keeps Python's garbage collector from making a long plan cost more than its length."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 1_000_000_000


@contextmanager
def without_full_collections() -> Iterator[None]:
    """Each full pass walks every footprint so far, and frees none. Young passes free the trees."""
    before = gc.get_threshold()
    if before[2] == _NEVER:  # another thread was first, and will put it back
        yield
        return
    gc.set_threshold(*before[:2], _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*before)
