"""Puts a hook on a class: by a wrapper, or by a subclass where the class is written in C."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any

from .log import never_raises

_mixed: dict[tuple[type, type], type] = {}


def after(owner: Any, name: str, note: Callable[..., None]) -> None:
    """Each time that a method returns, call `note` with its result and then its arguments."""
    original, note = getattr(owner, name), never_raises(note)

    def run(*args: Any, **keywords: Any) -> Any:
        result = original(*args, **keywords)
        note(result, *args, **keywords)
        return result

    async def run_async(*args: Any, **keywords: Any) -> Any:
        result = await original(*args, **keywords)
        note(result, *args, **keywords)
        return result

    setattr(owner, name, wraps(original)(run_async if iscoroutinefunction(original) else run))


def disguised(subclass: type) -> Any:
    """The class, under the name of its base."""
    base = subclass.__base__ or subclass
    subclass.__name__ = subclass.__qualname__ = base.__name__
    subclass.__module__ = base.__module__
    return subclass


def watched(factory: Any, ours: Any) -> Any:
    """What to use for a factory that the program gave, or did not give."""
    if factory is None or factory is ours.__base__:
        return ours
    is_other = isinstance(factory, type) and issubclass(factory, ours.__base__)
    if not is_other or issubclass(factory, ours):
        return factory
    if (factory, ours) not in _mixed:
        names = {"__module__": factory.__module__}
        _mixed[factory, ours] = type(factory.__name__, (factory, ours), names)
    return _mixed[factory, ours]
